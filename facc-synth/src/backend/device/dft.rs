//! How an engine's calls can do a DFT, and what each way costs.

use super::{Arithmetic, Device, EngineCall, level};
use crate::backend::{Method, Offer, Task};
use crate::ir::Scalar;
use crate::operator::dft::Transform;
use crate::spec::{Interface, Precise, Rows, Signal, Spec};
use facc_core::target::{Aliasing, Call, Element, Scaling, Spectrum};
use std::f64::consts::SQRT_2;

/// More would overflow the sums of an integer engine's results.
const MOST_HALVINGS: u32 = 4;

/// The core's instructions for each call of the engine. These are fitted to counts under QEMU.
const CALL: f64 = 200.0;
/// For each point: to look at it, to convert or copy it, and to take it through one pass.
const LOOK: f64 = 6.0;
const MOVE: f64 = 8.0;
const PASS: f64 = 18.0;

/// What the adapter could compute in, or why an engine is of no use.
fn arithmetics(spec: &Spec) -> Result<&'static [Arithmetic], &'static str> {
    let interface = &spec.interface;
    let has_row_pointers = interface
        .passed()
        .any(|(array, _)| interface.is_pointed(array));
    if interface.rows != Rows::One || has_row_pointers {
        return Err("an engine is given one line at a time, and it has rows");
    }
    let mut transforms = spec.modes.iter().map(|mode| mode.dft());
    if transforms.any(|it| it.relative.is_some() || it.has_reversed_part()) {
        return Err("an engine is given only a plain DFT");
    }
    if spec.domain.precise != Precise::Never {
        return Err("it computes more accurately than an engine would");
    }
    if interface.signal == Signal::OddReal {
        return Err("an engine takes no odd count of real samples");
    }

    match (interface.input_scalar(), interface.output_scalar()) {
        (Scalar::F64, _) | (_, Scalar::F64) => Ok(&[Arithmetic::F64]),
        (_, Scalar::F32) => Ok(&[Arithmetic::F32]),
        (Scalar::I16, Scalar::I16) => Ok(&[Arithmetic::Integer, Arithmetic::F32]),
        (Scalar::I32, Scalar::I32) => Ok(&[Arithmetic::Integer]),
        _ => Err("its input and output are of different kinds"),
    }
}

/// Tries each of the engine's calls, in each arithmetic, on the whole size and on parts of it.
pub(super) fn offers(
    device: &Device,
    task: Task,
    transform: &Transform,
) -> Result<Vec<Offer>, &'static str> {
    let mut offers = Vec::new();
    for &arithmetic in arithmetics(task.spec)? {
        if arithmetic == Arithmetic::Integer && !device.takes_integers {
            continue;
        }

        for (index, call) in device.description.calls.iter().enumerate() {
            for halvings in 0..=MOST_HALVINGS {
                let attempt = Attempt {
                    device,
                    interface: &task.spec.interface,
                    transform,
                    points: task.points,
                    call,
                    arithmetic,
                    halvings,
                };
                offers.extend(attempt.offer(task.mode, index));
            }
        }
    }
    Ok(offers)
}

/// One of the engine's calls, tried for one size.
struct Attempt<'a> {
    device: &'a Device<'a>,
    interface: &'a Interface,
    transform: &'a Transform,
    points: usize,
    call: &'a Call,
    arithmetic: Arithmetic,
    halvings: u32,
}

