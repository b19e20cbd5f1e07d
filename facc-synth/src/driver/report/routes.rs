//! A function's route: the symbol that Rust is to call, and the types against which the attribute checks
//! Rust's declaration.

use crate::ir::{Signature, Type};
use facc_core::routes::Route;

/// `symbol` is the adapter's, if calls are to go there. `declaration` is the right one in Rust, if it is known.
pub(super) fn route(
    signature: &Signature,
    symbol: Option<String>,
    declaration: Option<&str>,
) -> Route {
    let spellings: Vec<&str> = signature
        .parameters
        .iter()
        .map(|it| it.spelling.as_str())
        .collect();
    let result = &signature.result.spelling;
    let mut expected = format!(
        "the C is `{result} {}({})`",
        signature.name,
        spellings.join(", ")
    );
    if let Some(declaration) = declaration {
        expected += &format!("; declare it as `{declaration}`");
    }

    let mut types = Vec::new();
    for slot in signature.parameters.iter().chain([&signature.result]) {
        types.push((slot.spelling.clone(), type_class(&slot.kind)));
    }
    Route {
        name: signature.symbol.clone(),
        symbol,
        expected,
        variadic: signature.variadic,
        types,
    }
}

/// A class of types, a size and an alignment. For a pointer those are of what it points to, and 0 admits any.
fn type_class(kind: &Type) -> String {
    match kind {
        Type::Void => "Void 0 0".into(),
        // Whether an enum or a `char` is signed depends on the compiler.
        Type::Integer(integer) if !integer.named.is_empty() || integer.bytes == 1 => {
            format!("Integer {} 0", integer.bytes)
        }
        Type::Integer(integer) if integer.signed => format!("Signed {} 0", integer.bytes),
        Type::Integer(integer) => format!("Unsigned {} 0", integer.bytes),
        Type::Float(scalar) => format!("Float {} 0", scalar.bytes()),
        Type::Pointer(pointee) if pointee.floats().is_some() => {
            format!("Pointer {} {}", pointee.bytes, pointee.align)
        }
        Type::Pointer(_) => "Pointer 0 0".into(),
        Type::Struct(_) | Type::Array(..) | Type::Other(_) => format!("Other {} 0", kind.bytes()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frontend::c::emit::tests::{int, pointer, signature, slot, unsigned};
    use crate::ir::Scalar;
    use crate::spec::example::samples;

    #[test]
    fn a_route_has_the_class_of_each_parameter_and_then_of_the_result() {
        let parameters = vec![
            samples("x", Scalar::F64).slot,
            slot("plan", pointer()),
            slot("n", unsigned()),
            slot("sign", int()),
        ];
        let route = route(&signature("fft", parameters), None, Some("fn fft()"));

        let classes: Vec<&str> = route.types.iter().map(|it| it.1.as_str()).collect();
        assert_eq!(
            classes,
            [
                "Pointer 8 8",
                "Pointer 0 0",
                "Unsigned 4 0",
                "Signed 4 0",
                "Void 0 0"
            ]
        );
        assert_eq!(
            route.expected,
            "the C is `void fft(double *, void *, unsigned, int)`; declare it as `fn fft()`"
        );
    }
}
