//! Finds the functions that look like a whole transform, so that the report can show why those were kept.
//!
//! This decides only what is tried, shown and timed, never what is replaced. A function is *alike* if most of the arithmetic
//! that it leads to is butterflies and rotations, which `traits` defines. It is a *part* if it is only one pass of
//! such a function, and *whole* otherwise.

#[cfg(test)]
mod tests;
mod traits;

use super::Uses;
use crate::ir::{FunctionId, Program, library};
use std::collections::{BTreeMap, BTreeSet};
use traits::{Call, Traits};

/// Code without a loop is a whole transform only with this many butterflies.
const MANY_BUTTERFLIES: usize = 24;
/// How many calls may lie between a loop and its arithmetic.
const HELPER_DEPTH: usize = 4;
/// A transform has at least this many times as many sums in its butterflies and rotations as elsewhere.
const LEAST_RATIO: usize = 2;

type Set = BTreeSet<FunctionId>;

#[derive(Default)]
pub(crate) struct Likeness {
    /// The functions that look like a whole transform, the most alike first.
    pub wholes: Vec<FunctionId>,
    /// Those of them that lead to another, or to a known transform.
    pub wrappers: Set,
    /// The functions that are only a part of a transform, or of one that looks like it.
    pub parts: Set,
}

/// The traits of every function of the user's, each with those of its helpers: what it calls that has no loop.
struct Code<'p> {
    program: &'p Program,
    traits: BTreeMap<FunctionId, Traits>,
}

/// Judges the functions in `subjects`. The `transforms` are known to be some. `integers` tells the functions in which
/// integers may be samples.
pub(crate) fn find(uses: &Uses, subjects: &Set, transforms: &Set, integers: &Set) -> Likeness {
    let code = Code::read(uses, subjects | transforms, integers);

    let mut strengths = BTreeMap::new();
    for &id in subjects.difference(transforms) {
        if let Some(strength) = code.strength(id, transforms) {
            strengths.insert(id, strength);
        }
    }

    let mut likeness = Likeness::default();
    for &outer in transforms.iter().chain(strengths.keys()) {
        let is_known = transforms.contains(&outer);
        for inner in code.below(outer, &Set::new()) {
            let stands_alone = !is_known && code.can_be_named(inner) && code.has_stages(inner);
            let is_above = code.below(inner, &Set::new()).contains(&outer) && inner <= outer;
            if !transforms.contains(&inner) && !stands_alone && !is_above {
                likeness.parts.insert(inner);
            }
        }
    }

    for &id in strengths.keys() {
        // Without stages, a function that is called or put in a table is most likely one pass.
        let is_alone =
            !uses.is_mentioned(id) && code.can_be_named(id) && code.traits[&id].loops > 1;
        if !likeness.parts.contains(&id) && (code.has_stages(id) || is_alone) {
            likeness.wholes.push(id);
        }
    }
    for &id in &likeness.wholes {
        let is_other = |it: &FunctionId| {
            *it != id && (likeness.wholes.contains(it) || transforms.contains(it))
        };
        if code.below(id, &Set::new()).iter().any(is_other) {
            likeness.wrappers.insert(id);
        }
    }

    likeness
        .wholes
        .sort_by(|a, b| strengths[b].total_cmp(&strengths[a]));
    for &id in subjects.difference(transforms) {
        if !strengths.contains_key(&id) && code.lacks_only_arithmetic(id) {
            likeness.wholes.push(id);
        }
    }
    likeness
}

/// Whether one function of floats looks like a whole transform.
pub(crate) fn is_whole(uses: &Uses, id: FunctionId) -> bool {
    let code = Code::read(uses, Set::from([id]), &Set::new());
    code.strength(id, &Set::new()).is_some() && code.has_stages(id)
}

/// Whether a function of floats has the stages of a transform among its own statements, whatever else it does.
pub(crate) fn has_own_stages(uses: &Uses, id: FunctionId) -> bool {
    Code::read(uses, Set::from([id]), &Set::new()).runs_stages(id)
}

