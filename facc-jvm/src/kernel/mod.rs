//! The kernel form: what a function computes for one record, as plain typed data.
//!
//! It knows nothing of bytecode or of C. A front end writes it, [`optimise`] tidies it, and a back end reads it.
//!
//! - Each [`Variable`] is assigned in one place, which comes before all its uses.
//! - Control flow is nested, as in WebAssembly: a [`Statement::Jump`] leaves a [`Block`] that encloses it.
//! - A value leaves a [`Loop`] only as a result of such a block.
//! - Arithmetic is Java's: integers wrap, shift counts are masked, and conversions to integers saturate.
//! - Nothing throws. A failed [`Statement::Check`] *gives up* the record, and the host then runs the original on it.

mod constants;
mod dead;
pub mod flow;
mod layout;
mod select;
mod simplify;
mod types;
pub mod walk;

pub use constants::fold;
pub use layout::{ArraySlot, Content, Layout};
pub use types::{Constant, Element, Input, Memory, Operand, Side, Type, Variable};

use std::fmt;
use std::rc::Rc;

/// A pure function from a record, and data that all records share, to a result.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// Its results are the cells of the result's row.
    pub main: Routine,
    /// What [`Statement::Call`] calls. A kernel of `map` or `reduce` has none.
    pub routines: Vec<Routine>,
    /// The arrays that a record's row refers to.
    pub record: Layout,
    /// The arrays that the result's row refers to.
    pub result: Layout,
    /// Where each variable comes from, by its number.
    pub places: Vec<Place>,
}

/// A line of the user's source.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// The file's name, without its folder.
    pub file: Rc<str>,
    /// Zero if it is not known.
    pub line: u32,
}

/// Statements with their parameters and results.
#[derive(Clone, Debug, Default)]
pub struct Routine {
    /// Set by the caller.
    pub parameters: Vec<Variable>,
    /// Runs to its end, unless it gives up.
    pub body: Vec<Statement>,
    /// Read at the end of the body.
    pub results: Vec<Operand>,
}

/// Names a [`Block`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub u32);

/// One step of a kernel.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Statement {
    /// Computes a value.
    Let { target: Variable, value: Expression },
    /// Writes `array[index]`, which is in bounds.
    Store {
        array: Operand,
        index: Operand,
        value: Operand,
    },
    /// Gives up the record unless the condition holds. `array` is set if it tests an index into an array of that element.
    Check {
        condition: Operand,
        array: Option<Element>,
    },
    /// See [`Block`].
    Block(Block),
    /// See [`Loop`].
    Loop(Loop),
    /// If `when` holds, goes to the end of the block `label`, whose results become `values`.
    Jump {
        when: Operand,
        label: Label,
        values: Vec<Operand>,
    },
    /// Runs one of [`Kernel::routines`]. If that gives up, so does the caller.
    Call {
        routine: usize,
        arguments: Vec<Operand>,
        results: Vec<Variable>,
    },
    /// Does nothing. The original allocates an object here, which counts when the two are compared for speed.
    SavedAllocation,
}

/// Statements that are left only by a jump, or by giving up.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// What jumps call it.
    pub label: Label,
    /// Never runs to its end.
    pub body: Vec<Statement>,
    /// Set by the jump that leaves it.
    pub results: Vec<Variable>,
}

/// Repeats its body until a jump leaves it.
#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    /// The values that pass from one round to the next.
    pub carried: Vec<Carried>,
    /// One round.
    pub body: Vec<Statement>,
    /// Whether each round allocates arrays, of which none is used after that round.
    pub frees_arrays: bool,
}

/// A variable of a loop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Carried {
    /// Holds the value during a round.
    pub variable: Variable,
    /// Its value in the first round.
    pub first: Operand,
    /// Its value in the next round, as of the end of the body.
    pub next: Operand,
}

