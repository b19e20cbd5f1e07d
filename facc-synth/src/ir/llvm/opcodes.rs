//! The operations that LLVM's words stand for. Each gives `None` for a word that it does not know.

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
        "sdiv" | "udiv" => IntegerOperation::Divide {
            signed: opcode == "sdiv",
        },
        "srem" | "urem" => IntegerOperation::Remainder {
            signed: opcode == "srem",
        },
        "shl" => IntegerOperation::ShiftLeft,
        "ashr" | "lshr" => IntegerOperation::ShiftRight {
            signed: opcode == "ashr",
        },
        "and" => IntegerOperation::And,
        "or" => IntegerOperation::Or,
        "xor" => IntegerOperation::Xor,
        _ => return None,
    })
}

pub(crate) fn conversion(opcode: &str) -> Option<Conversion> {
    Some(match opcode {
        "sext" | "zext" => Conversion::Extend {
            signed: opcode == "sext",
        },
        "trunc" => Conversion::Truncate,
        "sitofp" | "uitofp" => Conversion::ToFloat {
            signed: opcode == "sitofp",
        },
        "fptosi" | "fptoui" => Conversion::FromFloat {
            signed: opcode == "fptosi",
        },
        "fpext" | "fptrunc" => Conversion::Round,
        "ptrtoint" => Conversion::PointerToInteger,
        "inttoptr" => Conversion::IntegerToPointer,
        "bitcast" => Conversion::Reinterpret,
        _ => return None,
    })
}

/// `name` is such as `sle` or `une`.
pub(crate) fn predicate(name: &str, compared: Compared) -> Option<Predicate> {
    let (less, equal, greater) = match name {
        "eq" | "oeq" | "ueq" => (false, true, false),
        "ne" | "one" | "une" => (true, false, true),
        "slt" | "ult" | "olt" => (true, false, false),
        "sle" | "ule" | "ole" => (true, true, false),
        "sgt" | "ugt" | "ogt" => (false, false, true),
        "sge" | "uge" | "oge" => (false, true, true),
        "ord" => (true, true, true),
        "uno" => (false, false, false),
        _ => return None,
    };
    Some(Predicate {
        less,
        equal,
        greater,
        unordered: compared == Compared::Floats && name.starts_with('u'),
    })
}

/// Whether the word starts a constant whose operands follow in parentheses.
pub(crate) fn is_constant_expression(word: &str) -> bool {
    matches!(word, "splat" | "select")
        || conversion(word).is_some()
        || integer_operation(word).is_some()
}
