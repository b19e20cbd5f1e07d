//! Instructions and their operands. LLVM's many opcodes become a few kinds, and its names become numbers.

use super::{BlockId, FunctionId, GlobalId, MemberId};
use std::cmp::Ordering;

/// The number of a value within its function. Parameters come first, and every other register is set by exactly one
/// instruction.
pub(crate) type Register = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    Register(Register),
    /// An integer, extended by its sign, though true is 1. Also a null pointer, and an aggregate of zeros.
    Int(i64),
    /// A `float` or `double`, as the bits of a `double`.
    Float(u64),
    /// An aggregate or a wider number, as a fingerprint of its text.
    Literal(u64),
    /// An undefined value.
    Constant,
    Global(GlobalId),
    Function(FunctionId),
}

/// One step of an address computation, as far as it tells which bytes the result may point to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    /// Goes to a member that lies this many bytes further.
    Member(u64),
    /// Goes to some element of an array that is this many bytes long.
    Element(u64),
    /// Goes any distance, as pointer arithmetic may.
    Anywhere,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FloatOperation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Negate,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum IntegerOperation {
    Add,
    Subtract,
    Multiply,
    Divide { signed: bool },
    Remainder { signed: bool },
    ShiftLeft,
    ShiftRight { signed: bool },
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Conversion {
    Extend {
        signed: bool,
    },
    Truncate,
    ToFloat {
        signed: bool,
    },
    FromFloat {
        signed: bool,
    },
    /// From one width of float to another.
    Round,
    PointerToInteger,
    IntegerToPointer,
    /// The same bits, as another kind of number.
    Reinterpret,
}

/// The outcomes of comparing two values for which a comparison is true.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Predicate {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
    /// The outcome that one of two floats is NaN.
    pub unordered: bool,
}

impl Predicate {
    /// `==`
    pub const EQUAL: Predicate = Predicate {
        less: false,
        equal: true,
        greater: false,
        unordered: false,
    };

    /// Whether it is `==` or `!=`, or asks only for NaN.
    pub fn is_symmetric(self) -> bool {
        self.less == self.greater
    }

    /// The result of a symmetric comparison of two different values.
    pub fn holds_if_unequal(self) -> bool {
        self.less
    }

    /// Whether its result depends only on whether one of the values is NaN.
    pub fn is_nan_test(self) -> bool {
        self.is_symmetric() && self.less == self.equal
    }

    pub fn holds(self, order: Ordering) -> bool {
        match order {
            Ordering::Less => self.less,
            Ordering::Equal => self.equal,
            Ordering::Greater => self.greater,
        }
    }
}

/// What a comparison compares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Compared {
    Integers { signed: bool },
    Pointers,
    Floats,
}

/// How a load or a store touches memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transfer {
    pub bytes: u64,
    /// The width of a number, or of a lane of a vector. It is zero for any other type.
    pub lane_bits: u64,
    /// What the address is promised to be a multiple of.
    pub align: u64,
    /// Whether the type contains a pointer.
    pub pointer: bool,
    /// Whether it contains a pointer, or an integer that is wide enough to hold one.
    pub wide: bool,
    /// The width in bytes of the first float in the type.
    pub float: Option<u64>,
    pub volatile: bool,
    pub atomic: bool,
    /// Set if the address is plainly that of a member of a struct.
    pub member: Option<MemberId>,
}

impl Transfer {
    /// Whether it is neither volatile nor atomic, so that only the program's own stores change what it finds.
    pub fn is_plain(self) -> bool {
        !self.volatile && !self.atomic
    }
}

/// What an instruction does. A list in brackets gives its operands.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    /// Makes a local variable. If it has a count of elements, that is its operand, and `bytes` is `None`.
    Alloca {
        bytes: Option<u64>,
    },
    /// `[address]`
    Load(Transfer),
    /// `[value, address]`
    Store(Transfer),
    /// `[base, indices…]`. `record` names the struct that is being indexed. The address lies `offset` bytes from the
    /// base, plus each index times its scale.
    Address {
        steps: Vec<Step>,
        record: Option<String>,
        offset: u64,
        scales: Vec<u64>,
    },
    /// Each operand is the value on coming from the block at the same index.
    Phi(Vec<BlockId>),
    /// The operand itself, such as a pointer under another type.
    Copy,
    /// Parts of the operands, unchanged: moves into and out of structs and vectors.
    Rearrange,
    /// Some constant that is computed from the addresses among the operands.
    FromAddresses,
    /// `[condition, a, b]`
    Select,
    /// Arithmetic on floats. A scalar has one lane, and `bits` is the width of a lane.
    Float {
        operation: FloatOperation,
        bits: u64,
        lanes: u64,
    },
    /// Arithmetic on integers, with `bits` and `lanes` as for `Float`.
    Integer {
        operation: IntegerOperation,
        bits: u64,
        lanes: u64,
    },
    /// `from` and `to` are the bits of a lane before and after. They are zero for a pointer.
    Convert {
        conversion: Conversion,
        from: u64,
        to: u64,
    },
    Compare(Predicate, Compared),
    /// `[callee, arguments…]`
    Call,
    /// `[]`, or `[condition]` with the true target first.
    Branch,
    /// `[value, cases…]`, with the default target first.
    Switch,
    Return,
    Unreachable,
    /// Something that the analyses cannot follow, described in words for the user.
    Opaque(String),
}

impl Kind {
    /// The conversion that it makes, if it is one.
    pub fn conversion(&self) -> Option<Conversion> {
        match self {
            Kind::Convert { conversion, .. } => Some(*conversion),
            _ => None,
        }
    }

    /// The operation, if it is arithmetic on integers.
    pub fn integer_operation(&self) -> Option<IntegerOperation> {
        match self {
            Kind::Integer { operation, .. } => Some(*operation),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub result: Option<Register>,
    pub kind: Kind,
    pub operands: Vec<Operand>,
    /// The number of its debug location in the unit. `Program::location` looks it up.
    pub place: Option<u32>,
}

impl Instruction {
    /// Its result, as other instructions name it.
    pub fn value(&self) -> Option<Operand> {
        self.result.map(Operand::Register)
    }

    /// Whether it computes the address of a member of a struct of this name.
    pub fn takes_member_of(&self, name: &str) -> bool {
        matches!(&self.kind, Kind::Address { record: Some(record), .. } if record == name)
    }

    /// The function that it calls, if it is a call that names one.
    pub fn callee(&self) -> Option<FunctionId> {
        match (&self.kind, self.operands.first()) {
            (Kind::Call, Some(Operand::Function(id))) => Some(*id),
            _ => None,
        }
    }
}
