//! The types and operands of the kernel form.

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    /// A condition.
    Bool,
    /// 32 bits, signed.
    Int,
    /// 64 bits, signed.
    Long,
    /// IEEE 754, 32 bits.
    Float,
    /// IEEE 754, 64 bits.
    Double,
    /// Where an array starts. Its length is a value of its own.
    Address(Memory, Element),
}

/// Where an array lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Memory {
    /// With the data that is the same for all records.
    Shared,
    /// With one record: its own arrays, and those that the kernel allocates for it.
    Own,
}

/// What an array holds. An element that is narrower than `Int` is widened when it is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the names are Java's")]
pub enum Element {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
}

/// A value that a statement computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable {
    /// Unique in a kernel.
    pub number: u32,
    /// Its type.
    pub ty: Type,
}

/// A value that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Constant {
    /// Its type.
    pub ty: Type,
    /// An integer's value, or the bits of a floating-point number.
    pub bits: i64,
}

/// Which of the two rows an input is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    /// What is the same for all records.
    Shared,
    /// The record.
    Record,
}

/// A value that the host provides, in a cell of a row. See [`Layout`](super::Layout).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Input {
    /// The row.
    pub side: Side,
    /// The cell's index.
    pub cell: u32,
    /// What the cell holds.
    pub ty: Type,
}

/// Anything that a statement can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "each variant is its type")]
pub enum Operand {
    Variable(Variable),
    Constant(Constant),
    Input(Input),
}

impl Type {
    /// Whether it is `Float` or `Double`.
    pub fn is_floating(self) -> bool {
        matches!(self, Type::Float | Type::Double)
    }

    /// Whether it is `Int` or `Long`.
    pub fn is_integer(self) -> bool {
        matches!(self, Type::Int | Type::Long)
    }

    /// Whether it has 64 bits.
    pub fn is_wide(self) -> bool {
        matches!(self, Type::Long | Type::Double)
    }

    /// What an address points to.
    pub fn element(self) -> Option<Element> {
        match self {
            Type::Address(_, element) => Some(element),
            _ => None,
        }
    }
}

impl Element {
    /// The type of an element once it is loaded.
    pub fn loaded(self) -> Type {
        match self {
            Element::Long => Type::Long,
            Element::Float => Type::Float,
            Element::Double => Type::Double,
            _ => Type::Int,
        }
    }

    /// Its size in memory.
    pub fn bytes(self) -> usize {
        match self {
            Element::Boolean | Element::Byte => 1,
            Element::Char | Element::Short => 2,
            Element::Int | Element::Float => 4,
            Element::Long | Element::Double => 8,
        }
    }
}

impl Operand {
    /// The condition that always holds.
    pub const TRUE: Operand = Operand::constant(Type::Bool, 1);
    /// The condition that never holds.
    pub const FALSE: Operand = Operand::constant(Type::Bool, 0);

    /// A constant by its bits.
    pub const fn constant(ty: Type, bits: i64) -> Operand {
        Operand::Constant(Constant { ty, bits })
    }

    /// A constant condition.
    pub const fn bool(value: bool) -> Operand {
        Operand::constant(Type::Bool, value as i64)
    }

    /// A constant `Int`.
    pub const fn int(value: i32) -> Operand {
        Operand::constant(Type::Int, value as i64)
    }

    /// A constant `Long`.
    pub const fn long(value: i64) -> Operand {
        Operand::constant(Type::Long, value)
    }

    /// A constant `Float` or `Double`.
    pub fn floating(ty: Type, value: f64) -> Operand {
        match ty {
            Type::Float => Operand::constant(ty, (value as f32).to_bits().into()),
            _ => Operand::constant(ty, value.to_bits() as i64),
        }
    }

    /// The constant whose bits are those of a cell, as [`Expression::Bits`](super::Expression::Bits) reads them.
    pub fn from_cell(ty: Type, cell: i64) -> Operand {
        match ty {
            Type::Int => Operand::int(cell as i32),
            Type::Float => Operand::constant(ty, (cell as u32).into()),
            Type::Bool => Operand::bool(cell != 0),
            _ => Operand::constant(ty, cell),
        }
    }

    /// Its type.
    pub fn ty(self) -> Type {
        match self {
            Operand::Variable(variable) => variable.ty,
            Operand::Constant(constant) => constant.ty,
            Operand::Input(input) => input.ty,
        }
    }

    /// The value of a constant integer or condition.
    pub fn integer(self) -> Option<i64> {
        match self {
            Operand::Constant(Constant { ty, bits }) if ty.is_integer() || ty == Type::Bool => {
                Some(bits)
            }
            _ => None,
        }
    }
}

impl From<Variable> for Operand {
    fn from(variable: Variable) -> Operand {
        Operand::Variable(variable)
    }
}
