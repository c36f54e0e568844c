//! Blocks and simple statements. `syn::Block` would refuse `jnz('a)`.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use syn::buffer::Cursor;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::parse::discouraged::Speculative;
use syn::{Attribute, Error, Expr, Lifetime, Pat, Result, Token, Type, braced};

use super::operand::{at_end, peek_builtin, peek_call, peek_fallible_with};
use super::{control, take_priority};
use crate::ast::{
    Block, CodeLabel, Exit, Initializer, Instruction, Statement, StatementKind, Variable,
};
use crate::errors::{Errors, mistake};
use crate::tokens::identifiers;
use crate::types::{Class, VarType, not_a_variable_type};
use crate::words::{is_builtin, is_reserved_modifier};

/// A statement with a mistake becomes `Invalid`, so that the ones after it are still read.
pub fn block(input: ParseStream, errors: &mut Errors) -> Result<Block> {
    let content;
    let braces = braced!(content in input).span;
    let mut statements = Vec::new();
    while !content.is_empty() {
        if content.parse::<Option<Token![;]>>()?.is_some() {
            continue;
        }
        let attempt = content.fork();
        match terminated(&attempt, errors) {
            Ok(statement) => {
                content.advance_to(&attempt);
                statements.push(statement);
            }
            Err(error) => {
                errors.push(error);
                statements.push(skip(&content)?);
            }
        }
    }
    Ok(Block {
        statements,
        span: braces.join(),
        end: braces.close(),
    })
}

fn terminated(input: ParseStream, errors: &mut Errors) -> Result<Statement> {
    let mut statement = statement(input, false, errors)?;
    if matches!(statement.kind, StatementKind::Label(_)) {
        return Ok(statement);
    }
    let last = input.cursor().prev_span();
    statement.semicolon = input.parse::<Option<Token![;]>>()?.is_some();
    if !(statement.semicolon || input.is_empty() || stands_alone(&statement.kind)) {
        errors.push(Error::new(last, "expected `;` after this"));
        input.parse::<Option<Token![,]>>()?;
        statement.semicolon = true;
    }
    Ok(statement)
}

/// Whether the next statement may follow without a `;`.
pub fn stands_alone(kind: &StatementKind) -> bool {
    match kind {
        StatementKind::Block(..)
        | StatementKind::If(..)
        | StatementKind::Match(..)
        | StatementKind::Loop(_) => true,
        StatementKind::Rust(rust) => match &**rust {
            syn::Stmt::Expr(expr, None) => matches!(expr, Expr::Unsafe(_) | Expr::Const(_)),
            _ => true,
        },
        _ => false,
    }
}

/// Passes over a statement that does not parse, and notes what a `let` would have bound.
fn skip(input: ParseStream) -> Result<Statement> {
    let span = input.span();
    let (mut names, mut in_let, mut in_pattern) = (Vec::new(), false, false);
    while !input.is_empty() {
        match input.parse()? {
            TokenTree::Punct(punct) if punct.as_char() == ';' => break,
            TokenTree::Group(group)
                if group.delimiter() == Delimiter::Brace
                    && !in_let
                    && !input.peek(Token![else]) =>
            {
                break;
            }
            TokenTree::Ident(word) if word == "let" => (in_let, in_pattern) = (true, true),
            TokenTree::Ident(word) if word == "mut" => {}
            TokenTree::Ident(name) if in_pattern => {
                names.extend(syn::parse2::<Ident>(TokenTree::from(name).into()));
                in_pattern = false;
            }
            _ => in_pattern = false,
        }
    }
    Ok(Statement {
        attrs: Vec::new(),
        kind: StatementKind::Invalid(names),
        span,
        semicolon: !input.is_empty(),
    })
}

/// Reads up to the `;`, or to the `,` of a match arm.
pub fn statement(input: ParseStream, in_arm: bool, errors: &mut Errors) -> Result<Statement> {
    let mut attrs = Attribute::parse_outer(input)?;
    let span = input.span();
    let mut kind = kind(input, in_arm, errors)?;
    if let Some((attribute, priority)) = take_priority(&mut attrs)? {
        match &mut kind {
            StatementKind::Declare(variable, _) => variable.priority = Some(priority),
            _ => errors.push(mistake(
                attribute,
                "only a JIT variable has a priority",
                "put it on a `let` with a variable type: `#[priority(5)] let t: i32;`",
            )),
        }
    }
    Ok(Statement {
        attrs,
        kind,
        span,
        semicolon: false,
    })
}

