//! Calls a function whose layout is known with a chosen signal, and reads back what it did.

mod memory;
mod reference;
mod signal;

pub(crate) use memory::{garbage, read};
pub(crate) use reference::{error, expected, real_bins};
pub(crate) use signal::{Samples, distance, impulse, noise, scaled};

use crate::member::Snapshot;
use crate::probe::{Buffer, Call, Entry, Observation, Probe, Value};
use crate::reason::{Failure, Reason};
use crate::spec::{Argument, Frame, Mode, Recipe, Returns};

/// Noise for the input of a call.
pub(crate) fn signal(frame: &Frame, points: usize, seed: u64) -> Samples {
    noise(frame.input.count.at(points), seed, frame.scalar(&frame.input))
}

/// Where the arrays of a call lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Placement {
    /// Apart, each this many bytes after a multiple of 64.
    Apart(usize),
    /// The input is passed as the output too.
    Aliased,
    /// The array at this index is a null pointer.
    Missing(usize),
}

/// One call, with the making of its plan.
#[derive(Clone)]
pub(crate) struct Shot<'a> {
    pub entry: Entry,
    pub frame: &'a Frame,
    pub mode: &'a Mode,
    pub input: Samples,
    pub placement: Placement,
    /// Whether memory that is not input starts as NaN, which gives away a read, or as ordinary
    /// numbers, which give away a write.
    pub poison: bool,
    pub budget: u64,
    pub digest: bool,
}

impl<'a> Shot<'a> {
    pub fn new(entry: Entry, frame: &'a Frame, mode: &'a Mode, input: Samples, budget: u64) -> Shot<'a> {
        Shot { entry, frame, mode, input, placement: Placement::Apart(0), poison: false, budget, digest: false }
    }

    pub fn points(&self) -> usize {
        let count = self.frame.input.count;
        (self.input.len() - count.fixed) / count.per_point
    }

    /// The buffer that stands for an array.
    fn buffer(&self, array: usize) -> usize {
        let twins = if self.placement == Placement::Aliased { self.frame.twins() } else { Vec::new() };
        twins.iter().find(|(output, _)| *output == array).map_or(array, |(_, input)| *input)
    }

    fn push_calls(&self, calls: &mut Vec<Call>) {
        let (frame, points) = (self.frame, self.points());
        let passed = frame.passed();
        let fill = |(index, array): (usize, &crate::spec::Array)| match self.poison {
            true => vec![0xFF; array.bytes(points)],
            false => garbage(array.scalar, array.extent.at(points), index),
        };
        let mut contents: Vec<Vec<u8>> = passed.clone().map(fill).collect();
        memory::write(&mut contents, &frame.input, frame.scalar(&frame.input), &self.input);
        let shift = if let Placement::Apart(shift) = self.placement { shift } else { 0 };
        let arrays = passed.map(|(index, _)| match self.placement {
            Placement::Missing(missing) if missing == index => Value::Integer(0),
            _ => Value::Buffer(self.buffer(index)),
        });
        let call = push_recipe(calls, self.entry, &self.mode.recipe, points, arrays.collect(), self.budget);
        call.buffers = contents.into_iter().map(|bytes| Buffer { bytes, shift, poison: self.poison }).collect();
        call.digest = self.digest;
    }

    fn reading(&self, call: &Call, observation: Observation, plan: Snapshot) -> Reading {
        let (frame, points) = (self.frame, self.points());
        let returned = match self.mode.returns {
            Returns::Constant(value) => observation.result == value,
            Returns::Parameter(index) => match call.arguments[index] {
                Value::Buffer(buffer) => observation.result_buffer == Some(buffer),
                value => value == Value::Integer(observation.result),
            },
            Returns::Block => observation.block.len() == frame.arrays[frame.output.re.array].bytes(points),
        };
        let mut layout = frame.output;
        (layout.re.array, layout.im.array) = (self.buffer(layout.re.array), self.buffer(layout.im.array));
        let scalar = frame.scalar(&layout);
        let after: Vec<&[u8]> = observation.buffers.iter().chain([&observation.block]).map(Vec::as_slice).collect();
        let output = if returned || !frame.allocates() { read(&after, &layout, scalar, points) } else { Vec::new() };
        let changed = |(index, sent): (usize, &Buffer)| {
            !frame.arrays[index].scratch
                && memory::differs_beside(&sent.bytes, after[index], &layout, index, scalar, points)
        };
        let faults = [
            (observation.overruns, Failure::Crashes),
            (observation.prints, Failure::Prints),
            (!returned, Failure::Returns),
            (observation.sets_errno, Failure::SetsErrno),
            (call.buffers.iter().enumerate().any(changed), Failure::Strays),
        ];
        Reading {
            output,
            fault: faults.into_iter().find_map(|(seen, failure)| seen.then_some(failure)),
            observation,
            plan,
        }
    }
}

