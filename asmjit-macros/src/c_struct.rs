//! `#[derive(CStruct)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Item, ItemStruct, LitInt, Result};

pub fn derive(input: TokenStream) -> TokenStream {
    let expanded = syn::parse2(input).and_then(|item| match item {
        Item::Struct(item) => expand(&item),
        Item::Enum(syn::ItemEnum { ident, .. }) | Item::Union(syn::ItemUnion { ident, .. }) => {
            let message = "only a struct can be a `CStruct`; pass an enum as its integer, and a \
                           union behind a pointer";
            Err(Error::new(ident.span(), message))
        }
        other => Err(Error::new(other.span(), "expected a struct")),
    });
    expanded.unwrap_or_else(Error::into_compile_error)
}

/// The alignments that its `repr`s ask for.
fn alignments(item: &ItemStruct) -> Result<Vec<LitInt>> {
    let (mut is_c, mut alignments) = (false, Vec::new());
    for repr in (item.attrs.iter()).filter(|attribute| attribute.path().is_ident("repr")) {
        repr.parse_nested_meta(|meta| {
            if meta.path.is_ident("C") {
                is_c = true;
            } else if meta.path.is_ident("align") {
                let content;
                syn::parenthesized!(content in meta.input);
                alignments.push(content.parse()?);
            } else {
                return Err(meta.error(
                    "a `CStruct` has `#[repr(C)]`, and beside it only `align`; pass any other \
                     struct behind a pointer",
                ));
            }
            Ok(())
        })?;
    }
    match is_c {
        true => Ok(alignments),
        false => Err(Error::new(
            item.ident.span(),
            "a `CStruct` needs C's layout; add `#[repr(C)]`",
        )),
    }
}

fn expand(item: &ItemStruct) -> Result<TokenStream> {
    let (name, alignments) = (&item.ident, alignments(item)?);
    if item.fields.is_empty() {
        return Err(Error::new(name.span(), "C has no struct without a field"));
    }
    let types = || item.fields.iter().map(|field| &field.ty);
    let fields =
        types().map(|ty| quote_spanned!(ty.span()=> <#ty as ::asmjit::abi::CField>::ALONE));

    let (generics, arguments, clause) = item.generics.split_for_impl();
    let given = clause.into_iter().flat_map(|clause| &clause.predicates);
    // Without type parameters, a bound on a field would only repeat the error at that field.
    let is_generic = item.generics.type_params().next().is_some();
    let bounded = types().filter(|_| is_generic);
    let clause = quote!(where #(#given,)* #(#bounded: ::asmjit::abi::CField,)*);
    Ok(quote! {
        #[automatically_derived]
        unsafe impl #generics ::asmjit::abi::CStruct for #name #arguments #clause {
            const LAYOUT: ::asmjit::abi::Layout =
                ::asmjit::abi::Layout::empty(::asmjit::abi::DataModel::HOST)
                    #(.followed_by(#fields, 1))*
                    #(.aligned(#alignments))*
                    .checked_against::<Self>();
        }

        #[automatically_derived]
        unsafe impl #generics ::asmjit::abi::Param for #name #arguments #clause {
            const VALUE_TYPE: ::asmjit::abi::ValueType =
                ::asmjit::abi::ValueType::Struct(<Self as ::asmjit::abi::CStruct>::LAYOUT);
            type Seen = ::asmjit::abi::ByValue<Self>;
            type Rust = Self;
            type Niche = ();
        }
    })
}
