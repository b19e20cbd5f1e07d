//! Checks one call of an engine's description against the engine's model.
//!
//! A plain call goes first. Each later trial changes one thing, so a failure names the field that is untrue.

use crate::driver::engine::Contradiction;
use crate::harness::experiment::{self, noise};
use crate::harness::probe::{self, Address, Base, Buffer, Entry, Probe, Value};
use crate::ir::Scalar;
use crate::operator::samples::{Samples, distance, scaled};
use crate::operator::{Oracle, dft};
use facc_core::target::{Aliasing, Call, Element, Scaling, Spectrum};

/// Longer sizes are tried only if an adapter comes to use them.
const LONGEST: usize = 8192;
/// A relative error from here on is not a matter of accuracy, but another transform.
const GROSS: f64 = 0.02;
/// The most steps that the model may take for one call.
const BUDGET: u64 = 1 << 20;

/// The model is given two lanes of input, two of output, and the scale, in buffers with these indices.
const INPUT: usize = 0;
const OUTPUT: usize = 2;
const SCALE: usize = 4;

/// One way to call the model.
#[derive(Clone, Copy)]
struct Trial {
    length: usize,
    /// How many bytes after a multiple of 64 the arrays start.
    offset: usize,
    in_place: bool,
    /// Whether `scale` or `shift` asks for four times the result.
    louder: bool,
    /// Whether integers fill all their `bits`.
    full: bool,
}

impl Trial {
    fn gain(self) -> f64 {
        if self.louder { 4.0 } else { 1.0 }
    }

    fn output_buffer(self) -> usize {
        if self.in_place { INPUT } else { OUTPUT }
    }

    fn blame(self, field: &'static str, what: &str) -> Contradiction {
        let what = format!("at {} points it {what}", self.length);
        Contradiction { field, what }
    }
}

/// What the model has done in a trial.
struct Observed {
    /// With the lanes interleaved.
    output: Samples,
    keeps_input: bool,
}

struct Auditor<'a, 'l> {
    probe: &'a mut Probe<'l>,
    index: usize,
    call: &'a Call,
}

pub(crate) fn audit(probe: &mut Probe, index: usize, call: &Call) -> Result<(), Contradiction> {
    let mut auditor = Auditor { probe, index, call };
    let sizes = sizes_to_try(call);
    let plain = Trial {
        length: sizes[0],
        offset: 0,
        in_place: call.aliasing == Aliasing::InPlace,
        louder: false,
        full: false,
    };
    auditor.check_plain(plain)?;

    for &length in &sizes[1..] {
        auditor.check(Trial { length, ..plain }, "sizes")?;
    }
    if call.alignment < 64 {
        let offset = call.alignment;
        auditor.check(Trial { offset, ..plain }, "alignment")?;
    }
    if call.aliasing == Aliasing::Either {
        let in_place = true;
        auditor.check(Trial { in_place, ..plain }, "aliasing")?;
    }

    let louder = Trial {
        louder: true,
        ..plain
    };
    if call.shifts {
        auditor.check(louder, "shift")?;
    }
    if call.scale == Scaling::Given {
        auditor.check(louder, "scale")?;
    }
    if !call.element.is_float() {
        auditor.check(
            Trial {
                full: true,
                ..plain
            },
            "bits",
        )?;
    }
    Ok(())
}

/// A size from the middle goes first, so that a fault at either end is blamed on the list of sizes.
fn sizes_to_try(call: &Call) -> Vec<usize> {
    let mut sizes = call.sizes.clone();
    sizes.retain(|size| *size <= LONGEST.max(call.sizes[0]));
    let short = call.sizes.iter().filter(|size| **size <= 512).count();
    sizes.rotate_left(short / 2);
    sizes
}

fn scalar_of(call: &Call) -> Scalar {
    match call.element {
        Element::F32 => Scalar::F32,
        Element::F64 => Scalar::F64,
        Element::I16 => Scalar::I16,
        Element::I32 => Scalar::I32,
    }
}

fn lanes_of(call: &Call) -> usize {
    if call.split { 2 } else { 1 }
}

/// How many numbers go into a call and come out of it.
struct Counts {
    input: usize,
    output: usize,
}

fn counts(call: &Call, length: usize) -> Counts {
    let bins = match call.spectrum {
        Spectrum::Packed => length,
        _ => length + 2,
    };
    let (input, output) = match (call.spectrum, call.sign) {
        (Spectrum::Complex, _) => (2 * length, 2 * length),
        (_, ..0) => (length, bins),
        _ => (bins, length),
    };
    Counts { input, output }
}

