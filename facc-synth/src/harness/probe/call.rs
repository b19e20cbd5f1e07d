//! A call that the server is asked to make, and what it saw, as plain data.

use super::trace::Run;
use crate::ir::{FunctionId, GlobalId};
use crate::spec::{Root, Wave};
use facc_core::reason::Failure;

/// Something in a library that can be called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Entry {
    Function(FunctionId),
    /// What callers of this function reach in the product.
    Adapter(FunctionId),
    /// Returns the address of this global.
    Global(GlobalId),
    /// Returns the address of this function.
    Code(FunctionId),
    /// This call of the target's description, in a library that has no functions.
    Engine(usize),
    /// Runs the user's example as far as an `ExampleCall`, and returns the address of that call's arguments.
    Example,
    /// For a call that only peeks, or only makes spaces. Its pokes are not undone.
    Nothing,
}

impl Entry {
    /// What gives the address of a global or a function.
    pub fn address(root: Root) -> Option<Entry> {
        match root {
            Root::Global(global) | Root::Entry { global, .. } => Some(Entry::Global(global)),
            Root::Code(function) => Some(Entry::Code(function)),
            Root::Port(_) => None,
        }
    }

    /// The number by which a library's `facc_probe_dispatch` knows it.
    pub fn code(self) -> u64 {
        let code = match self {
            Entry::Nothing => 0,
            Entry::Example => i32::MAX as usize,
            Entry::Function(id) | Entry::Engine(id) => 4 * id + 1,
            Entry::Adapter(id) => 4 * id + 2,
            Entry::Global(id) => 4 * id + 3,
            Entry::Code(id) => 4 * id + 4,
        };
        code as u64
    }
}

/// Calls are numbered from the start of their sequence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Base {
    /// Of the call that is being made.
    Buffer(usize),
    /// By call and number.
    Space(usize, usize),
    Result(usize),
}

/// From the base, the pointer at each offset of `path` is followed in turn. It is null if one cannot be read.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Address {
    pub base: Base,
    pub path: Vec<i64>,
    pub offset: i64,
}

impl Address {
    pub fn of(base: Base) -> Address {
        Address {
            base,
            path: Vec::new(),
            offset: 0,
        }
    }

    pub fn plus(&self, offset: i64) -> Address {
        Address {
            offset: self.offset + offset,
            ..self.clone()
        }
    }

    /// The word that is stored here.
    pub fn follow(&self) -> Address {
        Address {
            base: self.base,
            path: [&self.path[..], &[self.offset]].concat(),
            offset: 0,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    /// Also a null pointer.
    Integer(i64),
    Float(f64),
    At(Address),
}

/// Memory that is set for the length of one call.
#[derive(Clone, Debug)]
pub(crate) enum Poke {
    /// The low bytes of the value. The call must leave them so.
    Word {
        to: Address,
        value: Value,
        bytes: usize,
    },
    /// One of the call's buffers lies here, and is read back from here.
    Buffer { to: Address, index: usize },
}

/// A look at memory, after the call.
#[derive(Clone, Debug)]
pub(crate) enum Peek {
    /// As many of these as can be read.
    Bytes(Address, usize),
    /// The block from `malloc` that starts here.
    Block(Address),
    /// `facc_fingerprint`, as eight bytes.
    Fingerprint(Address, usize),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Peeked {
    pub address: u64,
    /// The start of the block that holds the address, or zero.
    pub block: u64,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug)]
pub(crate) struct Buffer {
    pub bytes: Vec<u8>,
    /// How far it starts after a multiple of 64.
    pub shift: usize,
    /// Whether its margins are NaN, which gives away a read. Otherwise they are ordinary numbers,
    /// since NaN stays NaN whatever is done to it.
    pub poison: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub entry: Entry,
    pub arguments: Vec<Value>,
    pub buffers: Vec<Buffer>,
    /// The sizes of blocks of zeros that last to the end of the sequence.
    pub spaces: Vec<usize>,
    /// The spaces that start with a table, each with the points that it is for.
    pub waves: Vec<(usize, Wave, usize)>,
    pub pokes: Vec<Poke>,
    pub peeks: Vec<Peek>,
    /// How many basic blocks it may run.
    pub budget: u64,
    /// Whether to take a digest of the library's state afterwards.
    pub digest: bool,
    /// Whether guards stand aside, so that a patched function is its original.
    pub held: bool,
    /// Asks a traced library what the call touched. These bytes count as read.
    pub traced: Option<Vec<(Address, usize)>>,
}

impl Call {
    pub fn new(entry: Entry, arguments: Vec<Value>, budget: u64) -> Call {
        Call {
            entry,
            arguments,
            buffers: Vec::new(),
            spaces: Vec::new(),
            waves: Vec::new(),
            pokes: Vec::new(),
            peeks: Vec::new(),
            budget,
            digest: false,
            held: true,
            traced: None,
        }
    }

    /// A call with no arguments, which does next to nothing.
    pub fn bare(entry: Entry) -> Call {
        Call::new(entry, Vec::new(), 1000)
    }
}

/// A call that returned.
#[derive(Clone, Debug, Default)]
pub(crate) struct Observation {
    pub result: i64,
    /// As they were passed.
    pub arguments: Vec<i64>,
    pub sets_errno: bool,
    pub prints: bool,
    pub overruns: bool,
    /// Whether it changed a word that was poked.
    pub repoints: bool,
    pub steps: u64,
    /// How many transforms adapters ran on the back end, and how many of those on an engine.
    pub runs: u64,
    pub engine_runs: u64,
    pub digest: u64,
    pub trace: Vec<Run>,
    pub peeks: Vec<Peeked>,
    pub buffers: Vec<Vec<u8>>,
}

/// The calls of a sequence that returned, and what stopped the next one.
#[derive(Debug, Default)]
pub(crate) struct Reply {
    pub observations: Vec<Observation>,
    pub failure: Option<Failure>,
}
