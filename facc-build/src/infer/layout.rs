//! Fits a DFT to one call. Every array is filled with noise; what changed shows where the output
//! may lie, and the values show which numbers were the input.

use super::Lab;
use crate::experiment::{self, Samples};
use crate::probe::{Buffer, Observation, Value};
use crate::reason::{Failure, Reason};
use crate::scan::{Element, Scalar, Type};
use crate::spec::{Amount, Argument, Array, Frame, Lane, Layout, Order, Recipe, Returns, Scale, Transform};

/// Far looser than what is accepted in the end, so that a near miss is reported as one.
const NEAR: f64 = 0.03;
/// The longest fixed length that is found without being named.
const LONGEST_FIXED: usize = 4096;

pub(super) struct Fit {
    pub frame: Frame,
    /// Its scale is the plain number that was measured.
    pub transform: Transform,
    pub returns: Returns,
    pub points: usize,
    pub error: f64,
    pub steps: u64,
}

/// What one array held before and after the call.
struct Seen {
    parameter: Option<usize>,
    element: Element,
    before: Vec<u8>,
    after: Vec<u8>,
    /// The indices of the numbers that changed, in order.
    changed: Vec<usize>,
}

/// Gives `Failure::Wrong` if the call returned and was no DFT. `points` is `None` for a fixed length.
pub(super) fn fit(
    lab: &mut Lab,
    recipe: &Recipe,
    points: Option<usize>,
    budget: u64,
) -> Result<Result<Fit, Failure>, Reason> {
    let signature = lab.candidate.callee.signature;
    let room = points.unwrap_or_else(|| lab.named.iter().copied().fold(LONGEST_FIXED, usize::max));
    let parameters = recipe.arguments.iter().zip(&signature.parameters).enumerate();
    let arrays = parameters.filter(|(_, (argument, _))| **argument == Argument::Array);
    let arrays: Vec<(usize, &Element)> =
        arrays.filter_map(|(index, (_, slot))| Some((index, slot.kind.element()?))).collect();
    let buffer = |&(index, element): &(usize, &Element)| {
        let count = (room + 8) * element.length.clamp(4, 16) + element.length;
        Buffer { bytes: experiment::garbage(element.scalar, count, index), shift: 0 }
    };
    let mut calls = Vec::new();
    let pointers = (0..arrays.len()).map(Value::Buffer).collect();
    experiment::push_recipe(&mut calls, lab.entry(), recipe, room, pointers, budget).buffers =
        arrays.iter().map(buffer).collect();
    let mut outcome = lab.probe.run(&calls)?;
    let steps = outcome.observations.iter().map(|observation| observation.steps).max().unwrap_or(0);
    let (None, Some(mut observation), Some(call)) = (outcome.failure, outcome.observations.pop(), calls.pop()) else {
        return Ok(Err(outcome.failure.unwrap_or(Failure::Crashes)));
    };

    let contents = call.buffers.into_iter().zip(std::mem::take(&mut observation.buffers));
    let mut seen: Vec<Seen> = (arrays.iter().zip(contents))
        .map(|(&(index, element), (before, after))| Seen::new(Some(index), element, before.bytes, after))
        .collect();
    let Some(returns) = returns(&signature.result.kind, &observation, &call.arguments, recipe) else {
        return Ok(Err(Failure::Wrong));
    };
    if returns == Returns::Block {
        let element = signature.result.kind.element().unwrap_or(arrays[0].1);
        seen.push(Seen::new(None, element, vec![0xFF; observation.block.len()], observation.block));
    }
    let counts = seen.iter().flat_map(|array| [array.changed.len() / 2, array.changed.len()]);
    let mut sizes: Vec<usize> =
        points.map_or_else(|| counts.filter(|size| (4..=room).contains(size)).collect(), |size| vec![size]);
    sizes.dedup();
    for points in sizes {
        if let Some((frame, transform, error)) = search(lab, &seen, points, returns == Returns::Block)? {
            return Ok(Ok(Fit { frame, transform, returns, points, error, steps }));
        }
    }
    Ok(Err(Failure::Wrong))
}

