//! Takes one macro call through the three stages.

use proc_macro2::TokenStream;
use quote::quote;

use crate::dialect::Dialect;
use crate::errors::{self, Errors};
use crate::vocabulary::Vocabulary;
use crate::{check, expand, parse};

pub fn function(dialect: &dyn Dialect, input: TokenStream) -> TokenStream {
    run(
        dialect,
        input,
        parse::function,
        check::function,
        expand::function,
    )
}

pub fn fragment(dialect: &dyn Dialect, input: TokenStream) -> TokenStream {
    run(
        dialect,
        input,
        parse::fragment,
        check::fragment,
        expand::fragment,
    )
}

pub fn field(dialect: &dyn Dialect, input: TokenStream) -> TokenStream {
    run(dialect, input, parse::field, check::field, expand::field)
}

fn run<Tree>(
    dialect: &dyn Dialect,
    input: TokenStream,
    parse: fn(&dyn Dialect, TokenStream, &mut Errors) -> syn::Result<Tree>,
    check: fn(&dyn Dialect, &mut Tree, &mut Errors),
    expand: fn(&'static Vocabulary, &Tree, TokenStream) -> TokenStream,
) -> TokenStream {
    let mut errors = Errors::default();
    match parse(dialect, input, &mut errors) {
        Ok(mut tree) => {
            check(dialect, &mut tree, &mut errors);
            expand(dialect.vocabulary(), &tree, errors.into_statements())
        }
        Err(error) => {
            errors.push(error);
            let (errors, stub) = (errors.into_statements(), errors::stub());
            quote!({ #errors #stub })
        }
    }
}
