//! How an engine can do each size of a spec, and whether that pays.

use super::cost::{CALL, LOOK, MOVE, PASS};
use crate::ir::Scalar;
use crate::operator::dft::Transform;
use crate::spec::{Interface, Precise, Rows, Signal, Spec};
use facc_core::target::{Aliasing, Call, Description, Element, Scaling, Spectrum};

/// More would overflow the sums of an integer engine's results.
const MOST_HALVINGS: u32 = 4;

/// What the adapter computes in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Arithmetic {
    F32,
    F64,
    /// Integers go in as they are.
    Whole,
}

#[derive(Clone, Debug)]
pub(crate) struct Way {
    /// Among the spec's modes, and among the description's calls.
    pub mode: usize,
    pub call: usize,
    pub points: usize,
    pub arithmetic: Arithmetic,
    /// Whether the call has the other sign.
    pub turns: bool,
    /// The engine's length is the size, halved so many times.
    pub halvings: u32,
    /// What the engine's result must be multiplied by. For whole numbers it is a power of two, by which the input is shifted.
    pub gain: f64,
    /// For fixed point, the largest sample that overflows neither the engine nor the original.
    pub limit: Option<u32>,
    /// Whether a hint vouches for that.
    pub is_promised: bool,
    /// Of working memory.
    pub bytes: usize,
    instructions: f64,
}

pub(super) struct Terms<'t> {
    pub description: &'t Description,
    /// By size, the instructions that a call would take without the engine.
    pub otherwise: &'t dyn Fn(usize) -> f64,
    pub memory: usize,
    /// From a hint.
    pub headroom: Option<u32>,
    /// Whether integers may go in as they are. Verification may find the engine's last bits worse than the original's.
    pub whole: bool,
}

/// What the largest float is scaled to for an integer engine: two bits short of its range, and no more than a float holds.
pub(crate) fn level(call: &Call) -> f64 {
    2f64.powi(call.bits.min(27) as i32 - 2)
}

/// `facc_engine_room` of the runtime, and what `facc_engine_f32` adds to it.
fn bytes(call: &Call, points: usize, spectrum: usize) -> usize {
    let pairs = if call.spectrum == Spectrum::Full {
        2 * points
    } else {
        points + usize::from(call.spectrum == Spectrum::Half)
    };
    let rooms = if call.aliasing == Aliasing::Apart {
        2
    } else {
        1
    };
    rooms * 2 * (pairs * call.element.bytes()).next_multiple_of(64) + 2 * (points + 1) * spectrum
}

fn gains(transform: &Transform) -> Vec<f64> {
    transform
        .packing
        .iter()
        .flat_map(|packing| &packing.runs)
        .map(|run| run.gain.abs())
        .filter(|gain| *gain != 0.0)
        .collect()
}

/// The largest part of a sample at which the original is known not to overflow.
fn safe_peak(interface: &Interface, transform: &Transform, length: usize) -> Option<f64> {
    let growth = (transform.scale.at(length).abs() * length as f64).max(1.0)
        * gains(transform).into_iter().fold(1.0, f64::max);
    Some(
        (transform.headroom?.input * interface.input_scalar().full_scale()
            / std::f64::consts::SQRT_2
            / growth)
            .floor()
            - 1.0,
    )
}