fn kind(input: ParseStream, in_arm: bool, errors: &mut Errors) -> Result<StatementKind> {
    let cursor = input.cursor();
    if input.peek(Lifetime) && !in_arm {
        let name = input.parse()?;
        input.parse::<Token![:]>()?;
        return Ok(StatementKind::Label(CodeLabel { name, id: 0 }));
    }
    if let Some(kind) = control::parse(input, errors)? {
        return Ok(kind);
    }
    let word = cursor
        .ident()
        .map(|(word, _)| word.to_string())
        .unwrap_or_default();
    match word.as_str() {
        "let" if !in_arm => declaration(input),
        "return" => {
            input.parse::<Token![return]>()?;
            Ok(StatementKind::Return(if at_end(input.cursor()) {
                None
            } else {
                Some(input.parse()?)
            }))
        }
        "break" | "continue" => Ok(StatementKind::Exit(Exit {
            keyword: Ident::parse_any(input)?,
            label: input.parse()?,
            value: if at_end(input.cursor()) {
                None
            } else {
                Some(input.parse()?)
            },
            jit_loop: None,
        })),
        _ if peek_fallible_with(cursor) => input.parse().map(StatementKind::Value),
        _ if !is_instruction(cursor) => match doubtful_chain(input) {
            Some(chain) => Ok(StatementKind::Instruction(chain)),
            None => rust(input, in_arm),
        },
        "in" | "loop" => Err(mistake(
            Ident::parse_any(input)?,
            format!("`{word}` is a keyword in Rust"),
            format!("the instruction is written `r#{word}`"),
        )),
        "invoke" => input.parse().map(StatementKind::Invoke),
        _ if is_builtin(&word) => input.parse().map(StatementKind::Value),
        _ => instruction(input).map(StatementKind::Instruction),
    }
}

fn instruction(input: ParseStream) -> Result<Instruction> {
    let (mut modifiers, mut call) = (Vec::new(), input.parse()?);
    while input.parse::<Option<Token![.]>>()?.is_some() {
        modifiers.push(std::mem::replace(&mut call, input.parse()?));
    }
    Ok(Instruction {
        modifiers,
        call,
        as_rust: None,
        method: String::new(),
        literal: None,
    })
}

/// Whether the statement is a lower-case bare-name call, or a chain that a reserved modifier starts.
fn is_instruction(cursor: Cursor) -> bool {
    let Some((name, rest)) = peek_call(cursor) else {
        return false;
    };
    match rest.punct() {
        Some((dot, rest)) if dot.as_char() == '.' => {
            is_reserved_modifier(&name) && peek_call(rest).is_some()
        }
        _ => ends_call(rest) && name.starts_with(|first: char| first.is_ascii_lowercase()),
    }
}

/// Whether nothing goes on with the call before `rest`. An identifier or a label is a missing `;`.
fn ends_call(rest: Cursor) -> bool {
    at_end(rest) || rest.lifetime().is_some() || rest.ident().is_some_and(|(word, _)| word != "as")
}

/// Reads any other chain of calls that has the shape of a modified instruction, in both ways.
fn doubtful_chain(input: ParseStream) -> Option<Instruction> {
    peek_call(input.cursor())?;
    let attempt = input.fork();
    let mut chain = instruction(&attempt).ok()?;
    if chain.modifiers.is_empty() || !ends_call(attempt.cursor()) {
        return None;
    }
    chain.as_rust = input.fork().parse().ok();
    input.advance_to(&attempt);
    Some(chain)
}

fn rust(input: ParseStream, in_arm: bool) -> Result<StatementKind> {
    refuse_intel_syntax(input.cursor())?;
    let attempt = input.fork();
    let statement = if !in_arm && let Ok(statement) = attempt.parse() {
        input.advance_to(&attempt);
        statement
    } else {
        syn::Stmt::Expr(Expr::parse_with_earlier_boundary_rule(input)?, None)
    };
    Ok(StatementKind::Rust(Box::new(statement)))
}