/// Noise that is valid input for the call, and that does not overflow.
fn input_for(call: &Call, trial: Trial) -> Samples {
    let count = counts(call, trial.length).input;
    let mut numbers = noise(count, trial.length as u64, scalar_of(call));
    if call.spectrum == Spectrum::Half && call.sign > 0 {
        // The first and last bins of a real signal have no imaginary part.
        numbers[1] = 0.0;
        numbers[count - 1] = 0.0;
    }

    if !call.element.is_float() {
        let bits = call.bits.min(8 * call.element.bytes() as u32);
        let largest = 2f64.powi(bits as i32 - 1) - 1.0;
        let growth = call.scale.at(trial.length) * trial.length as f64;
        let margin = if trial.full { 1.0 } else { 8.0 };
        let level = largest / growth / margin;
        for number in &mut numbers {
            *number = (*number * level).trunc();
        }
    }
    numbers
}

/// The unscaled real signal that has this packed or half spectrum.
fn real_signal(
    oracle: &mut dyn Oracle,
    call: &Call,
    bins: &[f64],
    length: usize,
) -> Option<Samples> {
    let last = match call.spectrum {
        Spectrum::Packed => *bins.get(1)?,
        _ => *bins.get(length)?,
    };

    // Each inner bin counts twice, in place of its mirror image. The real parts are then the signal.
    let mut spectrum = vec![bins[0], 0.0];
    spectrum.extend(scaled(&bins[2..length], 2.0));
    spectrum.push(last);
    spectrum.resize(2 * length, 0.0);

    let signal = oracle.dft(&spectrum, 1, 1, false).ok()?;
    Some(signal.into_iter().step_by(2).collect())
}

/// What a call with this description gives, with the lanes interleaved.
fn expected(oracle: &mut dyn Oracle, call: &Call, input: &[f64], length: usize) -> Option<Samples> {
    let mut output = match (call.spectrum, call.sign) {
        (Spectrum::Complex, sign) => oracle.dft(input, sign, 1, false).ok()?,
        (_, ..0) => dft::real_bins(oracle, input.get(..length)?).ok()?,
        _ => real_signal(oracle, call, input, length)?,
    };
    if call.spectrum == Spectrum::Packed && call.sign < 0 {
        output[1] = output[length];
    }
    output.truncate(counts(call, length).output);
    Some(scaled(&output, call.scale.at(length)))
}

fn buffers(call: &Call, trial: Trial, input: &[f64]) -> Vec<Buffer> {
    let lanes = lanes_of(call);
    let counts = counts(call, trial.length);
    let mut input_room = counts.input;
    let mut output_room = match call.spectrum {
        Spectrum::Full => 2 * trial.length,
        _ => counts.output,
    };
    if trial.in_place {
        input_room = input_room.max(output_room);
        output_room = input_room;
    }

    let mut arrays = Vec::new();
    for lane in 0..2 {
        let mut numbers: Samples = input.iter().skip(lane).step_by(lanes).copied().collect();
        numbers.resize(input_room / lanes, 0.0);
        arrays.push(numbers);
    }
    arrays.resize(SCALE, vec![0.0; output_room / lanes]);

    let mut buffers = Vec::new();
    for numbers in arrays {
        buffers.push(buffer(call, &numbers, trial.offset));
    }
    buffers.push(buffer(call, &[trial.gain()], 0));
    buffers
}

fn buffer(call: &Call, numbers: &[f64], shift: usize) -> Buffer {
    Buffer {
        bytes: experiment::encode(scalar_of(call), numbers),
        shift,
        poison: false,
    }
}

fn pointer_to(buffer: usize) -> Value {
    Value::At(Address::of(Base::Buffer(buffer)))
}