impl Seen {
    fn new(parameter: Option<usize>, element: &Element, before: Vec<u8>, after: Vec<u8>) -> Seen {
        const CHUNK: usize = 256;
        let width = element.scalar.bytes();
        let mut changed = Vec::new();
        for (index, (old, new)) in
            before.chunks(CHUNK).zip(after.chunks(CHUNK)).enumerate().filter(|(_, (a, b))| a != b)
        {
            let numbers = old.chunks_exact(width).zip(new.chunks_exact(width)).enumerate();
            changed.extend(numbers.filter(|(_, (a, b))| a != b).map(|(at, _)| index * CHUNK / width + at));
        }
        Seen { parameter, element: element.clone(), before, after, changed }
    }
}

fn returns(result: &Type, observation: &Observation, passed: &[Value], recipe: &Recipe) -> Option<Returns> {
    let echoes = |index: &usize| match (passed[*index], recipe.arguments[*index]) {
        (Value::Buffer(buffer), _) => observation.result_buffer == Some(buffer),
        (value, Argument::Length(..)) => {
            matches!(result, Type::Integer(_)) && value == Value::Integer(observation.result)
        }
        _ => false,
    };
    match (result, (0..passed.len()).find(echoes)) {
        (_, Some(index)) => Some(Returns::Parameter(index)),
        (Type::Pointer(_), None) if observation.result != 0 => {
            (!observation.block.is_empty()).then_some(Returns::Block)
        }
        _ => Some(Returns::Constant(observation.result)),
    }
}

/// The ways in which complex numbers may lie in these arrays, each with the extent of its arrays.
/// The real part comes first: the other way round is the same transform with the other sign.
fn layouts(seen: &[Seen]) -> Vec<(Layout, Amount)> {
    let lane = |array: usize, per_point: usize, fixed: usize| Lane { array, offset: Amount { per_point, fixed } };
    let mut all = Vec::new();
    let mut add = |re: Lane, im: Lane, step: usize, per_point: usize, fixed: usize| {
        all.push((Layout { re, im, step }, Amount { per_point, fixed }));
    };
    for (a, Seen { element, .. }) in seen.iter().enumerate() {
        if element.members.len() == element.length {
            // Arrays that count from one leave a number or a pair unused.
            (0..3).for_each(|skip| add(lane(a, 0, skip), lane(a, 0, skip + 1), 2, 2, skip));
            add(lane(a, 0, 0), lane(a, 1, 0), 1, 2, 0);
        }
        for (index, &first) in element.members.iter().enumerate().filter(|_| (3..=16).contains(&element.length)) {
            let rest = element.members[index + 1..].iter();
            rest.for_each(|&second| add(lane(a, 0, first), lane(a, 0, second), element.length, element.length, 0));
        }
        for b in
            (a + 1..seen.len()).filter(|b| seen[*b].element.scalar == element.scalar && seen[*b].parameter.is_some())
        {
            (0..2).for_each(|skip| add(lane(a, 0, skip), lane(b, 0, skip), 1, 1, skip));
        }
    }
    all
}