/// How a value is computed. Its type is that of the variable which gets it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    /// The operand itself.
    Copy(Operand),
    /// An operation on one number.
    Unary(Unary, Operand),
    /// An operation on two numbers of one type.
    Binary(Binary, Operand, Operand),
    /// A comparison of two values of one type. With a NaN, only `NotEqual` holds.
    Compare(Comparison, Operand, Operand),
    /// The second operand if the first holds, and otherwise the third.
    Select(Operand, Operand, Operand),
    /// The same number in another type.
    Convert(Operand),
    /// The same bits in another type. A `Long` may hold any other type, and a narrower one in its low half.
    Bits(Operand),
    /// An element of an array, by an index that is in bounds.
    Load(Operand, Operand),
    /// The part of an array that starts at an index.
    Offset(Operand, Operand),
    /// A new array of so many zeros, in the record's own memory. It gives up if there is no room.
    Allocate(Operand),
    /// Any number that is at least the operand. It lets records of different lengths share a layout.
    AtLeast(Operand),
    /// A function of one or two doubles that only the host can compute to the last bit, by its index in [`HOST_FUNCTIONS`].
    Host(usize, Operand, Operand),
}

/// An operation on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names are those of java.lang.Math")]
pub enum Unary {
    Negate,
    /// Of a condition.
    Not,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Rint,
    BitCount,
    LeadingZeros,
    TrailingZeros,
}

/// An operation on two values. An integer's divisor is not zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names are Java's")]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Min,
    Max,
}

/// A relation between two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// Less, of integers that are taken as unsigned.
    Below,
}

/// A method of `java.lang.Math` or `StrictMath` whose last bit depends on the JVM.
#[derive(Clone, Copy, Debug)]
pub struct HostFunction {
    /// Its name, in Java and in C.
    pub name: &'static str,
    /// One or two.
    pub arguments: usize,
    /// Whether it is the one of `StrictMath`.
    pub is_strict: bool,
}

const HOST_NAMES: [&str; 18] = [
    "pow", "atan2", "hypot", "exp", "expm1", "log", "log10", "log1p", "sin", "cos", "tan", "asin",
    "acos", "atan", "sinh", "cosh", "tanh", "cbrt",
];

/// All functions that [`Expression::Host`] can name.
pub const HOST_FUNCTIONS: [HostFunction; 2 * HOST_NAMES.len()] = {
    let mut all = [HostFunction {
        name: "",
        arguments: 0,
        is_strict: false,
    }; 2 * HOST_NAMES.len()];
    let mut index = 0;
    while index < all.len() {
        all[index] = HostFunction {
            name: HOST_NAMES[index / 2],
            arguments: if index / 2 < 3 { 2 } else { 1 },
            is_strict: index % 2 == 1,
        };
        index += 1;
    }
    all
};

impl Kernel {
    /// A variable that is not used yet.
    pub fn new_variable(&mut self, ty: Type, place: Place) -> Variable {
        let number = self.places.len() as u32;
        self.places.push(place);
        Variable { number, ty }
    }

    /// The main routine, and then the others.
    pub fn all_routines(&self) -> impl Iterator<Item = &Routine> {
        [&self.main].into_iter().chain(&self.routines)
    }

    /// The same, to be changed.
    pub fn all_routines_mut(&mut self) -> impl Iterator<Item = &mut Routine> {
        [&mut self.main].into_iter().chain(&mut self.routines)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            0 => write!(f, "{}", self.file),
            line => write!(f, "{}:{line}", self.file),
        }
    }
}

/// Folds constants, shares repeated values, and removes what is not used.
pub fn tidy(kernel: &mut Kernel) {
    for _ in 0..2 {
        simplify::run(kernel);
        dead::remove(kernel);
    }
}

/// Tidies a kernel, turns its short branches into selections, and finds the loops that can free their arrays.
pub fn optimise(kernel: &mut Kernel) {
    tidy(kernel);
    for _ in 0..2 {
        select::run(kernel);
        tidy(kernel);
    }
    flow::mark_freeing_loops(&mut kernel.main.body);
}