impl Attempt<'_> {
    fn offer(&self, mode: usize, call: usize) -> Option<Offer> {
        if !self.fits() {
            return None;
        }

        let error = self.error()?;
        let limit = self.limit();
        let needs_limit = self.arithmetic == Arithmetic::Integer;
        match limit {
            Some(limit) if limit >= 1.0 => {}
            None if !needs_limit => {}
            _ => return None,
        }

        let bytes = self.bytes();
        let engine_call = EngineCall {
            mode,
            call,
            points: self.points,
            arithmetic: self.arithmetic,
            turns: self.turns(),
            halvings: self.halvings,
            gain: self.gain(),
            limit: limit.map(|limit| limit as u32),
            is_promised: limit.is_some_and(|limit| self.is_promised(limit)),
            bytes,
        };
        Some(Offer {
            method: Method::Engine(engine_call),
            instructions: self.instructions(),
            error,
            bytes,
        })
    }

    fn length(&self) -> usize {
        self.interface.length(self.points)
    }

    fn is_real_call(&self) -> bool {
        self.call.spectrum != Spectrum::Complex
    }

    /// The size that the engine is asked for.
    fn engine_size(&self) -> usize {
        if self.is_real_call() {
            self.length()
        } else {
            self.points >> self.halvings
        }
    }

    fn turns(&self) -> bool {
        self.call.sign != self.transform.sign
    }

    /// Whether real samples go through a complex call as pairs, with a pass to untangle their spectrum.
    fn untangles(&self) -> bool {
        self.interface.is_real() && !self.is_real_call()
    }

    fn fits(&self) -> bool {
        if self.is_real_call() && (!self.interface.is_real() || self.turns() || self.halvings > 0) {
            return false;
        }
        self.call.sizes.contains(&self.engine_size())
            && self.points.is_multiple_of(1 << self.halvings)
    }

    fn gain(&self) -> f64 {
        let gain = self.transform.scale.at(self.length()) / self.call.scale.at(self.engine_size());
        // The pass that untangles a real spectrum doubles it.
        if self.untangles() && self.transform.sign < 0 {
            gain / 2.0
        } else {
            gain
        }
    }

    /// The magnitudes by which a real transform multiplies its bins.
    fn bin_gains(&self) -> Vec<f64> {
        let mut gains = Vec::new();
        if let Some(packing) = &self.transform.packing {
            for run in &packing.runs {
                if run.gain != 0.0 {
                    gains.push(run.gain.abs());
                }
            }
        }
        gains
    }

    /// Whether integers can go in and come out with nothing but a shift.
    fn is_exact_in_integers(&self) -> bool {
        let has_same_type = matches!(
            (self.interface.input_scalar(), self.call.element),
            (Scalar::I16, Element::I16) | (Scalar::I32, Element::I32)
        );
        let gain = self.gain();
        let is_shift = gain == 1.0 || self.call.shifts && gain > 1.0 && gain.log2().fract() == 0.0;

        has_same_type
            && is_shift
            && !self.untangles()
            && (!self.is_real_call() || self.transform.sign < 0)
            && self.halvings == 0
            && self.bin_gains().iter().all(|gain| *gain == 1.0)
    }

    /// The error that the engine adds, if it can compute in this arithmetic at all.
    fn error(&self) -> Option<f64> {
        let call = self.call;
        match (self.arithmetic, call.element) {
            // Verification compares its last bits with the original's.
            (Arithmetic::Integer, _) if self.is_exact_in_integers() => Some(0.0),
            (Arithmetic::F32, Element::F32) | (Arithmetic::F64, Element::F64) => {
                Some(call.accuracy)
            }
            // An impulse is the worst case for an integer engine: each bin is the level over the length.
            (Arithmetic::F32, Element::I32) if call.scale == Scaling::ByLength => {
                Some(call.accuracy * self.engine_size() as f64 / level(call))
            }
            _ => None,
        }
    }

    /// The largest part of a sample at which a fixed-point original is known not to overflow.
    fn safe_peak(&self) -> Option<f64> {
        let headroom = self.transform.headroom?;
        let length = self.length();
        let largest_gain = self.bin_gains().into_iter().fold(1.0, f64::max);
        let growth =
            (self.transform.scale.at(length).abs() * length as f64).max(1.0) * largest_gain;

        let full_scale = self.interface.input_scalar().full_scale();
        Some((headroom.input * full_scale / SQRT_2 / growth).floor() - 1.0)
    }

    /// For fixed point, the largest sample that the adapter may see and still use the engine.
    fn limit(&self) -> Option<f64> {
        let peak = self.safe_peak()?;
        if self.arithmetic == Arithmetic::Integer {
            let engine_peak = 2f64.powi(self.call.bits as i32 - 1) - 1.0;
            return Some(peak.min((engine_peak / self.gain()).floor()));
        }

        // The adapter looks at a spectrum after it has multiplied it by its gains.
        let mut least_gain = 1.0;
        if self.transform.sign > 0 {
            least_gain = self.bin_gains().into_iter().fold(1.0, f64::min);
        }
        Some((peak * least_gain).floor())
    }

    fn is_promised(&self, limit: f64) -> bool {
        let (Arithmetic::Integer, Some(unused_bits)) = (self.arithmetic, self.device.headroom)
        else {
            return false;
        };
        let bits = 8 * self.interface.input_scalar().bytes() as i32;
        let promised_peak = 2f64.powi(bits - 1 - unused_bits as i32) - 1.0;
        promised_peak <= limit
    }

    /// `facc_engine_room` of the runtime, and what `facc_engine_f32` adds to it for a real spectrum.
    fn bytes(&self) -> usize {
        let points = self.points;
        let pairs = match self.call.spectrum {
            Spectrum::Full => 2 * points,
            Spectrum::Half => points + 1,
            Spectrum::Complex | Spectrum::Packed => points,
        };
        let arrays = if self.call.aliasing == Aliasing::Apart {
            2
        } else {
            1
        };
        let room = arrays * 2 * (pairs * self.call.element.bytes()).next_multiple_of(64);

        let reads_spectrum = self.interface.is_real() && self.transform.sign > 0;
        if !reads_spectrum {
            return room;
        }
        let number = if self.arithmetic == Arithmetic::F64 {
            8
        } else {
            4
        };
        room + 2 * (points + 1) * number
    }

    fn instructions(&self) -> f64 {
        let engine_time = self.call.cost.at(self.engine_size());
        let per_call = CALL + engine_time / self.device.description.instruction_ns;
        let calls = f64::from(1 << self.halvings);

        let is_plain_float =
            self.call.element.is_float() && self.halvings == 0 && !self.interface.is_real();
        let moves = if self.arithmetic == Arithmetic::Integer || is_plain_float {
            1.0
        } else {
            2.0
        };
        let passes = f64::from(self.halvings + u32::from(self.untangles()));
        // Of two calls that are otherwise alike, the one with the right sign copies less.
        let per_point = LOOK + moves * MOVE + passes * PASS + f64::from(self.turns());

        calls * per_call + self.points as f64 * per_point
    }
}
