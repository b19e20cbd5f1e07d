//! The attribute on a Rust function: routes its calls, wherever their declarations are.

use crate::routes::Routes;
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, ExprCall, ExprPath, ItemFn, Token, parse_quote};

pub(crate) fn expand(mut function: ItemFn, routes: &Routes) -> syn::Result<TokenStream> {
    let mut router = Router {
        routes,
        has_seen_c_call: false,
        first_error: None,
    };
    router.visit_block_mut(&mut function.block);
    if let Some(error) = router.first_error {
        return Err(error);
    }

    if !router.has_seen_c_call && routes.complete {
        let name = &function.sig.ident;
        let help = "help: call one by its C name here, or put the attribute on the declaration";
        let message = format!("`{name}` calls no function of the C that FACC built\n{help}");
        return Err(Error::new(name.span(), message));
    }
    Ok(function.into_token_stream())
}

/// Rewrites each call of a C function that has an adapter.
struct Router<'r> {
    routes: &'r Routes,
    /// Whether any of the C's functions is called, with an adapter or without.
    has_seen_c_call: bool,
    first_error: Option<Error>,
}

impl Router<'_> {
    /// Finds the first call of a C function in the arguments of a macro, which need not be expressions.
    fn find_call(&self, tokens: TokenStream) -> Option<Span> {
        let mut trees = tokens.into_iter().peekable();
        while let Some(tree) = trees.next() {
            match tree {
                TokenTree::Group(group) => {
                    if let Some(span) = self.find_call(group.stream()) {
                        return Some(span);
                    }
                }
                TokenTree::Ident(name)
                    if trees.peek().is_some_and(is_argument_list)
                        && !self.routes.named(&name.to_string()).is_empty() =>
                {
                    return Some(name.span());
                }
                _ => {}
            }
        }
        None
    }
}

fn is_argument_list(tree: &TokenTree) -> bool {
    matches!(tree, TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis)
}

/// Whether a path such as `Type::fft` names an associated function, which is Rust's own.
fn is_associated(callee: &ExprPath) -> bool {
    let parent = callee.path.segments.iter().rev().nth(1);
    callee.qself.is_some()
        || parent.is_some_and(|parent| parent.ident.to_string().starts_with(char::is_uppercase))
}

impl VisitMut for Router<'_> {
    fn visit_expr_call_mut(&mut self, call: &mut ExprCall) {
        visit_mut::visit_expr_call_mut(self, call);
        let Expr::Path(callee) = &*call.func else {
            return;
        };
        let Some(last) = callee.path.segments.last() else {
            return;
        };

        let name = last.ident.unraw().to_string();
        let renamed = self.routes.renamed.get(&name);
        let definitions = if is_associated(callee) {
            Vec::new()
        } else {
            self.routes.named(&name)
        };
        self.has_seen_c_call |= !definitions.is_empty() || renamed.is_some();
        let [route] = definitions[..] else { return };

        if call.args.len() != route.parameters.len() && !route.variadic {
            let message = format!(
                "this call disagrees with the C function `{name}`\nhelp: {}",
                route.help
            );
            self.first_error
                .get_or_insert(Error::new_spanned(&call, message));
        } else if let Some(adapter) = &route.adapter {
            let original = renamed.unwrap_or(&name);
            *call.func = rerouted(callee, call.args.len(), original, adapter);
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let Some(span) = self.find_call(call.tokens.clone()) else {
            return;
        };
        let Ok(mut arguments) =
            call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
        else {
            let message = "the attribute cannot route a call inside this macro\nhelp: make the call outside it";
            self.first_error.get_or_insert(Error::new(span, message));
            return;
        };

        for argument in &mut arguments {
            self.visit_expr_mut(argument);
        }
        call.tokens = arguments.into_token_stream();
    }
}

/// A closure of `count` arguments that takes the place of `callee`, and calls the adapter.
///
/// `callee` may be some other function of the same name, so the closure first compares its address with the original's.
/// The call of `callee` itself gives the closure its types, whatever the ABI, and keeps rustc's demand for `unsafe`
/// where there was one.
fn rerouted(callee: &ExprPath, count: usize, original: &str, adapter: &str) -> Expr {
    let types: Vec<_> = (0..count).map(|index| format_ident!("A{index}")).collect();
    let arguments: Vec<_> = (0..count)
        .map(|index| format_ident!("__facc_{index}"))
        .collect();

    parse_quote!(({
        #[allow(clashing_extern_declarations)]
        unsafe extern "C" {
            #[link_name = #original]
            fn __facc_original();
            #[link_name = #adapter]
            fn __facc_adapter();
        }
        // A Rust `dylib` exports its statics but not these two symbols, and the caller may be inlined into another crate.
        static __FACC_ORIGINAL: unsafe extern "C" fn() = __facc_original;
        static __FACC_ADAPTER: unsafe extern "C" fn() = __facc_adapter;

        #[inline(always)]
        #[allow(clippy::too_many_arguments)]
        fn __facc_call<#(#types,)* R>(#(#arguments: #types),*) -> R {
            type Adapter<#(#types,)* R> = extern "C-unwind" fn(#(#types),*) -> R;
            // SAFETY: the adapter has the signature of the original, and the caller was held to that one's safety.
            let adapter = unsafe { ::core::mem::transmute::<unsafe extern "C" fn(), Adapter<#(#types,)* R>>(__FACC_ADAPTER) };
            adapter(#(#arguments),*)
        }

        |#(#arguments),*| {
            if #callee as *const () != __FACC_ORIGINAL as *const () {
                return #callee(#(#arguments),*);
            }
            __facc_call(#(#arguments),*)
        }
    }))
}
