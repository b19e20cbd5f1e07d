//! The attribute on declarations: checks each against the C, and points it at its adapter.

use crate::routes::{CType, Route, Routes};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{
    Attribute, Error, Expr, FnArg, ForeignItem, ForeignItemFn, ItemForeignMod, Lit, ReturnType,
    parse_quote,
};

/// Hands the attribute on to each function, so that rustc applies `cfg` and `cfg_attr` first.
pub(crate) fn block(mut block: ItemForeignMod) -> syn::Result<TokenStream> {
    if let Some(abi) =
        block.abi.name.as_ref().filter(|abi| {
            !["C", "C-unwind", "system", "system-unwind"].contains(&abi.value().as_str())
        })
    {
        return Err(Error::new_spanned(
            abi,
            "FACC's adapters are C functions: use `extern \"C\"`",
        ));
    }
    let is_ours = |attribute: &Attribute| {
        attribute
            .path()
            .segments
            .last()
            .is_some_and(|last| last.ident == "accelerate")
    };
    for item in &mut block.items {
        match item {
            ForeignItem::Fn(function) if !function.attrs.iter().any(is_ours) => {
                function.attrs.push(parse_quote!(#[::facc::accelerate]));
            }
            ForeignItem::Macro(call) => {
                let help = "help: put the attribute on the Rust function that makes the call, or use `.everywhere()` in build.rs";
                return Err(Error::new_spanned(
                    call,
                    format!("the attribute cannot see what this macro declares\n{help}"),
                ));
            }
            _ => {}
        }
    }
    Ok(block.into_token_stream())
}

pub(crate) fn function(mut function: ForeignItemFn, routes: &Routes) -> syn::Result<TokenStream> {
    let (name, span) = symbol(&function)?;
    let route = match routes.named(&name)[..] {
        [route] => Some(route),
        [] if routes.complete && !routes.renamed.contains_key(&name) => {
            let help = match routes.most_like(&name) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "declare it in a block without the attribute, or add its file in build.rs"
                    .into(),
            };
            return Err(Error::new(
                span,
                format!("the C that FACC built has no public function `{name}`\nhelp: {help}"),
            ));
        }
        _ => None,
    };
    let check = route.map(|route| check(&function, route)).transpose()?;
    if let Some(adapter) = route
        .and_then(|route| route.symbol.as_ref())
        .or(routes.renamed.get(&name))
    {
        function
            .attrs
            .retain(|attribute| !attribute.path().is_ident("link_name"));
        function.attrs.push(parse_quote!(#[link_name = #adapter]));
    }
    Ok(quote!(#function #check))
}

/// The name that the linker would look for.
fn symbol(function: &ForeignItemFn) -> syn::Result<(String, Span)> {
    let Some(attribute) = function
        .attrs
        .iter()
        .find(|attribute| attribute.path().is_ident("link_name"))
    else {
        return Ok((
            function.sig.ident.unraw().to_string(),
            function.sig.ident.span(),
        ));
    };
    match &attribute.meta.require_name_value()?.value {
        // bindgen starts a name with byte 1 to keep it from being mangled.
        Expr::Lit(syn::ExprLit {
            lit: Lit::Str(name),
            ..
        }) => Ok((name.value().trim_start_matches('\u{1}').into(), name.span())),
        other => Err(Error::new_spanned(
            other,
            "the attribute cannot work out this name\nhelp: write it as a string literal",
        )),
    }
}

/// Only rustc knows what the types are, and only foreign items may stand here, so the check is the
/// length of an array in a static that nothing uses.
fn check(function: &ForeignItemFn, route: &Route) -> syn::Result<TokenStream> {
    let (signature, count) = (&function.sig, route.types.len() - 1);
    if signature.inputs.len() != count || signature.variadic.is_some() != route.variadic {
        let message = format!(
            "`{}` takes {count} argument{}\nhelp: {}",
            route.name,
            if count == 1 { "" } else { "s" },
            route.expected
        );
        return Err(Error::new(signature.paren_token.span.join(), message));
    }
    let declared = signature.inputs.iter().filter_map(|input| {
        if let FnArg::Typed(typed) = input {
            Some(&*typed.ty)
        } else {
            None
        }
    });
    let mut tests: Vec<TokenStream> = declared
        .zip(&route.types)
        .map(|(rust, c)| test(rust, c, route))
        .collect();
    match (&signature.output, &route.types[count]) {
        (ReturnType::Type(_, rust), c) => tests.push(test(rust, c, route)),
        (ReturnType::Default, c) if c.class != "Void" => {
            let message = format!(
                "`{}` returns `{}`\nhelp: {}",
                route.name, c.spelling, route.expected
            );
            return Err(Error::new(signature.ident.span(), message));
        }
        _ => {}
    }
    let name = format_ident!("__FACC_CHECK_{}", signature.ident);
    Ok(quote! {
        #[allow(non_upper_case_globals, dead_code, improper_ctypes, unused_imports)]
        static #name: [u8; { use ::facc::__private::AnyType as _; #(#tests)* 0 }];
    })
}

fn test(rust: &syn::Type, c: &CType, route: &Route) -> TokenStream {
    struct Static;
    impl VisitMut for Static {
        fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
            *lifetime = parse_quote!('static);
        }
        fn visit_bound_lifetimes_mut(&mut self, _: &mut syn::BoundLifetimes) {}
    }
    if matches!(rust, syn::Type::Never(_)) {
        return TokenStream::new();
    }
    let (span, mut rust) = (rust.span(), rust.clone());
    Static.visit_type_mut(&mut rust);
    let message = format!(
        "this is not passed as C's `{}` is\nhelp: {}",
        c.spelling, route.expected
    );
    let (class, bytes, align) = (format_ident!("{}", c.class), c.bytes, c.align);
    let shape = quote!(::facc::__private::Shape { class: ::facc::__private::Class::#class, bytes: #bytes, align: #align });
    let fail = quote_spanned!(span=> ::core::panic!("{}", #message));
    quote!(if !::facc::__private::Of::<#rust>::SHAPE.fits(#shape) { #fail })
}
