//! What can keep a region in its host, in words.

use super::graph::{Graph, Position};
use facc_core::reason::Location;

/// Why a region or its scratch must be left as it is. The words can be followed by the place.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Objection {
    pub what: &'static str,
    pub at: Option<Location>,
}

/// The same, with the instruction of the host that it is about.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fault {
    Unmarked,
    Unfollowed(Position),
    Differs(Position),
    Sets(Position),
    Read(Position),
    Escapes(Position),
    Carried(Position),
    Printing(Position),
}

impl Fault {
    pub fn of_printing(self) -> Fault {
        if let Fault::Differs(at) = self {
            Fault::Printing(at)
        } else {
            self
        }
    }

    pub fn objection(self, graph: &Graph) -> Objection {
        let (what, at) = match self {
            Fault::Unmarked => return unmarked(),
            Fault::Unfollowed(at) => ("FACC cannot follow a jump in its function", at),
            Fault::Differs(at) => (
                "its copy, which FACC tests, could not be shown to compute the same",
                at,
            ),
            Fault::Sets(at) => (
                "it sets a variable that an adapter would not, and that is read",
                at,
            ),
            Fault::Read(at) => ("what it leaves in memory may be read", at),
            Fault::Escapes(at) => (
                "the address of its scratch goes where FACC does not follow",
                at,
            ),
            Fault::Carried(at) => (
                "a later pass, which may read its scratch, may go another way",
                at,
            ),
            Fault::Printing(at) => (
                "its printing could not be shown to be the same after the transform",
                at,
            ),
        };
        // A phi has no line of its own.
        let mut later = graph.body.blocks[at.block].instructions[at.index..].iter();
        Objection {
            what,
            at: later.find_map(|instruction| graph.program.location(graph.id, instruction)),
        }
    }
}

pub(super) fn unmarked() -> Objection {
    Objection {
        what: "FACC cannot find its statements in the compiled function",
        at: None,
    }
}