/// Whether a function of floats, or one that it calls, has any mark of a transform. A filter has none, however many
/// products it adds.
pub(crate) fn has_any_mark(uses: &Uses, id: FunctionId) -> bool {
    let mut seen = Set::from([id]);
    let mut pending = vec![id];
    while let Some(next) = pending.pop() {
        let Some(body) = &uses.program.functions[next].body else {
            continue;
        };
        let traits = traits::of(uses.program, body, false);
        if traits.butterflies + traits.rotations > 0 || traits.has_sines || traits.wraps_around {
            return true;
        }
        let callees = traits.calls.iter().map(|call| call.callee);
        pending.extend(callees.filter(|callee| seen.insert(*callee)));
    }
    false
}

impl<'p> Code<'p> {
    fn read(uses: &Uses<'p>, roots: Set, integers: &Set) -> Code<'p> {
        let program = uses.program;
        let mut own: BTreeMap<FunctionId, Traits> = BTreeMap::new();
        let mut pending: Vec<(FunctionId, bool)> = Vec::new();
        for id in roots {
            pending.push((id, integers.contains(&id)));
        }
        // What a function of integers calls is read as one too.
        pending.sort_by_key(|(_, has_integers)| *has_integers);
        while let Some((id, has_integers)) = pending.pop() {
            if let Some(body) = &program.functions[id].body
                && !own.contains_key(&id)
            {
                let mut traits = traits::of(program, body, has_integers);
                for arguments in BTreeSet::from_iter(traits.pointer_calls.clone()) {
                    traits.calls.extend(stored_passes(uses, arguments));
                }
                pending.extend(traits.calls.iter().map(|it| (it.callee, has_integers)));
                own.insert(id, traits);
            }
        }

        let mut traits = BTreeMap::new();
        for &id in own.keys() {
            traits.insert(id, with_helpers(&own, id));
        }
        Code { program, traits }
    }

    /// The function and all of the user's that it calls, not counting those in `stop` nor what lies behind them.
    fn below(&self, id: FunctionId, stop: &Set) -> Set {
        let mut found = Set::from([id]);
        let mut pending = vec![id];
        while let Some(next) = pending.pop() {
            for call in &self.traits[&next].calls {
                let is_own = !library::is_standard(&self.program.functions[call.callee].name);
                if is_own && !stop.contains(&call.callee) && found.insert(call.callee) {
                    pending.push(call.callee);
                }
            }
        }
        found
    }

    /// Whether code in another file could call it.
    fn can_be_named(&self, id: FunctionId) -> bool {
        let function = &self.program.functions[id];
        function.public || function.is_shared
    }

    /// The share of its sums that are like a transform's, if it is alike. The known `transforms` that it calls earn
    /// it nothing, or every caller of an FFT would be shown.
    fn strength(&self, id: FunctionId, transforms: &Set) -> Option<f64> {
        let mut alike_sums = 0;
        let mut other_sums = 0;
        let mut has_butterflies = false;
        let mut has_roots = false;
        for inner in self.below(id, transforms) {
            let traits = &self.traits[&inner];
            let sums = traits.additions + traits.subtractions;
            let is_alike = traits.butterflies > 0 || traits.rotations > 0 || is_direct(traits);

            // A function that measures a spectrum is no transform, but one that clips its own butterflies looks like one.
            if traits.bends_samples && (!is_alike || self.calls_stages(inner)) {
                return None;
            }
            has_butterflies |= traits.butterflies > 0 || is_direct(traits);
            has_roots |= traits.rotations > 0 || traits.has_sines;
            has_roots |= traits.butterflies > 0 && traits.table_products > 0;
            if is_alike {
                alike_sums += sums;
            } else if traits.loops > 0 && !traits.has_sines {
                other_sums += sums;
            }
        }

        // The samples of an MDCT are only rotated on their way to an FFT.
        let rotates_for_transform =
            self.traits[&id].rotations > 1 && !self.below(id, &Set::new()).is_disjoint(transforms);
        let is_alike = has_butterflies && has_roots || rotates_for_transform;
        if !is_alike || alike_sums < LEAST_RATIO * other_sums {
            return None;
        }
        Some(alike_sums as f64 / (alike_sums + other_sums + 1) as f64)
    }

    /// Whether it has the loops and sines of a transform, and leaves its arithmetic to functions that the sources lack.
    fn lacks_only_arithmetic(&self, id: FunctionId) -> bool {
        let functions = &self.program.functions;
        let mut missing: Set = functions[id]
            .instructions()
            .filter_map(|it| it.callee())
            .collect();
        missing.retain(|it| {
            functions[*it].body.is_none() && !library::is_harmless(&functions[*it].name)
        });

        let traits = &self.traits[&id];
        let has_no_sums = traits.additions + traits.subtractions == 0;
        traits.loops >= 3 && traits.has_sines && has_no_sums && missing.len() >= 3
    }

    /// Whether it goes through all the stages of a transform, itself or in what it calls.
    fn has_stages(&self, id: FunctionId) -> bool {
        let below = self.below(id, &Set::new());
        below.iter().any(|inner| self.runs_stages(*inner))
    }

    fn calls_stages(&self, id: FunctionId) -> bool {
        let mut below = self.below(id, &Set::new());
        below.remove(&id);
        below.iter().any(|inner| self.runs_stages(*inner))
    }

    fn runs_stages(&self, id: FunctionId) -> bool {
        let traits = &self.traits[&id];
        if is_direct(traits) || traits.loops == 0 && traits.butterflies >= MANY_BUTTERFLIES {
            return true;
        }

        let mut passes = Set::new();
        let mut repeats = traits.doubles && traits.loops > 1;
        let mut repeats_pass = false;
        let mut has_butterflies = traits.butterflies > 0;
        for call in &traits.calls {
            let callee = &self.traits[&call.callee];
            repeats |= call.callee == id;
            has_butterflies |= callee.butterflies > 0;
            if callee.loops > 0
                && callee.butterflies > 0
                && callee.rotations + callee.table_products > 0
            {
                passes.insert(call.callee);
                repeats_pass |= call.is_in_loop;
            }
        }
        passes.len() > 1 || repeats_pass || repeats && has_butterflies
    }
}

/// A call of each function with butterflies that a call through a pointer, with so many arguments, may lead to.
fn stored_passes(uses: &Uses, arguments: usize) -> Vec<Call> {
    let mut calls = Vec::new();
    for callee in uses.possible_handlers(arguments) {
        let mut bodies = uses.program.functions[callee].body.iter();
        if bodies.any(|body| traits::of(uses.program, body, false).butterflies > 0) {
            calls.push(Call {
                callee,
                is_in_loop: true,
            });
        }
    }
    calls
}

/// Whether it looks like a DFT by its definition: nested loops that multiply samples by sines and cosines.
fn is_direct(traits: &Traits) -> bool {
    let multiplies = traits.sine_products > 1
        || (traits.has_sines || traits.wraps_around) && traits.rotations > 0;
    traits.loops > 1 && multiplies && traits.butterflies == 0
}

/// A function's traits, with those of what it calls that has no loop, such as a complex product.
fn with_helpers(own: &BTreeMap<FunctionId, Traits>, id: FunctionId) -> Traits {
    let mut total = own[&id].clone();
    let mut has_adder = false;
    let mut has_subtracter = false;

    let mut seen = Set::from([id]);
    let mut frontier = vec![id];
    for _ in 0..HELPER_DEPTH {
        for caller in std::mem::take(&mut frontier) {
            for call in &own[&caller].calls {
                let helper = &own[&call.callee];
                if helper.loops > 0 || !seen.insert(call.callee) {
                    continue;
                }
                frontier.push(call.callee);

                total.butterflies += helper.butterflies;
                total.rotations += helper.rotations;
                total.additions += helper.additions;
                total.subtractions += helper.subtractions;
                total.table_products += helper.products;
                total.has_sines |= helper.has_sines;
                if helper.products == 0 {
                    has_adder |= helper.additions > 0 && helper.subtractions == 0;
                    has_subtracter |= helper.subtractions > 0 && helper.additions == 0;
                }
            }
        }
    }

    // The arguments of calls are not followed, so a sum and a difference are taken to be of the same numbers.
    if has_adder && has_subtracter {
        total.butterflies += 1;
    }
    total
}