/// A call that returned.
pub(crate) struct Reading {
    pub output: Samples,
    /// What it did that an adapter would not.
    pub fault: Option<Failure>,
    pub observation: Observation,
    /// The plan as its constructor left it.
    pub plan: Snapshot,
}

/// Adds the constructor's call, if any, and the function's, which it gives back.
pub(crate) fn push_recipe<'c>(
    calls: &'c mut Vec<Call>,
    entry: Entry,
    recipe: &Recipe,
    points: usize,
    arrays: Vec<Value>,
    budget: u64,
) -> &'c mut Call {
    let (plan, mut arrays) = (calls.len(), arrays.into_iter());
    let mut value = |argument: &Argument| match *argument {
        Argument::Array => arrays.next().unwrap_or(Value::Integer(0)),
        Argument::Length(encoding, _) => Value::Integer(encoding.encode(points).unwrap_or(0)),
        Argument::Integer(value) => Value::Integer(value),
        Argument::Float(value) => Value::Float(value),
        Argument::Null => Value::Integer(0),
        Argument::Plan => Value::ResultOf(plan),
    };
    if let Some((constructor, arguments)) = &recipe.constructor {
        calls.push(Call::new(Entry::Function(*constructor), arguments.iter().map(&mut value).collect(), budget));
    }
    let call = Call::new(entry, recipe.arguments.iter().map(&mut value).collect(), budget);
    calls.push(Call { held: !matches!(entry, Entry::Adapter(_)), ..call });
    calls.last_mut().expect("a call was just pushed")
}

/// One step of a sequence.
#[derive(Clone)]
pub(crate) enum Step<'a> {
    Shot(Shot<'a>),
    /// A call with no arguments, whose result is of no interest.
    Plain(Entry),
}

/// Runs the shots in one process. Those after a fatal failure share it.
pub(crate) fn fire(probe: &mut Probe, shots: &[Shot]) -> Result<Vec<Result<Reading, Failure>>, Reason> {
    perform(probe, &shots.iter().cloned().map(Step::Shot).collect::<Vec<_>>())
}

/// As `fire`, with a result for each `Step::Shot`.
pub(crate) fn perform(probe: &mut Probe, steps: &[Step]) -> Result<Vec<Result<Reading, Failure>>, Reason> {
    const PLAIN_BUDGET: u64 = 10_000_000;
    let (mut calls, mut shots) = (Vec::new(), Vec::new());
    for step in steps {
        match step {
            Step::Plain(entry) => calls.push(Call::new(*entry, Vec::new(), PLAIN_BUDGET)),
            Step::Shot(shot) => {
                shot.push_calls(&mut calls);
                shots.push((shot, calls.len() - 1));
            }
        }
    }
    let mut outcome = probe.run(&calls)?;
    let failure = outcome.failure.unwrap_or(Failure::Crashes);
    let mut take = |index: usize| outcome.observations.get_mut(index).map(std::mem::take).ok_or(failure);
    let readings = shots.into_iter().map(|(shot, index)| {
        let plan = shot.mode.recipe.constructor.as_ref().map(|_| take(index - 1)).transpose()?;
        // A constructor that answers null has refused the size.
        if plan.as_ref().is_some_and(|plan| plan.result == 0) {
            return Err(Failure::Returns);
        }
        Ok(shot.reading(&calls[index], take(index)?, plan.unwrap_or_default().snapshot()))
    });
    Ok(readings.collect())
}
