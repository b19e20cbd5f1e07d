//! What can keep a region in its host, and the words in which the user is told.

use super::graph::{Graph, Position};
use facc_core::reason::Location;

/// Why a region or its scratch must be left as it is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Objection {
    /// A clause that the place can follow.
    pub what: &'static str,
    pub at: Option<Location>,
}

pub(super) const UNMARKED: Objection = Objection {
    what: "FACC cannot find its statements in the compiled function",
    at: None,
};

/// An objection before it is put into words, with the instruction of the host that it is about.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fault {
    /// A mark is missing, or is there twice.
    Unmarked,
    /// Control may take a path that the graph does not show, or may jump into the region.
    Unfollowed(Position),
    /// The region and its copy differ.
    Differs(Position),
    /// The region sets a variable that is not among its results.
    Sets(Position),
    /// The host reads the region's scratch.
    Read(Position),
    /// The address of the scratch goes out of sight.
    Escapes(Position),
    /// A later pass through the region may read scratch that the tested passes did not.
    Carried(Position),
    /// The printing in the region cannot wait until after the transform.
    Printing(Position),
}

impl Fault {
    /// The fault to report if this one came from comparing a loop's printing with its repetition.
    pub fn of_printing(self) -> Fault {
        match self {
            Fault::Differs(at) => Fault::Printing(at),
            other => other,
        }
    }

    pub fn objection(self, graph: &Graph) -> Objection {
        let (what, at) = match self {
            Fault::Unmarked => return UNMARKED,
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
        Objection {
            what,
            at: graph.location(at),
        }
    }
}
