//! The operations that LLVM's words stand for. Each function gives `None` for a word that it does not know.

use crate::ir::{Compared, Conversion, FloatOperation, IntegerOperation, Predicate};

pub(crate) fn float_operation(opcode: &str) -> Option<FloatOperation> {
    Some(match opcode {
        "fadd" => FloatOperation::Add,
        "fsub" => FloatOperation::Subtract,
        "fmul" => FloatOperation::Multiply,
        "fdiv" => FloatOperation::Divide,
        "frem" => FloatOperation::Remainder,
        "fneg" => FloatOperation::Negate,
        _ => return None,
    })
}

pub(crate) fn integer_operation(opcode: &str) -> Option<IntegerOperation> {
    Some(match opcode {
        "add" => IntegerOperation::Add,
        "sub" => IntegerOperation::Subtract,
        "mul" => IntegerOperation::Multiply,
        "sdiv" => IntegerOperation::Divide { signed: true },
        "udiv" => IntegerOperation::Divide { signed: false },
        "srem" => IntegerOperation::Remainder { signed: true },
        "urem" => IntegerOperation::Remainder { signed: false },
        "shl" => IntegerOperation::ShiftLeft,
        "ashr" => IntegerOperation::ShiftRight { signed: true },
        "lshr" => IntegerOperation::ShiftRight { signed: false },
        "and" => IntegerOperation::And,
        "or" => IntegerOperation::Or,
        "xor" => IntegerOperation::Xor,
        _ => return None,
    })
}

pub(crate) fn conversion(opcode: &str) -> Option<Conversion> {
    Some(match opcode {
        "sext" => Conversion::Extend { signed: true },
        "zext" => Conversion::Extend { signed: false },
        "trunc" => Conversion::Truncate,
        "sitofp" => Conversion::ToFloat { signed: true },
        "uitofp" => Conversion::ToFloat { signed: false },
        "fptosi" => Conversion::FromFloat { signed: true },
        "fptoui" => Conversion::FromFloat { signed: false },
        "fpext" | "fptrunc" => Conversion::Round,
        "ptrtoint" | "ptrtoaddr" => Conversion::PointerToInteger,
        "inttoptr" => Conversion::IntegerToPointer,
        "bitcast" => Conversion::Reinterpret,
        _ => return None,
    })
}

/// The predicate with a name such as `sle` or `une`. The first of three letters tells how signs or NaNs are treated.
pub(crate) fn predicate(name: &str, compared: Compared) -> Option<Predicate> {
    let relation = match name {
        "eq" | "oeq" | "ueq" => "=",
        "ne" | "one" | "une" => "<>",
        "slt" | "ult" | "olt" => "<",
        "sle" | "ule" | "ole" => "<=",
        "sgt" | "ugt" | "ogt" => ">",
        "sge" | "uge" | "oge" => ">=",
        "ord" => "<=>",
        "uno" => "",
        _ => return None,
    };
    Some(Predicate {
        less: relation.starts_with('<'),
        equal: relation.contains('='),
        greater: relation.contains('>'),
        unordered: compared == Compared::Floats && name.starts_with('u'),
    })
}

/// The predicate that asks what `llvm.is.fpclass` does with this set of classes, if that is only whether a number is NaN.
pub(crate) fn nan_test(classes: i64) -> Option<Predicate> {
    const NANS: i64 = 0b11;
    const NUMBERS: i64 = 0b11_1111_1100;
    match classes {
        NANS => predicate("uno", Compared::Floats),
        NUMBERS => predicate("ord", Compared::Floats),
        _ => None,
    }
}

/// Whether the word starts a constant whose operands follow in parentheses.
pub(crate) fn is_constant_expression(word: &str) -> bool {
    word == "select" || conversion(word).is_some() || integer_operation(word).is_some()
}
