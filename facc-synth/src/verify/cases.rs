//! The calls that an adapter is verified on.

use super::{BUDGET, Case, Route};
use crate::harness::experiment::{Placement, TestCase};
use crate::harness::probe::{Entry, Probe};
use crate::infer;
use crate::ir::FunctionId;
use crate::operator::Shape;
use crate::spec::{Role, Spec, gain};
use facc_core::reason::{Failure, Reason};

/// Calls with more cells than this are tried only on noise.
const MOST_CELLS_FOR_VARIANTS: usize = 1024;
/// The original's failures are repeated only up to this size.
const MOST_FAILING_POINTS: usize = 4096;
/// Sizes that inference does not try, so that the first-call check can be tried on one.
const HELD_OUT: [usize; 2] = [144, 192];

pub(super) struct Cases<'p> {
    id: FunctionId,
    spec: &'p Spec,
    /// The shape for the cases that are not about the size.
    usual: Shape,
}

impl<'p> Cases<'p> {
    pub fn new(id: FunctionId, spec: &'p Spec) -> Cases<'p> {
        let mut usual = spec.interface.plain(spec.domain.sizes[0]);
        for &points in &spec.domain.sizes {
            let shape = spec.interface.plain(points);
            if shape.cells() >= 64 {
                usual = shape;
                break;
            }
        }
        Cases { id, spec, usual }
    }

    fn noise(&self, mode: usize, shape: Shape, seed: usize) -> TestCase<'p> {
        let entry = Entry::Function(self.id);
        let mode = &self.spec.modes[mode];
        TestCase::new(
            entry,
            &self.spec.interface,
            mode,
            shape,
            seed as u64,
            BUDGET,
        )
    }