fn way(
    terms: &Terms,
    spec: &Spec,
    [mode, index, points]: [usize; 3],
    arithmetic: Arithmetic,
    halvings: u32,
) -> Option<Way> {
    let (interface, transform, call) = (
        &spec.interface,
        spec.modes[mode].dft(),
        &terms.description.calls[index],
    );
    let (input, length, is_real_call) = (
        interface.input_scalar(),
        interface.length(points),
        call.spectrum != Spectrum::Complex,
    );
    let (part, turns) = (
        if is_real_call {
            length
        } else {
            points >> halvings
        },
        call.sign != transform.sign,
    );
    let is_fit = call.sizes.contains(&part)
        && points.is_multiple_of(1 << halvings)
        && (!is_real_call || interface.is_real() && !turns && halvings == 0);
    // The pass that untangles a real spectrum doubles it.
    let untangles = interface.is_real() && !is_real_call;
    let gain = transform.scale.at(length)
        / call.scale.at(part)
        / if untangles && transform.sign < 0 {
            2.0
        } else {
            1.0
        };
    let (mut limit, whole) = (
        safe_peak(interface, transform, length),
        arithmetic == Arithmetic::Whole,
    );
    let is_exact = if whole {
        limit = Some(limit?.min(((2f64.powi(call.bits as i32 - 1) - 1.0) / gain).floor()));
        matches!(
            (input, call.element),
            (Scalar::I16, Element::I16) | (Scalar::I32, Element::I32)
        ) && (gain == 1.0 || call.shifts && gain > 1.0 && gain.log2().fract() == 0.0)
            && !untangles
            && (!is_real_call || transform.sign < 0)
            && halvings == 0
            && gains(transform).iter().all(|gain| *gain == 1.0)
    } else {
        // What is looked at of a spectrum has been multiplied by its gains.
        let least = gains(transform)
            .into_iter()
            .filter(|_| transform.sign > 0)
            .fold(1.0, f64::min);
        limit = limit.map(|limit| (limit * least).floor());
        // An impulse is the worst case for an integer engine: each bin is the level over the length.
        let error = match (arithmetic, call.element) {
            (Arithmetic::F32, Element::F32) | (Arithmetic::F64, Element::F64) => call.accuracy,
            (Arithmetic::F32, Element::I32) if call.scale == Scaling::ByLength => {
                call.accuracy * part as f64 / level(call)
            }
            _ => f64::INFINITY,
        };
        error <= spec.domain.tolerance.at(points)
    };
    let promise = terms
        .headroom
        .filter(|_| whole)
        .map(|bits| 2f64.powi(8 * input.bytes() as i32 - 1 - bits as i32) - 1.0);
    let is_promised = promise
        .zip(limit)
        .is_some_and(|(promise, limit)| promise <= limit);
    let moves = if whole || call.element.is_float() && halvings == 0 && !interface.is_real() {
        1.0
    } else {
        2.0
    };
    let passes = f64::from(halvings + u32::from(untangles));
    let engine =
        f64::from(1 << halvings) * (CALL + call.cost.at(part) / terms.description.instruction_ns);
    let spectrum = if interface.is_real() && transform.sign > 0 {
        4 << usize::from(arithmetic == Arithmetic::F64)
    } else {
        0
    };
    (is_fit && is_exact && limit.is_none_or(|limit| limit >= 1.0)).then(|| Way {
        mode,
        call: index,
        points,
        arithmetic,
        turns,
        halvings,
        gain,
        limit: limit.map(|limit| limit as u32),
        is_promised,
        bytes: bytes(call, points, spectrum),
        // Of two that are otherwise alike, the one with the right sign copies less.
        instructions: engine
            + points as f64 * (LOOK + moves * MOVE + passes * PASS + f64::from(turns)),
    })
}

/// The cheapest way for each mode and size that has one, or else why there is none.
pub(super) fn ways(terms: &Terms, spec: &Spec) -> Result<Vec<Way>, &'static str> {
    let (interface, scalars) = (
        &spec.interface,
        [spec.interface.input(), &spec.interface.output]
            .map(|layout| spec.interface.scalar(layout)),
    );
    if interface.rows != Rows::One
        || interface
            .passed()
            .any(|(array, _)| interface.is_pointed(array))
    {
        return Err("an engine is given one line at a time, and it has rows");
    }
    let arithmetics = match scalars {
        _ if spec.modes.iter().any(|mode| mode.dft().relative.is_some()) => {
            return Err("an engine is given only a plain DFT");
        }
        _ if spec.domain.precise != Precise::Never => {
            return Err("it computes more accurately than an engine would");
        }
        _ if interface.signal == Signal::OddReal => {
            return Err("an engine takes no odd count of real samples");
        }
        [Scalar::F64, _] | [_, Scalar::F64] => vec![Arithmetic::F64],
        [_, Scalar::F32] => vec![Arithmetic::F32],
        [Scalar::I16, Scalar::I16] => vec![Arithmetic::Whole, Arithmetic::F32],
        [Scalar::I32, Scalar::I32] => vec![Arithmetic::Whole],
        _ => return Err("its input and output are of different kinds"),
    };
    let (mut chosen, mut why) = (
        Vec::new(),
        "the engine has no call of its sizes, type and precision",
    );
    for (points, mode) in spec
        .domain
        .sizes
        .iter()
        .flat_map(|points| (0..spec.modes.len()).map(move |mode| (*points, mode)))
    {
        let mut all = Vec::new();
        for &arithmetic in arithmetics
            .iter()
            .filter(|it| terms.whole || **it != Arithmetic::Whole)
        {
            for call in 0..terms.description.calls.len() {
                all.extend((0..=MOST_HALVINGS).filter_map(|halvings| {
                    way(terms, spec, [mode, call, points], arithmetic, halvings)
                }));
            }
        }
        if !all.is_empty() {
            why = "the engine would not gain at its sizes, or would need more memory than it may take";
        }
        all.retain(|way| way.bytes <= terms.memory && way.instructions < (terms.otherwise)(points));
        chosen.extend(
            all.into_iter()
                .min_by(|a, b| a.instructions.total_cmp(&b.instructions)),
        );
    }
    match chosen.is_empty() {
        true if !terms.whole => {
            Err("the engine's last bits are further from the true DFT than the original's")
        }
        true => Err(why),
        false => Ok(chosen),
    }
}
