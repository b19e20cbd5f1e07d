//! Where the loops and variables of a unit's functions are written, as clang's debug information tells.

use super::BlockId;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    /// An index into `SourceMap::files`.
    pub file: usize,
    pub line: u32,
    /// In bytes, from 1.
    pub column: u32,
}

/// A statement, from its first token to the start of its last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Extent {
    pub first: Position,
    pub last: Position,
}

impl Extent {
    pub fn contains(self, position: Position) -> bool {
        self.first <= position && position <= self.last
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Class {
    /// A number, an enum or a pointer.
    Scalar,
    /// Its name stands for what it points to.
    Reference,
    /// `this`
    This,
    Array,
    Record,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Variable {
    pub name: String,
    pub class: Class,
    pub declared: Position,
    /// Its place among the function's parameters, from 0.
    pub parameter: Option<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct FunctionSource {
    /// Its own name, with no scope or arguments of a template.
    pub name: String,
    pub declared: Position,
    /// The variable of each `alloca`, by their order in the function.
    pub of_allocas: BTreeMap<usize, Variable>,
    /// The variable of each parameter that is passed in memory, by its register.
    pub of_parameters: BTreeMap<usize, Variable>,
    /// The statement of the loop that each block goes back to the head of.
    pub loops: BTreeMap<BlockId, Extent>,
    /// Expressions of C++ that hold only in this instance of its template. `None` if they cannot be written.
    pub instance: Option<Vec<String>>,
}

#[derive(Debug, Default)]
pub(crate) struct SourceMap {
    pub files: Vec<PathBuf>,
    /// By symbol. A function that was not asked for has only its loops.
    pub functions: BTreeMap<String, FunctionSource>,
    /// The position of each `Instruction::place`.
    pub places: HashMap<u32, Position>,
}
