//! How a guard knows that the plans and tables of a call are ones that were verified.

use super::pattern::Pattern;
use super::recipe::Encoding;
use crate::ir::{FunctionId, GlobalId, Slot, Type};
use crate::operator::Shape;

/// A value that the guard starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Root {
    /// A pointer or a handle that is passed, or the address of a struct that is.
    Port(usize),
    Global(GlobalId),
    /// The address of a global, plus `stride` bytes for each count of the handle in `port`.
    Entry {
        global: GlobalId,
        port: usize,
        stride: usize,
    },
    Code(FunctionId),
}

/// A way to memory that a guard can take. From the root, the pointer at each offset of `path` is followed
/// in turn: `&plan->table[4]` is the path `[offsetof(plan, table)]`, and then the offset of entry 4.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    pub root: Root,
    pub path: Vec<i64>,
    pub offset: i64,
}

impl Place {
    pub fn of(root: Root) -> Place {
        Place {
            root,
            path: Vec::new(),
            offset: 0,
        }
    }

    pub fn plus(&self, offset: i64) -> Place {
        Place {
            offset: self.offset + offset,
            ..self.clone()
        }
    }

    /// Where the pointer that lies here points.
    pub fn follow(&self) -> Place {
        Place {
            root: self.root,
            path: [&self.path[..], &[self.offset]].concat(),
            offset: 0,
        }
    }
}

/// A number or a pointer in a plan.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Member {
    pub place: Place,
    /// The name of the struct that it lies in.
    pub record: String,
    pub slot: Slot,
}

impl Member {
    /// A pointer counts as 0 or 1, and a float as the bits of a double.
    pub fn read(&self, memory: &[u8]) -> Option<i64> {
        let value = self.slot.kind.decode(memory)?;
        match self.slot.kind {
            Type::Pointer(_) => Some(i64::from(value != 0)),
            _ => Some(value),
        }
    }
}

/// What is known of a plan's members when the guard lets a call pass.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    /// For each mode, the members that are the same at every size.
    pub constants: Vec<Vec<(Member, i64)>>,
    /// The members that hold the size.
    pub lengths: Vec<(Member, Encoding)>,
}

/// For a plan that only its constructors write: the few members that say what it is for.
#[derive(Clone, Debug)]
pub(crate) struct Seal {
    pub length: Option<(Member, Encoding)>,
    /// For each mode, the values that its plans have.
    pub keys: Vec<Vec<(Member, i64)>>,
}

/// `facc_test` of the runtime.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Test {
    /// Bytes that must have this fingerprint.
    Bytes(u64),
    /// A pointer that later spans start from.
    Follow,
    /// A pointer to this place.
    Near(Place),
    /// A count that is at least this far above the handle in this port.
    AtLeast(usize, u64),
    /// Bytes that the call writes before it reads them, so that they can be anything.
    Scratch,
    /// The same, but it always writes these, and so does the adapter. They are read when the fingerprints are.
    Store(Vec<u8>),
}

impl Test {
    /// Where the value that it compares with comes from, if that is not a constant.
    pub fn root(&self) -> Option<Root> {
        match self {
            Test::Near(place) => Some(place.root),
            Test::AtLeast(port, _) => Some(Root::Port(*port)),
            Test::Bytes(_) | Test::Follow | Test::Scratch | Test::Store(_) => None,
        }
    }
}

/// A stretch of a plan or table, and how the guard checks it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Span {
    pub place: Place,
    pub bytes: usize,
    pub test: Test,
    /// Set for a table of which the call reads only entries that lie this far apart. It is a power of two.
    pub step: Option<usize>,
}

impl Span {
    /// `FACC_ENTRY_BYTES` of the runtime: how much is compared at each step.
    pub const ENTRY_BYTES: usize = 16;
}

/// All that one call reads and writes of its plans and tables, in the order in which it is safe to look.
#[derive(Clone, Debug)]
pub(crate) struct State {
    pub mode: usize,
    pub shape: Shape,
    pub spans: Vec<Span>,
    /// The first pointer into each block, and how far from there the block ends.
    pub block_ends: Vec<(Place, i64)>,
}

/// For plans and tables that others can write: each state that was verified.
#[derive(Clone, Debug)]
pub(crate) struct States {
    pub all: Vec<State>,
    /// An integer that tells the size at a glance, if the call itself does not.
    pub selector: Option<(Place, Encoding)>,
    /// The value that the handle had, with each number of decoys.
    pub handles: Vec<i64>,
    /// What to compare at other sizes, and in tables that are not these.
    pub patterns: Vec<Pattern>,
}

#[derive(Clone, Debug)]
pub(crate) enum Guard {
    /// The function has no plans or tables.
    Nothing,
    Sealed(Seal),
    Compared(States),
}
