//! Tests one shape after another in every mode, and keeps the results.

use crate::harness::experiment::{Placement, TestCase};
use crate::infer::inference::worst_error;
use crate::infer::{Hypothesis, Inference, Tested, recogniser};
use crate::operator::Shape;
use crate::spec::{Domain, Interface, Role, gain};
use facc_core::config::MAX_POINTS;
use facc_core::reason::{Failure, Reason};
use std::collections::BTreeMap;

/// The alignment of the probe's buffers, unless a test case asks for less.
pub(super) const FULL_ALIGNMENT: usize = 64;

/// A result with a larger error than this is reported as wrong, and not as inexact.
const MOST_INEXACT: f64 = 0.03;

/// The fewest steps that a mode takes, or the first mode that fails.
type ShapeResult = Result<u64, (usize, Failure)>;

pub(super) struct Sweep<'s, 'a, 'l> {
    pub inference: &'s mut Inference<'a, 'l>,
    pub hypothesis: &'s mut Hypothesis,
    /// It has the sizes that failed, and whether aliasing has worked so far.
    pub domain: Domain,
    /// The sizes that are right, with the steps that each took.
    pub steps: BTreeMap<usize, u64>,
}

impl<'s, 'a, 'l> Sweep<'s, 'a, 'l> {
    pub fn new(
        inference: &'s mut Inference<'a, 'l>,
        hypothesis: &'s mut Hypothesis,
        domain: Domain,
    ) -> Self {
        Sweep {
            inference,
            hypothesis,
            domain,
            steps: BTreeMap::new(),
        }
    }

    /// Tests the plain call at a size, unless that was done, and tells whether it is right.
    pub fn test_size(&mut self, points: usize) -> Result<bool, Reason> {
        if self.steps.contains_key(&points) {
            return Ok(true);
        }
        let shape = self.hypothesis.interface.plain(points);
        if self.domain.failures.contains_key(&points) || !self.can_ask_for(&shape) {
            return Ok(false);
        }

        match self.test_shape(shape)? {
            Ok(steps) => {
                self.steps.insert(points, steps);
                Ok(true)
            }
            Err(failure) => {
                self.domain.failures.insert(points, failure);
                Ok(false)
            }
        }
    }

    /// Whether every mode can be called with this shape.
    pub fn can_ask_for(&self, shape: &Shape) -> bool {
        let Hypothesis {
            interface, modes, ..
        } = &*self.hypothesis;
        if shape.points < recogniser::properties(&modes[0].operator, interface).fewest_points {
            return false;
        }
        for mode in modes {
            if !mode.recipe.can_say(shape)
                || !recogniser::is_defined_at(&mode.operator, interface, shape)
            {
                return false;
            }
        }
        if interface.is_huge(shape.points)
            && !self
                .inference
                .asked
                .contains(&interface.length(shape.points))
        {
            return false;
        }
        inline_arrays_have_room(interface, shape) && shape.cells() <= MAX_POINTS
    }

    /// Tests a shape in every mode, and also in place as long as that has never failed.
    pub fn test_shape(&mut self, shape: Shape) -> Result<ShapeResult, Reason> {
        let mut fewest = u64::MAX;
        for mode in 0..self.hypothesis.modes.len() {
            if let Err(failure) =
                self.inference
                    .learn_tables(self.hypothesis, mode, shape.points)?
            {
                return Ok(Err((mode, failure)));
            }
            match self.test_mode(mode, shape, Placement::Apart(0))? {
                Ok(steps) => fewest = fewest.min(steps),
                Err(failure) => return Ok(Err((mode, failure))),
            }
            if self.domain.aliased {
                self.domain.aliased = self.test_mode(mode, shape, Placement::Aliased)?.is_ok();
            }
        }
        Ok(Ok(fewest))
    }

    /// Gives the steps of a call that builds no table.
    fn test_mode(&mut self, mode: usize, shape: Shape, placement: Placement) -> Tested<u64> {
        let hypothesis = &*self.hypothesis;
        let mut noise = self
            .inference
            .test_case(hypothesis, &hypothesis.modes[mode], shape, 100);
        noise.placement = placement;
        let test_cases = signals(self.inference, noise, self.domain.range)?;
        let measurements = match self.inference.measure(&test_cases)? {
            Ok(measurements) => measurements,
            Err(failure) => return Ok(Err(failure)),
        };

        let error = worst_error(&measurements);
        if error <= self.domain.tolerance.at(shape.points) {
            let steps = measurements.iter().map(|it| it.outcome.observation.steps);
            Ok(Ok(steps.min().unwrap_or(0)))
        } else if error <= MOST_INEXACT {
            Ok(Err(Failure::Inexact))
        } else {
            Ok(Err(Failure::Wrong))
        }
    }

    /// The least alignment at which all modes are right. Code with vector loads may crash on arrays that are
    /// aligned only as their type asks, or take another path.
    pub fn least_alignment(&mut self) -> Result<usize, Reason> {
        let shape = self.hypothesis.shape();
        let mut alignment = self.declared_alignment();
        for mode in 0..self.hypothesis.modes.len() {
            while alignment < FULL_ALIGNMENT
                && self
                    .test_mode(mode, shape, Placement::Apart(alignment))?
                    .is_err()
            {
                alignment *= 2;
            }
        }
        Ok(alignment)
    }

    /// The most that an array's type asks for, or that the code looks at in an array's address.
    fn declared_alignment(&self) -> usize {
        let interface = &self.hypothesis.interface;
        let mut alignment = 1;
        for (index, array) in interface.passed() {
            alignment = alignment.max(array.scalar.bytes());
            if let Some(pointee) = interface.port(index).slot.kind.pointee()
                && !interface.is_pointed(index)
            {
                let in_code = self.inference.candidate.effects.inputs[array.port].alignment;
                alignment = alignment.max(pointee.align).max(in_code as usize);
            }
        }
        alignment
    }
}

/// The calls that one mode must pass at one shape, starting with `noise`.
fn signals<'h>(
    inference: &mut Inference,
    noise: TestCase<'h>,
    range: i32,
) -> Result<Vec<TestCase<'h>>, Reason> {
    let candidate = inference.candidate;
    let mut test_cases = vec![noise.clone()];
    if candidate.effects.maybe_nonlinear && noise.interface.input_scalar().is_float() {
        for power in [range - 1, -range] {
            test_cases.push(noise.clone().louder(2f64.powi(power)));
        }
    } else if candidate.writes_context() {
        // The first call may fill a table, and the second use it.
        test_cases.push(noise.clone());
    }

    // A term that lacks the gain, or has it twice, shows at one end of the range.
    if noise.mode.recipe.gain().is_some() {
        for value in [gain::FAINTEST, gain::STRONGEST] {
            test_cases.push(noise.clone().with_gain(value));
        }
    }

    if noise.placement != Placement::Aliased {
        test_cases.extend(recogniser::loudest(inference.probe, noise.clone())?);
        test_cases.push(noise.impulse());
    }
    Ok(test_cases)
}

/// An array that is a member of a struct has a fixed length.
fn inline_arrays_have_room(interface: &Interface, shape: &Shape) -> bool {
    for (index, array) in interface.passed() {
        let port = interface.port(index);
        if matches!(port.role, Role::Inline(_))
            && interface.reach(index, shape) * array.scalar.bytes() > port.slot.kind.bytes()
        {
            return false;
        }
    }
    true
}