    /// Noise that inference has not seen.
    fn fresh_noise(&self, mode: usize, shape: Shape, seed: usize) -> TestCase<'p> {
        self.noise(mode, shape, 300 + seed)
    }

    /// One sequence of calls that the adapter must take, with a few among them that it must not.
    pub fn admitted(&self, probe: &mut Probe) -> Result<Vec<Case<'p>>, Reason> {
        let mut test_cases = self.each_shape();
        test_cases.extend(self.each_state());
        test_cases.extend(self.edges(probe)?);

        let mut cases = self.warmed(test_cases);
        self.insert_spoilt(&mut cases);
        Ok(cases)
    }

    /// Each shape in each mode. Small shapes also get an impulse and a call in place, in one mode.
    pub(super) fn each_shape(&self) -> Vec<TestCase<'p>> {
        let Spec {
            interface,
            domain,
            modes,
            ..
        } = self.spec;
        let mut shapes = Vec::new();
        for &points in &domain.sizes {
            shapes.push(interface.plain(points));
        }
        shapes.extend(&domain.shapes);

        let mut test_cases = Vec::new();
        for shape in shapes {
            let is_small = shape.cells() <= MOST_CELLS_FOR_VARIANTS;
            for mode in 0..modes.len() {
                test_cases.push(self.fresh_noise(mode, shape, mode));
                if !is_small || mode != shape.points % modes.len() {
                    continue;
                }

                test_cases.push(self.fresh_noise(mode, shape, 0).impulse());
                if domain.aliased {
                    let mut in_place = self.fresh_noise(mode, shape, 20);
                    in_place.placement = Placement::Aliased;
                    test_cases.push(in_place);
                }
            }
        }
        test_cases
    }

    /// Tables that were made for another size, and handles other than the first.
    fn each_state(&self) -> Vec<TestCase<'p>> {
        let mut test_cases = Vec::new();
        let Some(states) = self.spec.states() else {
            return test_cases;
        };

        for state in &states.all {
            if state.shape.prepared.is_some() {
                test_cases.push(self.fresh_noise(state.mode, state.shape, 27));
            }
        }
        for decoys in 1..states.handles.len() {
            let mut shape = self.usual;
            shape.decoys = decoys;
            test_cases.push(self.fresh_noise(0, shape, 28));
        }
        test_cases
    }

    /// The least alignment, and the loudest and faintest input, that the guard admits.
    fn edges(&self, probe: &mut Probe) -> Result<Vec<TestCase<'p>>, Reason> {
        let domain = &self.spec.domain;
        let mut barely_aligned = self.fresh_noise(0, self.usual, 21);
        barely_aligned.placement = Placement::Apart(domain.alignment % 64);
        let mut test_cases = vec![barely_aligned];

        for mode in 0..self.spec.modes.len() {
            test_cases.extend(infer::loudest(
                probe,
                self.fresh_noise(mode, self.usual, 0),
            )?);
        }
        test_cases.extend(self.with_gains(&[gain::FAINTEST, gain::STRONGEST]));
        if self.spec.interface.input_scalar().is_float() {
            for power in [domain.range - 1, 1 - domain.range] {
                test_cases.push(self.fresh_noise(0, self.usual, 22).louder(2f64.powi(power)));
            }
        }
        Ok(test_cases)
    }

    /// A call with each of these gains, in each mode that takes one.
    fn with_gains(&self, gains: &[f64]) -> Vec<TestCase<'p>> {
        let mut test_cases = Vec::new();
        for (index, mode) in self.spec.modes.iter().enumerate() {
            if mode.recipe.gain().is_some() {
                for &value in gains {
                    test_cases.push(self.fresh_noise(index, self.usual, 30).with_gain(value));
                }
            }
        }
        test_cases
    }

    /// The original may have to run once to fill a table, so each new shape is then called twice.
    pub(super) fn warmed(&self, test_cases: Vec<TestCase<'p>>) -> Vec<Case<'p>> {
        let needs_warming = self.spec.states().is_some() && self.spec.writes_tables;
        let mut cases: Vec<Case> = Vec::new();
        for test_case in test_cases {
            let is_warm = match cases.last() {
                Some((last, _)) => {
                    std::ptr::eq(last.mode, test_case.mode) && last.shape == test_case.shape
                }
                None => false,
            };
            if needs_warming && !is_warm {
                cases.push((test_case.clone(), Route::Either));
            }
            cases.push((test_case, Route::BackEnd));
        }
        cases
    }

    /// Adds calls with one sample out of range. They go in the middle, to show that later calls are not
    /// harmed, unless they could leave a table in a state that the guard would then refuse.
    pub(super) fn insert_spoilt(&self, cases: &mut Vec<Case<'p>>) {
        if !self.spec.interface.input_scalar().is_float() {
            return;
        }

        let too_loud = 2f64.powi(self.spec.domain.range + 1);
        for sample in [f64::NAN, f64::INFINITY, too_loud] {
            let mut spoilt = self.fresh_noise(0, self.usual, 23);
            let at = (self.usual.points | 1).min(spoilt.input.len() - 1);
            spoilt.input[at] = sample;

            let place = match self.spec.states() {
                Some(_) => cases.len(),
                None => cases.len() / 2,
            };
            cases.insert(place, (spoilt, Route::Original));
        }
    }

    /// Calls outside the domain. A null array is tried only if no other spec of the function might take it.
    pub fn refused(&self, is_only_spec: bool) -> Vec<Case<'p>> {
        let interface = &self.spec.interface;
        let mut cases = Vec::new();
        for (points, mode) in self.failing_sizes() {
            cases.push((
                self.noise(mode, interface.plain(points), 24),
                Route::Original,
            ));
        }

        for placement in self.refused_placements(is_only_spec) {
            let mut misplaced = self.noise(0, self.usual, 25);
            misplaced.placement = placement;
            cases.push((misplaced, Route::Original));
        }

        // With flags that no mode has, the functions that the original calls may still use the back end.
        if self.spec.callees.is_empty() {
            for test_case in self.with_gains(&gain::REFUSED) {
                cases.push((test_case, Route::Original));
            }
        }

        if interface.is_fixed_point() {
            let mut clipped = self.noise(0, self.usual, 29);
            for number in &mut clipped.input {
                *number = number.signum() * interface.input_scalar().full_scale();
            }
            cases.push((clipped, Route::Original));
        }

        if let Some(points) = self.held_out_size() {
            cases.push((self.noise(0, interface.plain(points), 26), Route::Either));
        }
        cases
    }

    /// A few sizes, each with its mode, at which the original fails in a way that can be compared: the
    /// smallest three, and the first power of two beyond the domain.
    fn failing_sizes(&self) -> Vec<(usize, usize)> {
        let domain = &self.spec.domain;
        if domain.is_certain {
            return Vec::new();
        }

        let mut failing = Vec::new();
        for (&points, &(mode, failure)) in domain.failures.range(..=MOST_FAILING_POINTS) {
            if matches!(
                failure,
                Failure::Wrong
                    | Failure::Returns
                    | Failure::Prints
                    | Failure::Exits
                    | Failure::Jumps
            ) {
                failing.push((points, mode));
            }
        }

        let largest = domain.sizes.last().copied().unwrap_or(0);
        let mut all = failing.iter().copied();
        let beyond = all.find(|(points, _)| *points > largest && points.is_power_of_two());
        failing.truncate(3);
        failing.extend(beyond);
        failing
    }

    fn refused_placements(&self, is_only_spec: bool) -> Vec<Placement> {
        let interface = &self.spec.interface;
        let mut placements = Vec::new();
        if !self.spec.domain.aliased && !interface.aliases().is_empty() {
            placements.push(Placement::Aliased);
        }

        for (array, _) in interface.passed() {
            let is_pointer = !matches!(interface.port(array).role, Role::Inline(_));
            if is_pointer && is_only_spec {
                placements.push(Placement::Missing(array));
            }
        }
        placements
    }

    fn held_out_size(&self) -> Option<usize> {
        let domain = &self.spec.domain;
        let family = domain.family.as_ref()?;
        if domain
            .failures
            .values()
            .any(|(_, failure)| *failure == Failure::Hangs)
        {
            return None;
        }

        for points in HELD_OUT {
            let was_tried = domain.sizes.contains(&points) || domain.failures.contains_key(&points);
            if !was_tried && family.has(points) && !self.spec.interface.is_huge(points) {
                return Some(points);
            }
        }
        None
    }
}
