//! Java's arithmetic in C that is compiled with `-fwrapv` and `-ffp-contract=off`.
//!
//! The types and helpers are in `facc_java.h`, and those for vectors in `facc_records.h`.

use crate::kernel::{
    Binary, Comparison, Constant, Element, Expression, Input, Operand, Side, Type, Unary,
};

/// The C type of one value. An address is an index, as in lanes.
pub fn scalar_type(ty: Type) -> &'static str {
    match ty {
        Type::Bool | Type::Int | Type::Address(..) => "i32",
        Type::Long => "i64",
        Type::Float => "f32",
        Type::Double => "f64",
    }
}

pub fn element_type(element: Element) -> &'static str {
    match element {
        Element::Boolean => "u8",
        Element::Byte => "i8",
        Element::Char => "u16",
        Element::Short => "i16",
        other => scalar_type(other.loaded()),
    }
}

pub fn name(operand: Operand) -> String {
    match operand {
        Operand::Variable(variable) => format!("v{}", variable.number),
        Operand::Constant(constant) => literal(constant),
        Operand::Input(Input { side, cell, .. }) => match side {
            Side::Shared => format!("shared{cell}"),
            Side::Record => format!("record{cell}"),
        },
    }
}

fn literal(Constant { ty, bits }: Constant) -> String {
    let (value, suffix) = match ty {
        Type::Double => (f64::from_bits(bits as u64), ""),
        Type::Float => (f32::from_bits(bits as u32).into(), "f"),
        Type::Long if bits == i64::MIN => return format!("({}LL - 1)", bits + 1),
        Type::Long => return format!("({bits}LL)"),
        _ if bits == i64::from(i32::MIN) => return format!("({} - 1)", bits + 1),
        _ if bits < 0 => return format!("({bits})"),
        _ => return bits.to_string(),
    };

    let sign = if value < 0.0 { "-" } else { "" };
    if value.is_nan() {
        format!("__builtin_nan{suffix}(\"\")")
    } else if value.is_infinite() {
        format!("({sign}__builtin_inf{suffix}())")
    } else {
        format!("({value:e}{suffix})")
    }
}

/// The value of type `ty` that a cell holds.
pub fn from_cell(cell: &str, ty: Type) -> String {
    match ty {
        Type::Float => format!("facc_f32_of_bits((i32){cell})"),
        Type::Double => format!("facc_f64_of_bits({cell})"),
        Type::Bool => format!("({cell} != 0)"),
        _ => format!("({}){cell}", scalar_type(ty)),
    }
}

/// An expression on single values, whose operands are called `names`. It is none of those that use memory or the host.
pub fn scalar(expression: &Expression, ty: Type, names: &[String]) -> String {
    let (c_type, a) = (scalar_type(ty), &names[0]);
    let math_suffix = if ty == Type::Float { "f" } else { "" };

    match *expression {
        Expression::Unary(Unary::Not, _) => format!("!{a}"),
        Expression::Unary(Unary::Abs, _) if ty.is_integer() => format!("{a} < 0 ? -{a} : {a}"),
        Expression::Unary(operation, _) => match operation {
            Unary::Abs => format!("__builtin_fabs{math_suffix}({a})"),
            Unary::Sqrt => format!("__builtin_sqrt{math_suffix}({a})"),
            Unary::Floor => format!("__builtin_floor{math_suffix}({a})"),
            Unary::Ceil => format!("__builtin_ceil{math_suffix}({a})"),
            Unary::Rint => format!("__builtin_rint{math_suffix}({a})"),
            Unary::BitCount => format!("facc_bit_count_{c_type}({a})"),
            Unary::LeadingZeros => format!("facc_leading_zeros_{c_type}({a})"),
            Unary::TrailingZeros => format!("facc_trailing_zeros_{c_type}({a})"),
            _ => format!("-{a}"),
        },
        Expression::Binary(Binary::Remainder, ..) if ty.is_floating() => {
            format!("__builtin_fmod{math_suffix}({a}, {})", names[1])
        }
        Expression::Binary(operation, _, b) => binary(operation, b, "", names),
        Expression::Compare(is, a, _) => compare(is, a.ty(), "", names),
        Expression::Select(..) => format!("{a} ? {} : {}", names[1], names[2]),
        Expression::Convert(from) if from.ty().is_floating() && ty.is_integer() => {
            format!("facc_saturate_{c_type}({a})")
        }
        Expression::Bits(from) if from.ty().is_floating() => {
            format!("facc_bits_of_{}({a})", scalar_type(from.ty()))
        }
        Expression::Bits(_) => from_cell(a, ty),
        Expression::Offset(..) => format!("{a} + {}", names[1]),
        Expression::Convert(_) => format!("({c_type}){a}"),
        _ => a.clone(),
    }
}

