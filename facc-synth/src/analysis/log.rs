//! A record of what one entry point may do to memory that outlives the call, in the order of its code.

use crate::ir::{BlockId, GlobalId, MemberId};

/// Where a pointer was loaded from. It tells a plan's tables from its scratch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Via {
    Member(MemberId),
    Unknown,
    /// It was loaded as an integer, and is most likely only that.
    Integer,
}

/// Memory that outlives a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Area {
    /// What an input points to, and what can be reached from there.
    Input(usize),
    Behind(usize, Via),
    /// A global, and what can be reached from there.
    Global(GlobalId),
    Held(GlobalId, Via),
}

impl Area {
    pub fn input(self) -> Option<usize> {
        if let Area::Input(index) | Area::Behind(index, _) = self {
            Some(index)
        } else {
            None
        }
    }

    pub fn global(self) -> Option<GlobalId> {
        if let Area::Global(id) | Area::Held(id, _) = self {
            Some(id)
        } else {
            None
        }
    }

    /// Whether the two may be the same memory.
    pub fn overlaps(self, other: Area) -> bool {
        match (self, other) {
            (Area::Behind(a, one), Area::Behind(b, two))
            | (Area::Held(a, one), Area::Held(b, two)) => {
                a == b && (one == two || !matches!((one, two), (Via::Member(_), Via::Member(_))))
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

/// An instruction, with the call that led to its function. It is the same in every analysis of a program.
pub(crate) type SiteId = (usize, usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Loaded {
    /// Floats, fixed-point samples, or bytes of no known type.
    Numbers,
    /// An integer that is a member of a struct.
    IntegerMember,
    Integer,
    Pointer,
}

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
    /// The largest constant that the number is compared with, or that takes a part of it away. A shift counts as a division.
    pub constant: u64,
}

/// A global's bit in a set of origins. Two may share one, which only makes them both suspect.
pub(crate) fn origin(global: GlobalId) -> u64 {
    1 << (global % 64)
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Log {
    /// For each function, once for each place that calls it, its blocks. The entry point comes first.
    pub frames: Vec<Vec<LoggedBlock>>,
    pub uses: Vec<Use>,
    /// Each area whose address is left in another, or with `None`, is returned.
    pub escapes: Vec<(Area, Option<Area>)>,
}

impl Log {
    /// Whether all that is stored in these areas is samples, or constants in an array that samples are stored in too.
    pub fn stores_only_scratch(&self, is_watched: impl Fn(Area) -> bool) -> bool {
        let gets_samples = |area: Area| {
            self.stores()
                .any(|(_, cell, stored)| cell.area == area && stored == Stored::Samples)
        };
        self.stores()
            .filter(|(_, cell, _)| is_watched(cell.area))
            .all(|(_, cell, stored)| match (stored, cell.area) {
                (Stored::Samples, _) => true,
                (Stored::Constant, Area::Behind(_, Via::Member(_))) => gets_samples(cell.area),
                _ => false,
            })
    }

    /// Gives each area that is loaded or stored another name.
    pub fn rename(&mut self, name: impl Fn(Area) -> Area) {
        for event in self
            .frames
            .iter_mut()
            .flatten()
            .flat_map(|block| &mut block.events)
        {
            if let Event::Load(_, cell, _) | Event::Store(_, cell, _) = event {
                cell.area = name(cell.area);
            }
        }
        for (area, place) in &mut self.escapes {
            (*area, *place) = (name(*area), place.map(&name));
        }
    }

    fn events(&self) -> impl Iterator<Item = &Event> {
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