fn arguments(call: &Call, trial: Trial) -> Vec<Value> {
    let output = trial.output_buffer();
    let scale = match call.scale {
        Scaling::Given => pointer_to(SCALE),
        _ => Value::Integer(0),
    };
    let shift = if trial.louder && call.shifts { 2 } else { 0 };
    vec![
        pointer_to(INPUT),
        pointer_to(INPUT + 1),
        pointer_to(output),
        pointer_to(output + 1),
        Value::Integer(trial.length as i64),
        scale,
        Value::Integer(shift),
    ]
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Auditor<'_, '_> {
    /// Calls the model. The error says what went wrong, as a clause without its subject.
    fn run(&mut self, trial: Trial, input: &[f64]) -> Result<Observed, String> {
        let call = self.call;
        let mut request =
            probe::Call::new(Entry::Engine(self.index), arguments(call, trial), BUDGET);
        request.buffers = buffers(call, trial, input);

        let outcome = self.probe.run(std::slice::from_ref(&request));
        let mut outcome = outcome.map_err(|reason| reason.to_string())?;
        let Some(seen) = outcome.observations.pop() else {
            return Err(outcome.failure.map_or("fails".into(), |it| it.to_string()));
        };
        if seen.overruns {
            return Err("writes outside its arrays".into());
        }
        if seen.result == 0 {
            return Err("reports an error".into());
        }

        let lanes = lanes_of(call);
        let mut numbers = Vec::new();
        let mut keeps_input = true;
        for lane in 0..lanes {
            let bytes = &seen.buffers[trial.output_buffer() + lane];
            numbers.push(experiment::decode(scalar_of(call), bytes));
            keeps_input &= seen.buffers[INPUT + lane] == request.buffers[INPUT + lane].bytes;
        }

        let mut output = Samples::new();
        for index in 0..counts(call, trial.length).output {
            output.push(numbers[index % lanes][index / lanes]);
        }
        Ok(Observed {
            output,
            keeps_input,
        })
    }

    /// Runs a trial. A gross fault is blamed on `field`.
    fn check(&mut self, trial: Trial, field: &'static str) -> Result<(), Contradiction> {
        let call = self.call;
        let input = input_for(call, trial);
        let observed = self
            .run(trial, &input)
            .map_err(|what| trial.blame(field, &what))?;
        let Some(wanted) = expected(self.probe, call, &input, trial.length) else {
            return Err(trial.blame(field, "cannot be checked"));
        };
        let wanted = scaled(&wanted, trial.gain());

        // The accuracy of floats is relative, and that of integers is in steps of one.
        let (relative, _) = distance(&wanted, &observed.output);
        let mut steps = 0.0_f64;
        for (wanted, got) in wanted.iter().zip(&observed.output) {
            steps = steps.max((wanted - got).abs());
        }
        let is_float = call.element.is_float();
        let error = if is_float { relative } else { steps };

        if error <= call.accuracy {
            if call.keeps_input && !trial.in_place && !observed.keeps_input {
                return Err(trial.blame("keeps_input", "overwrites its input"));
            }
            Ok(())
        } else if relative < GROSS || !is_float && steps <= 8.0 * call.accuracy {
            Err(trial.blame("accuracy", &format!("has an error of {error:.2e}")))
        } else {
            Err(trial.blame(field, "does not give this transform"))
        }
    }

    /// Runs the first trial. If it fails, many fields could be untrue, so it tries to find out which is.
    fn check_plain(&mut self, plain: Trial) -> Result<(), Contradiction> {
        let suspects = match self.call.spectrum {
            Spectrum::Complex => "element`, `layout` or `call",
            _ => "element`, `spectrum` or `call",
        };
        let Err(mut contradiction) = self.check(plain, suspects) else {
            return Ok(());
        };
        if contradiction.field != suspects {
            return Err(contradiction);
        }

        let in_place = !plain.in_place;
        if self.check(Trial { in_place, ..plain }, suspects).is_ok() {
            contradiction.field = "aliasing";
            return Err(contradiction);
        }
        Err(self.explain(plain).unwrap_or(contradiction))
    }

    /// The one field that would explain the model's output if it had another value.
    fn explain(&mut self, trial: Trial) -> Option<Contradiction> {
        let call = self.call;
        let input = input_for(call, trial);
        let got = self.run(trial, &input).ok()?.output;

        if let Some(factor) = self.fitting_factor(call, &input, &got, trial.length) {
            return Some(trial.blame("scale", &format!("gives {factor:.4} times as much")));
        }

        let mut guess = call.clone();
        let field = match call.spectrum {
            Spectrum::Complex => {
                guess.sign = -call.sign;
                "sign"
            }
            Spectrum::Packed => {
                guess.spectrum = Spectrum::Half;
                "spectrum"
            }
            Spectrum::Half | Spectrum::Full => {
                guess.spectrum = Spectrum::Packed;
                "spectrum"
            }
        };
        self.fitting_factor(&guess, &input, &got, trial.length)?;
        let what = format!("it has another {field}");
        Some(Contradiction { field, what })
    }

    /// If `got` is a multiple of what a call so described gives, the factor between them.
    fn fitting_factor(
        &mut self,
        call: &Call,
        input: &[f64],
        got: &[f64],
        length: usize,
    ) -> Option<f64> {
        let wanted = expected(self.probe, call, input, length)?;
        let count = wanted.len().min(got.len());
        let wanted = &wanted[..count];
        let got = &got[..count];

        let factor = dot(wanted, got) / dot(wanted, wanted);
        let (error, _) = distance(&scaled(wanted, factor), got);
        if error < GROSS { Some(factor) } else { None }
    }
}
