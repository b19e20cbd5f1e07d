//! A record of what one entry point may do to memory that outlives the call, in the order of its code.
//!
//! `Effects` says only whether a plan or a global is read or written. To show that such state is private, later stages
//! must know which bytes, with what, and whether a store comes first.

use crate::ir::{BlockId, GlobalId, MemberId};
use std::collections::{BTreeMap, BTreeSet};

/// Where a pointer was loaded from. It tells a plan's tables from its scratch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Via {
    /// It was loaded from this member of a struct.
    Member(MemberId),
    /// It was loaded from somewhere else, or copied as bytes.
    Unknown,
    /// It was loaded as an integer, and is most likely only that.
    Integer,
    /// It was loaded from one of the caller's planes, and so points to a row of samples.
    Plane,
}

/// Memory that outlives a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Area {
    /// What an input points to.
    Input(usize),
    /// What pointers in that memory lead to.
    Behind(usize, Via),
    Global(GlobalId),
    /// What pointers in a global lead to.
    Held(GlobalId, Via),
}

impl Area {
    /// The input through which it is reached, if there is one.
    pub fn input(self) -> Option<usize> {
        match self {
            Area::Input(index) | Area::Behind(index, _) => Some(index),
            Area::Global(_) | Area::Held(..) => None,
        }
    }

    /// The global through which it is reached, if there is one.
    pub fn global(self) -> Option<GlobalId> {
        match self {
            Area::Global(id) | Area::Held(id, _) => Some(id),
            Area::Input(_) | Area::Behind(..) => None,
        }
    }

    /// Whether the two may be the same memory. Two different pointer members are assumed to lead to different arrays.
    pub fn overlaps(self, other: Area) -> bool {
        match (self, other) {
            (Area::Behind(root, via), Area::Behind(other_root, other_via))
            | (Area::Held(root, via), Area::Held(other_root, other_via)) => {
                match (via, other_via) {
                    (Via::Member(_), Via::Member(_)) => self == other,
                    _ => root == other_root,
                }
            }
            _ => self == other,
        }
    }
}

/// The bytes of an area from `start` up to `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cell {
    pub area: Area,
    pub start: u64,
    pub end: u64,
}

impl Cell {
    pub fn overlaps(self, other: Cell) -> bool {
        self.area.overlaps(other.area) && self.start < other.end && other.start < self.end
    }
}

/// The addresses of the call that led to a function and of an instruction in it. They are the same in every analysis of
/// one program.
pub(crate) type SiteId = (usize, usize);

/// What a load fetches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Loaded {
    /// Floats, fixed-point samples, or bytes of no known type.
    Numbers,
    /// An integer that is a member of a struct.
    IntegerMember,
    Integer,
    Pointer,
}

/// What a store leaves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stored {
    Samples,
    Constant,
    /// What the same global held, plus or minus a constant.
    Count,
    /// A pointer to what an input points to.
    InputAddress,
    Pointer,
    Other,
}

#[derive(Clone, Debug)]
pub(crate) enum Event {
    Load(SiteId, Cell, Loaded),
    Store(SiteId, Cell, Stored),
    /// A call, with the frames that it may enter.
    Call(Vec<usize>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LoggedBlock {
    pub events: Vec<Event>,
    /// The blocks that may come just before it.
    pub predecessors: Vec<BlockId>,
    /// Whether it can be reached and ends in a return.
    pub returns: bool,
}

/// An instruction that works on a number from a global.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub site: SiteId,
    /// The `origin` of each such global.
    pub origins: u64,
    /// Whether it is a comparison, an index or a result.
    pub steers: bool,
    /// The largest constant that the number is compared or computed with. A shift counts as a division.
    pub constant: u64,
    /// Whether it tests for equality, and something rare has gone into one side.
    pub is_rare_match: bool,
}

/// The experiments on a cache call the function at sizes on both sides of any constant up to this.
pub(crate) const LARGEST_TRIED: u64 = 64;

/// The highest bits of a set of origins say what else a value depends on, as `solve::influence` describes.
pub(super) const ARGUMENT: u64 = 1 << 63;
pub(super) const CACHE: u64 = 1 << 62;
pub(super) const RARE: u64 = 1 << 61;
pub(super) const SETTING: u64 = 1 << 60;
pub(super) const INFLUENCES: u64 = ARGUMENT | CACHE | RARE | SETTING;

/// A global's bit in a set of origins. Two may share one, which only makes them both suspect.
pub(crate) fn origin(global: GlobalId) -> u64 {
    1 << (global % 60)
}

/// The outcomes of a comparison or a switch, by number.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outcomes {
    pub met: BTreeSet<usize>,
    /// How many there are.
    pub possible: usize,
}