fn search(
    lab: &mut Lab,
    seen: &[Seen],
    points: usize,
    allocates: bool,
) -> Result<Option<(Frame, Transform, f64)>, Reason> {
    let scalar = |layout: &Layout| seen[layout.re.array].element.scalar;
    let mut all = layouts(seen);
    all.retain(|(layout, extent)| {
        [layout.re, layout.im]
            .iter()
            .all(|lane| extent.at(points) * scalar(layout).bytes() <= seen[lane.array].after.len())
    });
    let is_written = |layout: &Layout, lane: Lane| {
        let changed = &seen[lane.array].changed;
        changed.len() >= points
            && (0..points).all(|k| changed.binary_search(&(lane.offset.at(points) + k * layout.step)).is_ok())
    };
    let is_result = |layout: &Layout| seen[layout.re.array].parameter.is_none();
    let outputs = all.iter().filter(|(l, _)| is_result(l) == allocates && is_written(l, l.re) && is_written(l, l.im));
    let outputs: Vec<_> =
        outputs.flat_map(|&(l, extent)| [(l, extent), (Layout { re: l.im, im: l.re, ..l }, extent)]).collect();
    let before: Vec<&[u8]> = seen.iter().map(|array| array.before.as_slice()).collect();
    let after: Vec<&[u8]> = seen.iter().map(|array| array.after.as_slice()).collect();
    let mut fits = Vec::new();
    for output in outputs {
        let bins = experiment::read(&after, &output.0, scalar(&output.0), points);
        // The runtime takes arrays that are the same or apart.
        let suits =
            |l: &Layout| !is_result(l) && (*l == output.0 || !(output.0.uses(l.re.array) || output.0.uses(l.im.array)));
        for input in all.iter().filter(|(layout, _)| suits(layout)) {
            let samples = experiment::read(&before, &input.0, scalar(&input.0), points);
            if let Some((transform, error)) = identify(lab, &samples, &bins)? {
                fits.push((frame(seen, points, *input, output), transform, error));
            }
        }
    }
    // Working that is left behind may be a DFT too, in a scrambled order or in the input's place.
    Ok(fits
        .into_iter()
        .min_by_key(|(frame, transform, _)| (transform.output != Order::Natural, frame.input == frame.output)))
}

fn identify(lab: &mut Lab, samples: &Samples, bins: &Samples) -> Result<Option<(Transform, f64)>, Reason> {
    // In every order and with either sign, the first bin is a real multiple of the sum.
    let sum = samples.iter().fold([0.0; 2], |sum, sample| [sum[0] + sample[0], sum[1] + sample[1]]);
    let turn = (bins[0][1] * sum[0] - bins[0][0] * sum[1]) / (bins[0][0] * sum[0] + bins[0][1] * sum[1]);
    if turn.abs() > 0.3 || turn.is_nan() {
        return Ok(None);
    }
    let orders = &[Order::Natural, Order::BitReversed][..if samples.len().is_power_of_two() { 2 } else { 1 }];
    let dot = |a: &Samples, b: &Samples| a.iter().zip(b).map(|(a, b)| a[0] * b[0] + a[1] * b[1]).sum::<f64>();
    for (&input, &output) in orders.iter().flat_map(|input| orders.iter().map(move |output| (input, output))) {
        for sign in [-1, 1] {
            let plain = Transform { sign, scale: Scale { factor: 1.0, half_powers: 0 }, input, output };
            let wanted = experiment::expected(lab.probe, &plain, samples)?;
            let factor = dot(&wanted, bins) / dot(&wanted, &wanted);
            let error = experiment::distance(&experiment::scaled(&wanted, factor), bins).0;
            if error <= NEAR {
                return Ok(Some((Transform { scale: Scale { factor, half_powers: 0 }, ..plain }, error)));
            }
        }
    }
    Ok(None)
}

fn frame(seen: &[Seen], points: usize, input: (Layout, Amount), output: (Layout, Amount)) -> Frame {
    let array = |(index, array): (usize, &Seen)| {
        // Of an array that is neither input nor output, only what was written is known to exist.
        let written = array.changed.last().map_or(0, |last| last + 1);
        let other = Amount { per_point: written / points, fixed: written % points };
        let extent = [output, input].iter().find(|(layout, _)| layout.uses(index)).map_or(other, |(_, extent)| *extent);
        let scalar: Scalar = array.element.scalar;
        Array { parameter: array.parameter, scalar, extent, scratch: written > 0 && !output.0.uses(index) }
    };
    Frame { arrays: seen.iter().enumerate().map(array).collect(), input: input.0, output: output.0 }
}
