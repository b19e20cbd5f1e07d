//! Small pieces of C: expressions for sizes and numbers, and lists that are broken into lines.

use crate::ir::{Scalar, Type};
use crate::operator::{Dimension, SizeExpr};
use crate::spec::{Encoding, Number};
use facc_core::text;

/// The column at which lines are broken.
pub(super) const WIDTH: usize = 100;

/// Goes before a function that a shared library must not export.
pub(super) const HIDDEN: &str = "__attribute__((visibility(\"hidden\"))) ";

/// A parameter of a generated function, with what its caller passes for it.
pub(super) struct Parameter {
    pub declaration: String,
    pub argument: String,
}

impl Parameter {
    /// A parameter that has the same name as the caller's variable.
    pub fn new(c_type: &str, name: &str) -> Parameter {
        Parameter {
            declaration: format!("{c_type} {name}"),
            argument: name.into(),
        }
    }

    /// A pointer to the caller's variable of the same name.
    pub fn address_of(c_type: &str, name: &str) -> Parameter {
        Parameter {
            declaration: format!("{c_type} *{name}"),
            argument: format!("&{name}"),
        }
    }
}

pub(super) fn arguments(parameters: Vec<Parameter>) -> Vec<String> {
    parameters.into_iter().map(|it| it.argument).collect()
}

/// A function's definition up to its opening brace. `start` ends with its name.
pub(super) fn open_function(start: &str, parameters: Vec<Parameter>) -> String {
    let declarations: Vec<String> = parameters.into_iter().map(|it| it.declaration).collect();
    call(0, start, &declarations, "\n{")
}

/// `start(items…)` and `end`, broken after a comma where the line is full.
pub(super) fn call(indent: usize, start: &str, items: &[String], end: &str) -> String {
    // A NUL marks each place where the line may be broken.
    let marked = format!("{start}({}){end}", items.join(",\0"));
    let lines = text::wrap(marked.split('\0'), WIDTH, &" ".repeat(indent + 4));
    format!("{}{lines}\n", " ".repeat(indent))
}

/// The pieces with spaces between them, and with `indent` before each line but the first.
pub(super) fn wrap(pieces: &[String], indent: &str) -> String {
    text::wrap(pieces.iter().map(String::as_str), WIDTH, indent)
}

/// `start`, the terms joined by `operator`, and `end`: on one line if they fit, and otherwise with a
/// line for each term.
pub(super) fn chain(start: &str, terms: &[String], operator: &str, end: &str) -> String {
    let line = format!("{start}{}{end}\n", terms.join(&format!(" {operator} ")));
    if line.len() <= WIDTH {
        return line;
    }

    let indent = " ".repeat(start.len() - start.trim_start().len() + 4);
    let separator = format!("\n{indent}{operator} ");
    format!("{start}{}{end}\n", terms.join(&separator))
}

/// A statement that returns 0 if one of the faults is true, which leaves the call to the original.
pub(super) fn refuse(faults: &[String]) -> String {
    if faults.is_empty() {
        return String::new();
    }
    chain("    if (", faults, "||", ")\n        return 0;")
}

/// The bytes as the inside of a string literal.
pub(super) fn escape(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("\\x{byte:02x}")).collect()
}

/// The variable that holds a dimension.
pub(super) fn variable(dimension: Dimension) -> &'static str {
    match dimension {
        Dimension::Points => "points",
        Dimension::Rows => "rows",
        Dimension::Planes => "planes",
        Dimension::Depth => "depth",
        Dimension::Stride(index) => ["stride", "stride2", "stride3"][index],
        Dimension::Pitch(index) => ["pitch", "pitch2", "pitch3"][index],
    }
}

/// A count in terms of `points`, such as `2 * points + 2`.
pub(super) fn size(count: SizeExpr) -> String {
    size_at(count, "points")
}

/// The same in terms of another size.
pub(super) fn size_at(count: SizeExpr, size: &str) -> String {
    let SizeExpr { per_point, fixed } = count;
    let growing = match per_point {
        0 => return fixed.to_string(),
        1 => size.into(),
        _ => format!("{per_point} * {size}"),
    };
    match fixed {
        0 => growing,
        ..0 => format!("{growing} - {}", -fixed),
        _ => format!("{growing} + {fixed}"),
    }
}

/// A count, times a dimension if there is one. A sum is put in parentheses.
pub(super) fn product(count: SizeExpr, factor: Option<Dimension>) -> String {
    let mut unit = size(count);
    if count.per_point != 0 && count.fixed != 0 {
        unit = format!("({unit})");
    }
    match factor {
        None => unit,
        Some(factor) if unit == "1" => variable(factor).into(),
        Some(factor) => format!("{unit} * {}", variable(factor)),
    }
}

