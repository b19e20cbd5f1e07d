//! The attribute on a Rust function: routes its calls, wherever their declarations are.

use crate::routes::Routes;
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, ExprCall, ItemFn, Token, parse_quote};

struct Router<'r> {
    routes: &'r Routes,
    /// How many calls of the C's functions were met, routed or not.
    met: usize,
    error: Option<Error>,
}

pub(crate) fn expand(mut function: ItemFn, routes: &Routes) -> syn::Result<TokenStream> {
    let mut router = Router {
        routes,
        met: 0,
        error: None,
    };
    router.visit_block_mut(&mut function.block);
    match router.error {
        Some(error) => Err(error),
        None if router.met == 0 && routes.complete => {
            let name = &function.sig.ident;
            let help = "help: call one by its C name here, or put the attribute on the declaration";
            Err(Error::new(
                name.span(),
                format!("`{name}` calls no function of the C that FACC built\n{help}"),
            ))
        }
        None => Ok(function.into_token_stream()),
    }
}

impl Router<'_> {
    /// The first call of a routed function in tokens that are not expressions.
    fn hidden_call(&self, tokens: TokenStream) -> Option<Span> {
        let trees: Vec<TokenTree> = tokens.into_iter().collect();
        trees
            .iter()
            .enumerate()
            .find_map(|(index, tree)| match (tree, trees.get(index + 1)) {
                (TokenTree::Group(group), _) => self.hidden_call(group.stream()),
                (TokenTree::Ident(name), Some(TokenTree::Group(next)))
                    if next.delimiter() == Delimiter::Parenthesis =>
                {
                    (!self.routes.named(&name.to_string()).is_empty()).then(|| name.span())
                }
                _ => None,
            })
    }
}

impl VisitMut for Router<'_> {
    fn visit_expr_call_mut(&mut self, call: &mut ExprCall) {
        visit_mut::visit_expr_call_mut(self, call);
        let Expr::Path(callee) = &*call.func else {
            return;
        };
        let name = callee
            .path
            .segments
            .last()
            .map(|last| last.ident.unraw().to_string())
            .unwrap_or_default();
        // `Type::fft(…)` is Rust's own.
        let is_type =
            |segment: &syn::PathSegment| segment.ident.to_string().starts_with(char::is_uppercase);
        let is_method = callee.qself.is_some()
            || callee
                .path
                .segments
                .iter()
                .rev()
                .nth(1)
                .is_some_and(is_type);
        let found = if is_method {
            Vec::new()
        } else {
            self.routes.named(&name)
        };
        self.met += found.len() + usize::from(self.routes.renamed.contains_key(&name));
        let [route] = found[..] else { return };
        if call.args.len() != route.types.len() - 1 && !route.variadic {
            let message = format!(
                "this call disagrees with the C function `{name}`\nhelp: {}",
                route.expected
            );
            self.error.get_or_insert(Error::new_spanned(&call, message));
        } else if let Some(adapter) = &route.symbol {
            *call.func = rerouted(
                callee,
                call.args.len(),
                self.routes.renamed.get(&name).unwrap_or(&name),
                adapter,
            );
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let Some(span) = self.hidden_call(call.tokens.clone()) else {
            return;
        };
        match call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated) {
            Ok(mut arguments) => {
                arguments
                    .iter_mut()
                    .for_each(|argument| self.visit_expr_mut(argument));
                call.tokens = arguments.into_token_stream();
            }
            Err(_) => {
                let message = "the attribute cannot route a call inside this macro\nhelp: make the call outside it";
                self.error.get_or_insert(Error::new(span, message));
            }
        }
    }
}

/// A closure that takes the place of `callee`, and calls the adapter. A name proves nothing, so the two addresses are
/// compared first. The call of `callee` itself gives the closure its types, whatever the ABI, and keeps rustc's demand
/// for `unsafe` where there was one.
fn rerouted(callee: &syn::ExprPath, count: usize, original: &str, adapter: &str) -> Expr {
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