/// `mov a, 1` and `top:`, as other assemblers have them.
fn refuse_intel_syntax(cursor: Cursor) -> Result<()> {
    let Some((name, rest)) = cursor.ident() else {
        return Ok(());
    };
    if rest.punct().is_some_and(|(colon, _)| {
        colon.as_char() == ':' && colon.spacing() == proc_macro2::Spacing::Alone
    }) {
        return Err(mistake(
            &name,
            "a label starts with `'`",
            format!("write `'{name}:`"),
        ));
    }
    let operand_follows = rest.ident().is_some_and(|(word, _)| word != "as")
        || rest.literal().is_some()
        || rest.lifetime().is_some();
    if operand_follows && asmjit_table::x86::mnemonic(&name.to_string()).is_some() {
        return Err(mistake(
            &name,
            "an instruction's operands go in parentheses",
            format!("write `{name}(..);`"),
        ));
    }
    Ok(())
}

fn declaration(input: ParseStream) -> Result<StatementKind> {
    let ahead = input.fork();
    ahead.parse::<Token![let]>()?;
    let pattern = Pat::parse_single(&ahead)?;
    let mut ty = match ahead.parse::<Option<Token![:]>>()? {
        Some(_) => Some(ahead.parse::<Box<Type>>()?),
        None => None,
    };
    let initialized = ahead.parse::<Option<Token![=]>>()?.is_some();

    if let Some((name, mutable)) = simple_name(&pattern)
        && let Some(written) = ty.take()
    {
        let (written, length) = match *written {
            Type::Array(array) if !initialized && Class::of(&array.elem).is_some() => {
                (array.elem, Some(array.len))
            }
            written => (Box::new(written), None),
        };
        match VarType::new(written) {
            Ok(ty) => {
                let initializer = match length {
                    Some(length) => Initializer::Array(Box::new(length)),
                    None if initialized => Initializer::Value(ahead.parse()?),
                    None => Initializer::None,
                };
                input.advance_to(&ahead);
                return Ok(StatementKind::Declare(
                    Box::new(Variable {
                        name,
                        mutable,
                        ty,
                        priority: None,
                    }),
                    initializer,
                ));
            }
            Err(written) if !initialized && is_used_without_value(&name, ahead.cursor()) => {
                return Err(not_a_variable_type(&name, &written));
            }
            Err(written) => ty = Some(written),
        }
    }
    if initialized && peek_builtin(ahead.cursor()) {
        let builtin = ahead.parse()?;
        input.advance_to(&ahead);
        return Ok(StatementKind::LetBuiltin(Box::new(pattern), ty, builtin));
    }
    if initialized && peek_call(ahead.cursor()).is_some_and(|(name, _)| name == "invoke") {
        let name = simple_name(&pattern).map(|(name, _)| name);
        if let (Some(name), Some(ty)) = (&name, &ty) {
            return Err(not_a_variable_type(name, ty));
        }
        let name = name.map_or("result".into(), |name| name.to_string());
        return Err(mistake(
            pattern,
            "the result of `invoke` goes in a JIT variable, which needs a variable type",
            format!("write the function's result type, as in `let {name}: i32 = invoke(..);`"),
        ));
    }
    Ok(StatementKind::Rust(Box::new(input.parse()?)))
}

/// Whether the rest of a block mentions `name` and cannot assign to it, which Rust would refuse.
fn is_used_without_value(name: &Ident, rest: Cursor) -> bool {
    fn may_assign(name: &Ident, tokens: TokenStream) -> bool {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let is_sign = |at: usize, sign| matches!(tokens.get(at), Some(TokenTree::Punct(punct)) if punct.as_char() == sign);
        tokens.iter().enumerate().any(|(at, token)| {
            let is_target = is_sign(at + 1, '=') && !is_sign(at + 2, '=');
            let is_in_macro = is_sign(at.wrapping_sub(1), '!');
            match token {
                _ if is_target || is_in_macro => identifiers(token.clone().into()).contains(name),
                TokenTree::Group(group) => may_assign(name, group.stream()),
                _ => false,
            }
        })
    }
    let rest = rest.token_stream();
    name != "_" && identifiers(rest.clone()).contains(name) && !may_assign(name, rest)
}

/// The name in `name`, `mut name` or `_`, and whether it has the `mut`.
pub fn simple_name(pattern: &Pat) -> Option<(Ident, bool)> {
    match pattern {
        Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => {
            Some((name.ident.clone(), name.mutability.is_some()))
        }
        Pat::Wild(wild) => Some((Ident::new("_", wild.underscore_token.span), false)),
        _ => None,
    }
}
