//! Fits a DFT to one call. Every array is filled with noise; what changed shows where the output
//! may lie, and the values show which numbers were the input.

use super::{Lab, real};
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
        Buffer { bytes: experiment::garbage(element.scalar, count, index), shift: 0, poison: false }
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
    let counts = seen.iter().flat_map(|array| [2, 1, 4].map(|share| array.changed.len() / share));
    // A real transform has one bin more than it has points.
    let counts = counts.flat_map(|count| [count, count.saturating_sub(1)]);
    let mut sizes: Vec<usize> =
        points.map_or_else(|| counts.filter(|size| (4..=room).contains(size)).collect(), |size| vec![size]);
    sizes.dedup();
    for points in sizes {
        let mut found = search(lab, &seen, points, returns == Returns::Block)?;
        // A real transform may leave the complex one that it is built on behind.
        if found.as_ref().is_none_or(|(frame, ..)| frame.arrays.iter().any(|array| array.scratch)) {
            found = search_real(lab, &seen, points, returns == Returns::Block)?.or(found);
        }
        if let Some((frame, transform, error)) = found {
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
        all.push((Layout { re, im, step, count: Amount::POINTS }, Amount { per_point, fixed }));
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

fn is_written(seen: &[Seen], layout: &Layout, points: usize) -> bool {
    [layout.re, layout.im].iter().all(|lane| {
        let is_changed =
            |k: usize| seen[lane.array].changed.binary_search(&(lane.offset.at(points) + k * layout.step)).is_ok();
        (0..layout.count.at(points)).all(is_changed)
    })
}

fn search_real(
    lab: &mut Lab,
    seen: &[Seen],
    points: usize,
    allocates: bool,
) -> Result<Option<(Frame, Transform, f64)>, Reason> {
    let scalar = |layout: &Layout| seen[layout.re.array].element.scalar;
    let is_result = |layout: &Layout| seen[layout.re.array].parameter.is_none();
    // The samples lie as pairs. The spectrum may also be split, and may have one bin more or a mirror image.
    let mut plain = layouts(seen);
    plain.retain(|(l, extent)| {
        l.re.offset == Amount::default() && l.im.offset.per_point == 0 && l.step <= 2 && extent.fixed == 0
    });
    let counted = |&(layout, _): &(Layout, Amount), count: Amount| {
        (
            Layout { count, ..layout },
            Amount { per_point: layout.step * count.per_point, fixed: layout.step * count.fixed },
        )
    };
    let [more, mirrored] = [(1, 1), (2, 0)].map(|(per_point, fixed)| Amount { per_point, fixed });
    let before: Vec<&[u8]> = seen.iter().map(|array| array.before.as_slice()).collect();
    let after: Vec<&[u8]> = seen.iter().map(|array| array.after.as_slice()).collect();
    let directions = [mirrored, more, Amount::POINTS]
        .map(|count| (true, count))
        .into_iter()
        .chain([(false, Amount::POINTS), (false, more)]);
    let mut best: Option<(Frame, Transform, f64)> = None;
    for (forward, count) in directions.filter(|_| points >= real::FEWEST_POINTS) {
        for (pairs, spectrum) in
            plain.iter().filter(|(l, _)| l.step == 2).flat_map(|a| plain.iter().map(|b| (*a, counted(b, count))))
        {
            let (input, output) = if forward { (pairs, spectrum) } else { (spectrum, pairs) };
            let suits =
                !is_result(&input.0) && is_result(&output.0) == allocates && scalar(&input.0) == scalar(&output.0);
            if !suits || !is_written(seen, &output.0, points) {
                continue;
            }
            let given = experiment::read(&before, &input.0, scalar(&input.0), points);
            let got = experiment::read(&after, &output.0, scalar(&output.0), points);
            let (samples, bins) = if forward { (&given, &got) } else { (&got, &given) };
            if let Some((transform, error)) = real::identify(lab, samples, bins, spectrum.0.step == 1, forward)? {
                // One number may be near a bin by chance, so a far closer fit beats an earlier one.
                if best.as_ref().is_none_or(|(.., known)| error < known / 10.0) {
                    best = Some((frame(seen, points, input, output, true), transform, error));
                }
            }
        }
    }
    Ok(best)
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
    let is_result = |layout: &Layout| seen[layout.re.array].parameter.is_none();
    let outputs = all.iter().filter(|(l, _)| is_result(l) == allocates && is_written(seen, l, points));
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
                fits.push((frame(seen, points, *input, output, false), transform, error));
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
    for (&input, &output) in orders.iter().flat_map(|input| orders.iter().map(move |output| (input, output))) {
        for sign in [-1, 1] {
            let plain = Transform { sign, scale: Scale::ONE, input, output, packing: None };
            if let Some(found) = fit_scale(lab, plain, samples, bins, samples.len())? {
                return Ok(Some(found));
            }
        }
    }
    Ok(None)
}

/// The transform with the scale that suits `output` best, and its error, if that is small.
pub(super) fn fit_scale(
    lab: &mut Lab,
    plain: Transform,
    input: &Samples,
    output: &Samples,
    points: usize,
) -> Result<Option<(Transform, f64)>, Reason> {
    let dot = |a: &Samples, b: &Samples| a.iter().zip(b).map(|(a, b)| a[0] * b[0] + a[1] * b[1]).sum::<f64>();
    let wanted = experiment::expected(lab.probe, &plain, input, points)?;
    let factor = dot(&wanted, output) / dot(&wanted, &wanted);
    let error = experiment::distance(&experiment::scaled(&wanted, factor), output).0;
    Ok((error <= NEAR).then_some((Transform { scale: Scale { factor, half_powers: 0 }, ..plain }, error)))
}

fn frame(seen: &[Seen], points: usize, input: (Layout, Amount), output: (Layout, Amount), real: bool) -> Frame {
    let array = |(index, array): (usize, &Seen)| {
        // Of an array that is neither input nor output, only what was written is known to exist.
        let written = array.changed.last().map_or(0, |last| last + 1);
        let other = Amount { per_point: written / points, fixed: written % points };
        let extents = [output, input].into_iter().filter(|(layout, _)| layout.uses(index)).map(|(_, extent)| extent);
        let extent = extents.max_by_key(|extent| extent.at(points)).unwrap_or(other);
        let scalar: Scalar = array.element.scalar;
        Array { parameter: array.parameter, scalar, extent, scratch: written > 0 && !output.0.uses(index) }
    };
    Frame { arrays: seen.iter().enumerate().map(array).collect(), input: input.0, output: output.0, real }
}
