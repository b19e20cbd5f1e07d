//! Holds a target description against its own model, and names the field that is contradicted.

use crate::frontend::c::probe::{Export, Server};
use crate::harness::experiment::noise;
use crate::harness::probe::{Address, Base, Buffer, Entry, Probe, Value};
use crate::harness::{experiment, probe};
use crate::ir::{Integer, Pointee, Scalar, Type};
use crate::operator::Oracle;
use crate::operator::dft;
use crate::operator::samples::{Samples, distance, scaled};
use facc_core::error::Error;
use facc_core::request::Request;
use facc_core::target::{Aliasing, Call, Description, Scaling, Spectrum};
use facc_core::{device, parallel, toolchain};
use std::path::PathBuf;

/// Longer sizes are tried only if an adapter comes to use them.
const LONGEST: usize = 8192;
/// An error from here on is no matter of accuracy.
const GROSS: f64 = 0.02;

/// One way to call the model.
#[derive(Clone, Copy)]
struct Trial {
    length: usize,
    offset: usize,
    in_place: bool,
    /// Whether `scale` or `shift` asks for four times the result.
    louder: bool,
    /// Whether integers fill all their `bits`.
    full: bool,
}

struct Auditor<'a, 'l> {
    probe: &'a mut Probe<'l>,
    index: usize,
    call: &'a Call,
}

