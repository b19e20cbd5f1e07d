//! Whether the calls that go to the original could miss what an adapter has not written, or write what it ignores.
//!
//! Experiments show that the verified calls do not depend on the state. Here each function is analysed once as it is
//! verified, and once with any arguments at all. Whatever only the second does with the state was never tried.

use crate::analysis;
use crate::analysis::{Area, Cell, Exposure, Log, SiteId, Stored, Use};
use std::collections::BTreeSet;

/// One of the transforms that share the state.
pub(crate) struct Sharer<'a> {
    /// With any arguments, and in each verified mode.
    pub any: Log,
    pub verified: &'a [Log],
    /// The state, with this function's own numbers for its inputs. The cells are in the same order for all.
    pub cells: &'a [Cell],
}

/// What the verified modes of one function do between them.
#[derive(Default)]
struct Tried {
    exposure: Exposure,
    stores: BTreeSet<(SiteId, Cell)>,
    uses: BTreeSet<(SiteId, usize)>,
}

/// The calls of the experiments leave sizes on both sides of any smaller constant.
const LARGEST_THRESHOLD: u64 = 64;

/// Each use of a number from one of the cells, with the index of that cell.
fn uses(log: &Log, cells: &[Cell]) -> Vec<(Use, usize)> {
    let mut found = Vec::new();
    for (index, cell) in cells.iter().enumerate() {
        let Area::Global(global) = cell.area else {
            continue;
        };
        found.extend(
            log.uses
                .iter()
                .filter(|it| it.origins & analysis::origin(global) != 0)
                .map(|it| (*it, index)),
        );
    }
    found
}

fn tried(sharer: &Sharer) -> Tried {
    let mut all = Tried::default();
    for log in sharer.verified {
        let exposure = analysis::exposure(log, sharer.cells);
        all.exposure.loads.extend(exposure.loads);
        all.exposure.first.extend(exposure.first);
        all.stores
            .extend(log.stores().map(|(site, cell, _)| (site, cell)));
        all.uses.extend(
            uses(log, sharer.cells)
                .into_iter()
                .map(|(used, index)| (used.site, index)),
        );
    }
    all
}

/// `is_unguarded` tells the cells whose contents the guard does not compare. The error goes on from "it depends on
/// earlier calls".
pub(crate) fn check(sharers: &[Sharer], is_unguarded: &[bool]) -> Result<(), &'static str> {
    if is_unguarded.len() > analysis::MOST_CELLS {
        return Err("it keeps more state than FACC follows");
    }
    let tried: Vec<Tried> = sharers.iter().map(tried).collect();
    let holds = |index: usize, wanted: Stored| {
        let stores = |sharer: &Sharer| {
            sharer
                .any
                .stores()
                .any(|(_, cell, it)| it == wanted && cell.overlaps(sharer.cells[index]))
        };
        sharers.iter().any(stores)
    };
    // A cache is read before it is written, and the experiments have shown that this changes no result.
    let caches: BTreeSet<usize> = tried
        .iter()
        .flat_map(|it| &it.exposure.loads)
        .map(|(_, index)| *index)
        .collect();

    for (sharer, tried) in sharers.iter().zip(&tried) {
        let exposure = analysis::exposure(&sharer.any, sharer.cells);
        for &(site, index) in &exposure.loads {
            if holds(index, Stored::InputAddress) {
                return Err("it remembers where its arrays lay");
            }
            let is_new = !tried.exposure.loads.contains(&(site, index));
            let skips_key = exposure.first.contains(&site) && !tried.exposure.first.contains(&site);
            let is_table = caches.contains(&index) && !holds(index, Stored::Samples);
            if is_new && !is_table || skips_key && is_table {
                return Err("with other arguments it may read what the call before has left");
            }
        }

        for (used, index) in uses(&sharer.any, sharer.cells)
            .into_iter()
            .filter(|(_, index)| caches.contains(index))
        {
            if !tried.uses.contains(&(used.site, index)) {
                return Err(
                    "with other arguments it may go by a number that the call before has left",
                );
            }
            if used.steers && holds(index, Stored::Count) {
                return Err("it goes by a count of them");
            }
            if used.constant > LARGEST_THRESHOLD && holds(index, Stored::Other) {
                return Err("it may go by whether a number that the call before has left is large");
            }
        }

        for (site, cell, _) in sharer
            .any
            .stores()
            .filter(|(site, cell, _)| !tried.stores.contains(&(*site, *cell)))
        {
            let is_ignored =
                |index: &usize| is_unguarded[*index] && sharer.cells[*index].overlaps(cell);
            let is_same_store = tried
                .stores
                .iter()
                .any(|(known, other)| *known == site && other.overlaps(cell));
            if !is_same_store && caches.iter().any(is_ignored) {
                return Err("with other arguments it may change what later calls read");
            }
        }

        let is_state = |area: Area| sharer.cells.iter().any(|cell| cell.area.overlaps(area));
        let leaves =
            |(area, place): &(Area, Option<Area>)| is_state(*area) && !place.is_some_and(is_state);
        if sharer.any.escapes.iter().any(leaves) {
            return Err("it may hand out a pointer to what it keeps");
        }
    }
    Ok(())
}