/// The same on vectors. A condition is -1 in the lanes where it holds.
pub fn vector(expression: &Expression, ty: Type, names: &[String]) -> String {
    let (c_type, a) = (scalar_type(ty), &names[0]);
    let convert = |value: &str, to: &str| format!("__builtin_convertvector({value}, v{to})");

    match *expression {
        Expression::Unary(Unary::Not, _) => format!("~{a}"),
        Expression::Unary(Unary::Negate, _) | Expression::Copy(_) | Expression::Offset(..) => {
            scalar(expression, ty, names)
        }
        Expression::Unary(Unary::Abs, _) => format!("facc_abs_v{c_type}({a})"),
        Expression::Binary(operation, _, b) if has_vector_form(operation, b) => {
            binary(operation, b, "v", names)
        }
        Expression::Compare(is, from, _) => convert(&compare(is, from.ty(), "v", names), "i32"),
        Expression::Select(..) => format!("facc_select_v{c_type}({})", names.join(", ")),

        Expression::Convert(from) if from.ty().is_floating() && ty == Type::Int => {
            format!("facc_saturate_vi32({})", convert(a, "f64"))
        }
        Expression::Convert(from) if !from.ty().is_floating() || ty.is_floating() => {
            convert(a, c_type)
        }
        Expression::Bits(_) if ty == Type::Bool => convert(&format!("{a} != 0"), "i32"),
        Expression::Bits(from) => {
            let integer = |ty: Type| if ty.is_wide() { "i64" } else { "i32" };
            let bits = format!("(v{}){a}", integer(from.ty()));
            format!("(v{c_type}){}", convert(&bits, integer(ty)))
        }

        _ => {
            let lanes: Vec<String> = names.iter().map(|name| format!("{name}[lane]")).collect();
            format!("FACC_EACH(v{c_type}, {})", scalar(expression, ty, &lanes))
        }
    }
}

/// Whether an operation is done on whole vectors, and not lane by lane.
pub fn has_vector_form(operation: Binary, b: Operand) -> bool {
    match operation {
        Binary::Remainder if b.ty().is_floating() => false,
        Binary::Divide | Binary::Remainder => b.ty() != Type::Long || is_plain_divisor(b),
        _ => true,
    }
}

/// Whether C divides by it as Java does.
pub fn is_plain_divisor(b: Operand) -> bool {
    b.ty().is_floating() || b.integer().is_some_and(|divisor| divisor > 0)
}

/// `prefix` is `v` for vectors.
fn binary(operation: Binary, divisor: Operand, prefix: &str, names: &[String]) -> String {
    let (a, b) = (&names[0], &names[1]);
    let c_type = format!("{prefix}{}", scalar_type(divisor.ty()));
    let unsigned = c_type.replace('i', "u");
    let count = format!("({b} & {})", if divisor.ty().is_wide() { 63 } else { 31 });

    match operation {
        Binary::Add => format!("{a} + {b}"),
        Binary::Subtract => format!("{a} - {b}"),
        Binary::Multiply => format!("{a} * {b}"),
        Binary::And => format!("{a} & {b}"),
        Binary::Or => format!("{a} | {b}"),
        Binary::Xor => format!("{a} ^ {b}"),
        Binary::Divide if is_plain_divisor(divisor) => format!("{a} / {b}"),
        Binary::Remainder if is_plain_divisor(divisor) => format!("{a} % {b}"),
        Binary::Divide => format!("facc_divide_{c_type}({a}, {b})"),
        Binary::Remainder => format!("{a} - facc_divide_{c_type}({a}, {b}) * {b}"),
        Binary::ShiftLeft => format!("{a} << {count}"),
        Binary::ShiftRight => format!("{a} >> {count}"),
        Binary::ShiftRightUnsigned => format!("({c_type})(({unsigned}){a} >> ({unsigned}){count})"),
        Binary::Min => format!("facc_min_{c_type}({a}, {b})"),
        Binary::Max => format!("facc_max_{c_type}({a}, {b})"),
    }
}

fn compare(is: Comparison, ty: Type, prefix: &str, names: &[String]) -> String {
    let (a, b) = (&names[0], &names[1]);
    let operator = match is {
        Comparison::Equal => "==",
        Comparison::NotEqual => "!=",
        Comparison::Less => "<",
        Comparison::LessOrEqual => "<=",
        Comparison::Greater => ">",
        Comparison::GreaterOrEqual => ">=",
        Comparison::Below => {
            let unsigned = format!("{prefix}{}", scalar_type(ty).replace('i', "u"));
            return format!("({unsigned}){a} < ({unsigned}){b}");
        }
    };
    format!("{a} {operator} {b}")
}