/// The size that the integer `value` stands for.
pub(super) fn decode(encoding: Encoding, value: &str) -> String {
    match encoding {
        Encoding::Points => format!("(size_t){value}"),
        Encoding::Log2 => format!("facc_from_log2({value})"),
        Encoding::Reals => format!("facc_from_reals({value})"),
        Encoding::Log2Reals => format!("facc_from_log2({value}) / 2"),
        Encoding::Half => format!("facc_from_half({value})"),
        Encoding::Odd => format!("facc_from_odd({value})"),
        Encoding::Plus(1..) => format!("((size_t){value} - 1)"),
        Encoding::Plus(_) => format!("((size_t){value} + 1)"),
    }
}

/// A number as a value of this type. The only pointer that counts as a number is the null pointer.
pub(super) fn number(number: Number, kind: &Type) -> String {
    let Number {
        per_point,
        is_log2,
        fixed,
    } = number;
    match kind {
        Type::Integer(integer) if is_log2 => {
            let value = size(SizeExpr::new(1, fixed as isize));
            let value = value.replace("points", "facc_log2(points)");
            format!("({})({value})", integer.c_name)
        }
        Type::Integer(integer) if per_point != 0 => {
            let value = size(SizeExpr::new(per_point as usize, fixed as isize));
            format!("({})({value})", integer.c_name)
        }
        Type::Integer(integer) if !integer.signed && fixed < 0 => format!("{}u", fixed as u64),
        Type::Integer(_) => fixed.to_string(),
        Type::Float(_) => format!("{:?}", f64::from_bits(fixed as u64)),
        _ => "NULL".into(),
    }
}

/// The runtime's name for a type of number.
pub(super) fn scalar(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::F32 => "FACC_F32",
        Scalar::F64 => "FACC_F64",
        Scalar::I16 => "FACC_I16",
        Scalar::I32 => "FACC_I32",
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::{int, pointer, unsigned};
    use super::*;

    #[test]
    fn sizes_leave_out_zeros_and_ones() {
        let stride = Some(Dimension::Stride(1));
        for (per_point, fixed, factor, expected) in [
            (0, 0, None, "0"),
            (0, -3, None, "-3"),
            (1, 0, None, "points"),
            (1, -1, None, "(points - 1)"),
            (2, 2, None, "(2 * points + 2)"),
            (0, 1, stride, "stride2"),
            (8, 0, stride, "8 * points * stride2"),
            (1, 1, stride, "(points + 1) * stride2"),
        ] {
            assert_eq!(product(SizeExpr::new(per_point, fixed), factor), expected);
        }
    }

    #[test]
    fn numbers_are_written_for_their_type() {
        let half = 0.5_f64.to_bits() as i64;
        for (per_point, fixed, kind, expected) in [
            (0, -1, int(), "-1"),
            (0, -1, unsigned(), "18446744073709551615u"),
            (1, 0, int(), "(int)(points)"),
            (2, -1, unsigned(), "(unsigned)(2 * points - 1)"),
            (0, half, Type::Float(Scalar::F32), "0.5"),
            (0, 0, pointer(), "NULL"),
        ] {
            assert_eq!(
                number(
                    Number {
                        per_point,
                        is_log2: false,
                        fixed
                    },
                    &kind
                ),
                expected
            );
        }
    }

    #[test]
    fn decoding_undoes_the_encoding() {
        for (encoding, expected) in [
            (Encoding::Points, "(size_t)n"),
            (Encoding::Log2Reals, "facc_from_log2(n) / 2"),
            (Encoding::Plus(1), "((size_t)n - 1)"),
            (Encoding::Plus(-1), "((size_t)n + 1)"),
        ] {
            assert_eq!(decode(encoding, "n"), expected);
        }
    }

    #[test]
    fn long_lines_break_between_items() {
        let [a, b, c] = ["a", "b", "c"].map(|letter| letter.repeat(40));
        let long = [a.clone(), b.clone(), c.clone()];
        let short = ["x".to_owned(), "y".to_owned()];

        assert_eq!(call(4, "f", &short, ";"), "    f(x, y);\n");
        assert_eq!(
            call(0, "f", &long, ";"),
            format!("f({a}, {b},\n    {c});\n")
        );
        assert_eq!(refuse(&[]), "");
        assert_eq!(refuse(&short), "    if (x || y)\n        return 0;\n");
        assert_eq!(
            chain("    return ", &long, "&&", ";"),
            format!("    return {a}\n        && {b}\n        && {c};\n")
        );
    }
}
