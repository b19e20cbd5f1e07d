//! The `#[facc::accelerate]` attribute. Use it through the `facc` crate.

#![warn(clippy::disallowed_methods)]

mod foreign;
mod routes;
mod wrapper;

use proc_macro2::TokenStream;
use quote::quote;
use routes::Routes;

/// Routes calls of C functions to the adapters that `facc_build` made for them.
///
/// It goes on an `extern` block, on one function in such a block, or on a Rust function, whose calls
/// it then routes however they were declared. A function that was kept stays the original. A name
/// that the C does not define, or a declaration that disagrees with the C, is a compile error.
#[proc_macro_attribute]
pub fn accelerate(
    arguments: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    let item = TokenStream::from(item);
    match expand(arguments.into(), item.clone()) {
        Ok(expanded) => expanded.into(),
        Err(error) => {
            // The item stays, so that one error does not cause others where it is used.
            let error = error.into_compile_error();
            quote!(#error #item).into()
        }
    }
}

fn expand(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    if !arguments.is_empty() {
        return Err(syn::Error::new_spanned(
            arguments,
            "this attribute takes no arguments; settings go in build.rs",
        ));
    }

    if let Ok(block) = syn::parse2(item.clone()) {
        foreign::expand_block(block)
    } else if let Ok(function) = syn::parse2(item.clone()) {
        wrapper::expand(function, &Routes::read()?)
    } else if let Ok(function) = syn::parse2(item) {
        foreign::expand_function(function, &Routes::read()?)
    } else {
        let places = "this attribute goes on an `extern` block, a function in one, or a Rust function that calls one";
        Err(syn::Error::new(proc_macro2::Span::call_site(), places))
    }
}
