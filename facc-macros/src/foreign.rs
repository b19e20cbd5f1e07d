//! The attribute on declarations: checks each against the C, and points it at its adapter with `#[link_name]`.

use crate::routes::{CType, Route, Routes};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{
    Attribute, Error, Expr, ExprLit, FnArg, ForeignItem, ForeignItemFn, ItemForeignMod, Lit,
    ReturnType, parse_quote,
};

const C_ABIS: [&str; 4] = ["C", "C-unwind", "system", "system-unwind"];

/// Hands the attribute on to each function, so that rustc applies `cfg` and `cfg_attr` first.
pub(crate) fn expand_block(mut block: ItemForeignMod) -> syn::Result<TokenStream> {
    if let Some(abi) = &block.abi.name {
        if !C_ABIS.contains(&abi.value().as_str()) {
            return Err(Error::new_spanned(
                abi,
                "FACC's adapters are C functions: use `extern \"C\"`",
            ));
        }
    }

    for item in &mut block.items {
        match item {
            ForeignItem::Fn(function) if !function.attrs.iter().any(is_accelerate) => {
                function.attrs.push(parse_quote!(#[::facc::accelerate]));
            }
            ForeignItem::Macro(call) => {
                let help = "help: put the attribute on the Rust function that makes the call, or use `.everywhere()` in build.rs";
                let message = format!("the attribute cannot see what this macro declares\n{help}");
                return Err(Error::new_spanned(call, message));
            }
            _ => {}
        }
    }
    Ok(block.into_token_stream())
}

fn is_accelerate(attribute: &Attribute) -> bool {
    attribute
        .path()
        .segments
        .last()
        .is_some_and(|last| last.ident == "accelerate")
}

fn is_link_name(attribute: &Attribute) -> bool {
    attribute.path().is_ident("link_name")
}

pub(crate) fn expand_function(
    mut function: ForeignItemFn,
    routes: &Routes,
) -> syn::Result<TokenStream> {
    let (name, span) = symbol(&function)?;
    let mut new_symbol = routes.renamed.get(&name);
    let mut check = TokenStream::new();

    match routes.named(&name)[..] {
        [route] => {
            check = check_signature(&function.sig, route)?;
            new_symbol = route.adapter.as_ref().or(new_symbol);
        }
        [] if routes.complete && new_symbol.is_none() => {
            return Err(unknown_function(&name, span, routes));
        }
        _ => {}
    }

    if let Some(symbol) = new_symbol {
        function.attrs.retain(|attribute| !is_link_name(attribute));
        function.attrs.push(parse_quote!(#[link_name = #symbol]));
    }
    Ok(quote!(#function #check))
}

fn unknown_function(name: &str, span: Span, routes: &Routes) -> Error {
    let help = match routes.most_like(name) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "declare it in a block without the attribute, or add its file in build.rs".into(),
    };
    Error::new(
        span,
        format!("the C that FACC built has no public function `{name}`\nhelp: {help}"),
    )
}

/// The name that the linker would look for, and where it is written.
fn symbol(function: &ForeignItemFn) -> syn::Result<(String, Span)> {
    let Some(attribute) = function
        .attrs
        .iter()
        .find(|attribute| is_link_name(attribute))
    else {
        let name = &function.sig.ident;
        return Ok((name.unraw().to_string(), name.span()));
    };

    let value = &attribute.meta.require_name_value()?.value;
    let Expr::Lit(ExprLit {
        lit: Lit::Str(name),
        ..
    }) = value
    else {
        let message = "the attribute cannot work out this name\nhelp: write it as a string literal";
        return Err(Error::new_spanned(value, message));
    };
    // bindgen starts a name with byte 1 to keep it from being mangled.
    Ok((name.value().trim_start_matches('\u{1}').into(), name.span()))
}

/// Returns an item that fails to compile if the declaration disagrees with the C.
///
/// Only rustc knows what the types are, and only foreign items may stand here. So the check is the length of an array,
/// in a static that nothing uses.
fn check_signature(signature: &syn::Signature, route: &Route) -> syn::Result<TokenStream> {
    let count = route.parameters.len();
    if signature.inputs.len() != count || signature.variadic.is_some() != route.variadic {
        let plural = if count == 1 { "" } else { "s" };
        let message = format!(
            "`{}` takes {count} argument{plural}\nhelp: {}",
            route.name, route.help
        );
        return Err(Error::new(signature.paren_token.span.join(), message));
    }

    let mut declared = Vec::new();
    for input in &signature.inputs {
        if let FnArg::Typed(typed) = input {
            declared.push(&*typed.ty);
        }
    }
    let mut assertions = TokenStream::new();
    for (rust, c) in declared.into_iter().zip(&route.parameters) {
        assertions.extend(assert_type(rust, c, route));
    }

    if let ReturnType::Type(_, rust) = &signature.output {
        assertions.extend(assert_type(rust, &route.result, route));
    } else if route.result.class != "Void" {
        let message = format!(
            "`{}` returns `{}`\nhelp: {}",
            route.name, route.result.spelling, route.help
        );
        return Err(Error::new(signature.ident.span(), message));
    }

    let name = format_ident!("__FACC_CHECK_{}", signature.ident);
    Ok(quote! {
        #[allow(non_upper_case_globals, dead_code, improper_ctypes, unused_imports)]
        static #name: [u8; { use ::facc::__private::AnyType as _; #assertions 0 }];
    })
}

/// A statement for a constant, which panics unless the Rust type is passed as the C type is.
fn assert_type(rust: &syn::Type, c: &CType, route: &Route) -> TokenStream {
    if matches!(rust, syn::Type::Never(_)) {
        return TokenStream::new();
    }

    let message = format!(
        "this is not passed as C's `{}` is\nhelp: {}",
        c.spelling, route.help
    );
    let fail = quote_spanned!(rust.span()=> ::core::panic!("{}", #message));

    let CType { bytes, align, .. } = c;
    let class = format_ident!("{}", c.class);
    let shape = quote!(::facc::__private::Shape { class: ::facc::__private::Class::#class, bytes: #bytes, align: #align });

    let mut rust = rust.clone();
    MakeLifetimesStatic.visit_type_mut(&mut rust);
    quote!(if !::facc::__private::Of::<#rust>::SHAPE.fits(#shape) { #fail })
}

/// The function's lifetime parameters are not in scope in the static that checks it.
struct MakeLifetimesStatic;

impl VisitMut for MakeLifetimesStatic {
    fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
        *lifetime = parse_quote!('static);
    }

    /// `for<'static>` would be an error.
    fn visit_bound_lifetimes_mut(&mut self, _: &mut syn::BoundLifetimes) {}
}