/// What the settings of a call decide, as `solve::settings` describes them. A place is a frame and one of its blocks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Steering {
    /// The loads and the stores whose address or length depends on a setting.
    pub loads: BTreeSet<SiteId>,
    pub stores: BTreeSet<SiteId>,
    /// The places that end in a branch on a setting.
    pub branches: BTreeSet<(usize, BlockId)>,
    /// The places with a call of a function that a setting has chosen.
    pub chosen_calls: BTreeSet<(usize, BlockId)>,
    /// The places that store an integer or a pointer.
    pub variable_stores: BTreeSet<(usize, BlockId)>,
    /// The tests whose outcome is certain.
    pub tests: BTreeMap<SiteId, Outcomes>,
    /// The constants above `LARGEST_TRIED` that arguments are compared or computed with.
    pub large_constants: BTreeSet<u64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Log {
    /// The blocks of each function, once for each place that calls it. The entry point comes first.
    pub frames: Vec<Vec<LoggedBlock>>,
    pub uses: Vec<Use>,
    /// The stores that successful calls need not run, so that experiments say nothing of them.
    pub untried: BTreeSet<SiteId>,
    /// The stores that may leave in a cache a value that no experiment has left there.
    pub rare: BTreeSet<SiteId>,
    /// The stores that set one element of a global's array, and so do not fill it.
    pub partial: BTreeSet<SiteId>,
    /// Each area whose address escapes, with the area that it is left in, or with `None` if it is returned.
    pub escapes: Vec<(Area, Option<Area>)>,
    /// Empty unless `Assumptions::settings` is set.
    pub steering: Steering,
}

impl Log {
    /// Whether all that is stored in the watched areas is samples, or constants in an array that gets samples too.
    pub fn stores_only_scratch(&self, is_watched: impl Fn(Area) -> bool) -> bool {
        for (_, cell, stored) in self.stores() {
            if !is_watched(cell.area) {
                continue;
            }
            match (stored, cell.area) {
                (Stored::Samples, _) => {}
                (Stored::Constant, Area::Behind(_, Via::Member(_)))
                    if self.stores_samples_in(cell.area) => {}
                _ => return false,
            }
        }
        true
    }

    fn stores_samples_in(&self, area: Area) -> bool {
        self.stores()
            .any(|(_, cell, stored)| cell.area == area && stored == Stored::Samples)
    }

    /// Gives each area in the log another name, so that the logs of different entry points can be compared.
    pub fn rename(&mut self, name: impl Fn(Area) -> Area) {
        for block in self.frames.iter_mut().flatten() {
            for event in &mut block.events {
                if let Event::Load(_, cell, _) | Event::Store(_, cell, _) = event {
                    cell.area = name(cell.area);
                }
            }
        }
        for (area, holder) in &mut self.escapes {
            *area = name(*area);
            *holder = holder.map(&name);
        }
    }

    pub(super) fn events(&self) -> impl Iterator<Item = &Event> {
        self.frames.iter().flatten().flat_map(|block| &block.events)
    }

    pub fn loads(&self) -> impl Iterator<Item = (SiteId, Cell, Loaded)> {
        self.events().filter_map(|event| match event {
            Event::Load(site, cell, loaded) => Some((*site, *cell, *loaded)),
            _ => None,
        })
    }

    pub fn stores(&self) -> impl Iterator<Item = (SiteId, Cell, Stored)> {
        self.events().filter_map(|event| match event {
            Event::Store(site, cell, stored) => Some((*site, *cell, *stored)),
            _ => None,
        })
    }
}