/// A field, and what the model did.
type Finding = (&'static str, String);

impl Auditor<'_, '_> {
    fn scalar(&self) -> Scalar {
        [Scalar::F32, Scalar::F64, Scalar::I16, Scalar::I32][self.call.element as usize]
    }

    /// How many numbers go in and come out, by this description.
    fn counts(call: &Call, length: usize) -> (usize, usize) {
        let bins = if call.spectrum == Spectrum::Packed {
            length
        } else {
            length + 2
        };
        match (call.spectrum, call.sign) {
            (Spectrum::Complex, _) => (2 * length, 2 * length),
            (_, ..0) => (length, bins),
            _ => (bins, length),
        }
    }

    fn input(&self, trial: Trial) -> Samples {
        let (call, count) = (self.call, Self::counts(self.call, trial.length).0);
        let mut numbers = noise(count, trial.length as u64, self.scalar());
        if call.spectrum == Spectrum::Half && call.sign > 0 {
            (numbers[1], numbers[count - 1]) = (0.0, 0.0);
        }
        let most = 2f64.powi(call.bits.min(8 * call.element.bytes() as u32) as i32 - 1) - 1.0;
        let level = most
            / (call.scale.at(trial.length) * trial.length as f64)
            / if trial.full { 1.0 } else { 8.0 };
        if call.element.is_float() {
            numbers
        } else {
            numbers
                .iter()
                .map(|number| (number * level).trunc())
                .collect()
        }
    }

    /// What a call so described gives, with the lanes interleaved.
    fn expected(&mut self, call: &Call, input: &[f64], length: usize) -> Option<Samples> {
        let mut bins = match (call.spectrum, call.sign) {
            (Spectrum::Complex, sign) => self.probe.dft(input, sign, 1, false).ok()?,
            (_, ..0) => dft::real_bins(self.probe, input.get(..length)?).ok()?,
            _ => {
                let last = *input.get(if call.spectrum == Spectrum::Packed {
                    1
                } else {
                    length
                })?;
                let mut bins = [
                    &[input[0], 0.0],
                    &scaled(&input[2..length], 2.0)[..],
                    &[last],
                ]
                .concat();
                bins.resize(2 * length, 0.0);
                self.probe
                    .dft(&bins, 1, 1, false)
                    .ok()?
                    .into_iter()
                    .step_by(2)
                    .collect()
            }
        };
        if call.spectrum == Spectrum::Packed && call.sign < 0 {
            bins[1] = bins[length];
        }
        bins.truncate(Self::counts(call, length).1);
        Some(scaled(&bins, call.scale.at(length)))
    }

    /// Gives the output and whether the input was kept, or what went wrong.
    fn run(&mut self, trial: Trial, input: &[f64]) -> Result<(Samples, bool), String> {
        let (call, scalar, lanes) = (
            self.call,
            self.scalar(),
            if self.call.split { 2 } else { 1 },
        );
        let (given, wanted) = Self::counts(call, trial.length);
        let room = if call.spectrum == Spectrum::Full {
            2 * trial.length
        } else {
            wanted
        };
        let lane = |index: usize| {
            let own = input
                .iter()
                .skip(index % 2)
                .step_by(lanes)
                .copied()
                .filter(|_| index < 2);
            let count = if trial.in_place {
                given.max(room)
            } else {
                [given, room][index / 2]
            } / lanes;
            let bytes = experiment::encode(
                scalar,
                &Vec::from_iter(own.chain(std::iter::repeat(0.0)).take(count)),
            );
            Buffer {
                bytes,
                shift: trial.offset,
                poison: false,
            }
        };
        let gain = experiment::encode(scalar, &[if trial.louder { 4.0 } else { 1.0 }]);
        let at = |index: usize| Value::At(Address::of(Base::Buffer(index)));
        let (first, shift) = (
            if trial.in_place { 0 } else { 2 },
            if trial.louder && call.shifts { 2 } else { 0 },
        );
        let scale = if call.scale == Scaling::Given {
            at(4)
        } else {
            Value::Integer(0)
        };
        let arguments = vec![
            at(0),
            at(1),
            at(first),
            at(first + 1),
            Value::Integer(trial.length as i64),
            scale,
            Value::Integer(shift),
        ];
        let buffers = (0..4)
            .map(lane)
            .chain([Buffer {
                bytes: gain,
                shift: 0,
                poison: false,
            }])
            .collect();
        let request = probe::Call {
            buffers,
            ..probe::Call::new(Entry::Engine(self.index), arguments, 1 << 20)
        };
        let mut outcome = self
            .probe
            .run(std::slice::from_ref(&request))
            .map_err(|reason| reason.to_string())?;
        let seen = outcome
            .observations
            .pop()
            .ok_or_else(|| outcome.failure.map_or("fails".into(), |it| it.to_string()))?;
        if seen.overruns || seen.result == 0 {
            return Err(if seen.overruns {
                "writes outside its arrays"
            } else {
                "reports an error"
            }
            .into());
        }
        let numbers: Vec<Samples> = seen.buffers[first..first + lanes]
            .iter()
            .map(|bytes| experiment::decode(scalar, bytes))
            .collect();
        let is_kept = (0..lanes).all(|index| seen.buffers[index] == request.buffers[index].bytes);
        Ok((
            (0..wanted)
                .map(|at| numbers[at % lanes][at / lanes])
                .collect(),
            is_kept,
        ))
    }

    /// A gross fault is laid at `field`.
    fn check(&mut self, trial: Trial, field: &'static str) -> Result<(), Finding> {
        let (call, input) = (self.call, self.input(trial));
        let at = |what: String| format!("at {} points it {what}", trial.length);
        let (got, is_kept) = self.run(trial, &input).map_err(|what| (field, at(what)))?;
        let wanted = self
            .expected(call, &input, trial.length)
            .ok_or_else(|| (field, at("cannot be checked".into())))?;
        let wanted = scaled(&wanted, if trial.louder { 4.0 } else { 1.0 });
        let (relative, _) = distance(&wanted, &got);
        let steps = wanted
            .iter()
            .zip(&got)
            .map(|(a, b)| (a - b).abs())
            .fold(0.0, f64::max);
        let error = if call.element.is_float() {
            relative
        } else {
            steps
        };
        if error <= call.accuracy {
            let is_right = is_kept || trial.in_place || !call.keeps_input;
            return if is_right {
                Ok(())
            } else {
                Err(("keeps_input", at("overwrites its input".into())))
            };
        }
        Err(
            match relative < GROSS || !call.element.is_float() && steps <= 8.0 * call.accuracy {
                true => ("accuracy", at(format!("has an error of {error:.2e}"))),
                false => (field, at("does not give this transform".into())),
            },
        )
    }

    /// Which one field, if it were otherwise, would explain what the model gives.
    fn explain(&mut self, trial: Trial) -> Option<Finding> {
        let (call, input) = (self.call, self.input(trial));
        let got = self.run(trial, &input).ok()?.0;
        let other = if call.spectrum == Spectrum::Packed {
            Spectrum::Half
        } else {
            Spectrum::Packed
        };
        let mut guesses = vec![("scale", call.clone())];
        guesses.push(match call.spectrum {
            Spectrum::Complex => (
                "sign",
                Call {
                    sign: -call.sign,
                    ..call.clone()
                },
            ),
            _ => (
                "spectrum",
                Call {
                    spectrum: other,
                    ..call.clone()
                },
            ),
        });
        guesses.into_iter().find_map(|(field, guess)| {
            let wanted = self.expected(&guess, &input, trial.length)?;
            let count = wanted.len().min(got.len());
            let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
            let factor = dot(&wanted, &got) / dot(&wanted[..count], &wanted);
            let what = match field {
                "scale" => format!(
                    "at {} points it gives {factor:.4} times as much",
                    trial.length
                ),
                _ => format!("it has another {field}"),
            };
            (distance(&scaled(&wanted[..count], factor), &got[..count]).0 < GROSS)
                .then_some((field, what))
        })
    }

    fn audit(&mut self) -> Result<(), Finding> {
        let call = self.call;
        let mut sizes: Vec<usize> = call
            .sizes
            .iter()
            .copied()
            .filter(|size| *size <= LONGEST.max(call.sizes[0]))
            .collect();
        // One from the middle goes first, so that a fault at either end is laid at the sizes.
        sizes.rotate_left(call.sizes.iter().filter(|size| **size <= 512).count() / 2);
        let in_place = call.aliasing == Aliasing::InPlace;
        let plain = Trial {
            length: sizes[0],
            offset: 0,
            in_place,
            louder: false,
            full: false,
        };
        let is_real = call.spectrum != Spectrum::Complex;
        match self.check(
            plain,
            if is_real {
                "element`, `spectrum` or `call"
            } else {
                "element`, `layout` or `call"
            },
        ) {
            Err(finding) if ["accuracy", "keeps_input"].contains(&finding.0) => {
                return Err(finding);
            }
            Err(finding)
                if self
                    .check(
                        Trial {
                            in_place: !in_place,
                            ..plain
                        },
                        "",
                    )
                    .is_ok() =>
            {
                return Err(("aliasing", finding.1));
            }
            Err(finding) => return Err(self.explain(plain).unwrap_or(finding)),
            Ok(()) => {}
        }
        sizes[1..]
            .iter()
            .try_for_each(|&length| self.check(Trial { length, ..plain }, "sizes"))?;
        let trials = [
            (
                call.alignment < 64,
                "alignment",
                Trial {
                    offset: call.alignment,
                    ..plain
                },
            ),
            (
                call.aliasing == Aliasing::Either,
                "aliasing",
                Trial {
                    in_place: true,
                    ..plain
                },
            ),
            (
                call.shifts,
                "shift",
                Trial {
                    louder: true,
                    ..plain
                },
            ),
            (
                call.scale == Scaling::Given,
                "scale",
                Trial {
                    louder: true,
                    ..plain
                },
            ),
            (
                !call.element.is_float(),
                "bits",
                Trial {
                    full: true,
                    ..plain
                },
            ),
        ];
        trials
            .into_iter()
            .filter(|(applies, ..)| *applies)
            .try_for_each(|(_, field, trial)| self.check(trial, field))
    }
}

pub(super) fn audit(
    request: &Request,
    description: &Description,
    server: &Server,
    model: &[PathBuf],
) -> Result<(), Error> {
    let integer = |c_name: &'static str| {
        Type::Integer(Integer {
            c_name,
            bytes: 4,
            signed: true,
            named: Vec::new(),
            counts: None,
        })
    };
    let pointer = || Type::Pointer(Pointee::default());
    let export = |index: usize| Export {
        entry: Entry::Engine(index),
        symbol: device::symbol(&request.symbol_prefix(), index),
        parameters: vec![
            pointer(),
            pointer(),
            pointer(),
            pointer(),
            integer("__SIZE_TYPE__"),
            pointer(),
            integer("int"),
        ],
        result: integer("int"),
    };
    let library = server.link(
        request,
        "model",
        model,
        &Vec::from_iter((0..description.calls.len()).map(export)),
        &[],
    );
    let library = library.map_err(|message| {
        description.error(format!(
            "`model` does not link: {}",
            toolchain::gist(&message)
        ))
    })?;
    let audit = |probe: &mut Probe, (index, call): (usize, &Call)| {
        Auditor { probe, index, call }
            .audit()
            .map_err(|(field, what)| {
                description.error(format!(
                    "`{field}` of transform {} is contradicted by the model: {what}",
                    index + 1
                ))
            })
    };
    parallel::map_with(
        request.environment.jobs,
        description.calls.iter().enumerate().collect(),
        || Probe::new(&library),
        audit,
    )
    .into_iter()
    .collect()
}
