//! Whether the calls that go to the original could miss what an adapter has not written, or write what it ignores.
//!
//! Experiments show that the verified calls do not depend on the state. Here each function is analysed once as it is
//! verified, and once with any arguments at all. Whatever only the second does with the state was never tried.
//!
//! The state is a list of cells. A load is *exposed* if it may find what an earlier call has left. A *cache* is a cell
//! with an exposed load in a verified call, such as the last size or the table for that.

use crate::analysis::{self, Area, Cell, Exposure, LARGEST_TRIED, Log, SiteId, Stored, Use};
use std::collections::BTreeSet;

/// One of the transforms that share the state.
pub(crate) struct Sharer<'a> {
    /// What it may do with any arguments.
    pub any: Log,
    /// What it does in each verified mode.
    pub verified: &'a [Log],
    /// The state, with this function's own numbers for its inputs. The cells are in the same order for all sharers.
    pub cells: &'a [Cell],
}

/// What the verified modes of one function do between them.
#[derive(Default)]
struct Tried {
    exposure: Exposure,
    stores: BTreeSet<(SiteId, Cell)>,
    /// The instructions that work on a number from a cell, with the index of that cell.
    uses: BTreeSet<(SiteId, usize)>,
}

impl Tried {
    fn of(sharer: &Sharer) -> Tried {
        let mut all = Tried::default();
        for log in sharer.verified {
            let exposure = analysis::exposure(log, sharer.cells);
            all.exposure.loads.extend(exposure.loads);
            all.exposure.first.extend(exposure.first);
            for (site, cell, _) in log.stores() {
                if !log.untried.contains(&site) {
                    all.stores.insert((site, cell));
                }
            }
            for (used, index) in uses(log, sharer.cells) {
                all.uses.insert((used.site, index));
            }
        }
        all
    }
}

/// Each use of a number from one of the cells that globals hold, with the index of that cell.
fn uses(log: &Log, cells: &[Cell]) -> Vec<(Use, usize)> {
    let mut found = Vec::new();
    for (index, cell) in cells.iter().enumerate() {
        let Some(global) = cell.area.global() else {
            continue;
        };
        for used in &log.uses {
            if used.origins & analysis::origin(global) != 0 {
                found.push((*used, index));
            }
        }
    }
    found
}

/// Checks that no call can notice whether the calls before it were replaced.
///
/// `is_unguarded` tells the cells whose contents the guard does not compare. The error continues the sentence "it
/// depends on earlier calls".
pub(crate) fn check(sharers: &[Sharer], is_unguarded: &[bool]) -> Result<(), &'static str> {
    if is_unguarded.len() > analysis::MOST_CELLS {
        return Err("it keeps more state than FACC follows");
    }

    let tried: Vec<Tried> = sharers.iter().map(Tried::of).collect();
    let mut state = State {
        sharers,
        is_unguarded,
        caches: BTreeSet::new(),
    };
    for (_, index) in tried.iter().flat_map(|tried| &tried.exposure.loads) {
        state.caches.insert(*index);
    }

    for (sharer, tried) in sharers.iter().zip(&tried) {
        state.check_loads(sharer, tried)?;
        state.check_uses(sharer, tried)?;
        state.check_stores(sharer, tried)?;
        check_escapes(sharer)?;
    }
    Ok(())
}

struct State<'a> {
    sharers: &'a [Sharer<'a>],
    is_unguarded: &'a [bool],
    /// The cells that verified calls read before writing. The experiments have shown that this changes no result.
    caches: BTreeSet<usize>,
}

impl State<'_> {
    /// Whether any call of any sharer may store this kind of value in a cell.
    fn may_hold(&self, index: usize, wanted: Stored) -> bool {
        for sharer in self.sharers {
            for (_, cell, stored) in sharer.any.stores() {
                if stored == wanted && cell.overlaps(sharer.cells[index]) {
                    return true;
                }
            }
        }
        false
    }

    /// After a replaced call, an exposed load finds what an older call has left.
    fn check_loads(&self, sharer: &Sharer, tried: &Tried) -> Result<(), &'static str> {
        let exposure = analysis::exposure(&sharer.any, sharer.cells);
        for &(site, index) in &exposure.loads {
            // The experiments cannot try every way in which the arrays of two calls may lie.
            if self.may_hold(index, Stored::InputAddress) {
                return Err("it remembers where its arrays lay");
            }

            // A cached table is valid for whichever size its key names, so any code may read it after checking the
            // key. Any other cell may be read only where the experiments have read it.
            let is_table = self.caches.contains(&index) && !self.may_hold(index, Stored::Samples);
            let is_untried = if is_table {
                exposure.first.contains(&site) && !tried.exposure.first.contains(&site)
            } else {
                !tried.exposure.loads.contains(&(site, index))
            };
            if is_untried {
                return Err("with other arguments it may read what the call before has left");
            }
        }
        Ok(())
    }

    /// A number in a cache may only be used in ways that the experiments have covered.
    fn check_uses(&self, sharer: &Sharer, tried: &Tried) -> Result<(), &'static str> {
        for (used, index) in uses(&sharer.any, sharer.cells) {
            if !self.caches.contains(&index) {
                continue;
            }

            if !tried.uses.contains(&(used.site, index)) {
                return Err(
                    "with other arguments it may go by a number that the call before has left",
                );
            }
            // A counter may reach its threshold only after more calls than any experiment makes.
            if used.steers && self.may_hold(index, Stored::Count) {
                return Err("it goes by a count of them");
            }
            if used.constant > LARGEST_TRIED && self.may_hold(index, Stored::Other) {
                return Err("it may go by whether a number that the call before has left is large");
            }
            if used.is_rare_match {
                return Err("it may go by whether the call before had one particular size");
            }
        }
        Ok(())
    }

    /// An untried store to a cache could change the original's later results. An adapter would not notice that, unless
    /// its guard compares the cache.
    fn check_stores(&self, sharer: &Sharer, tried: &Tried) -> Result<(), &'static str> {
        for (site, cell, _) in sharer.any.stores() {
            let mut known = tried.stores.iter();
            let is_tried = tried.stores.contains(&(site, cell))
                || known.any(|(at, other)| *at == site && other.overlaps(cell));
            if is_tried && !sharer.any.rare.contains(&site) {
                continue;
            }

            for &index in &self.caches {
                if self.is_unguarded[index] && sharer.cells[index].overlaps(cell) {
                    return Err("with other arguments it may change what later calls read");
                }
            }
        }
        Ok(())
    }
}

/// With a pointer into the state, a caller could read what an adapter has not written. The state may point to itself.
fn check_escapes(sharer: &Sharer) -> Result<(), &'static str> {
    for &(area, place) in &sharer.any.escapes {
        let stays_inside = place.is_some_and(|place| is_state(sharer, place));
        if is_state(sharer, area) && !stays_inside {
            return Err("it may hand out a pointer to what it keeps");
        }
    }
    Ok(())
}

fn is_state(sharer: &Sharer, area: Area) -> bool {
    sharer.cells.iter().any(|cell| cell.area.overlaps(area))
}
