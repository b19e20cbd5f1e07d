//! Recognises a transform between real samples and their spectrum, in either direction.

use super::packing::{self, Direction};
use super::window::{self, Taper};
use super::{FEWEST_REAL_POINTS, INPUT, Match, one_row, scale, suits_relative};
use crate::infer::evidence::{Evidence, Layout, Recognised};
use crate::operator::dft::{self, Bins, Packing, Run, Transform};
use crate::operator::samples::Samples;
use crate::operator::{Oracle, SizeExpr};
use crate::spec::{Operand, Signal};
use facc_core::reason::Reason;

struct Search<'a> {
    oracle: &'a mut dyn Oracle,
    evidence: &'a Evidence<'a>,
    signal: Signal,
    taper: Option<Taper>,
    best: Option<Recognised>,
}

/// Real samples that one side of the call may be, and their whole DFT.
struct TimeSide {
    layout: Layout,
    samples: Samples,
    bins: Samples,
}

/// If a `taper` is given, the samples are taken to be multiplied by it before a forward transform.
pub(super) fn recognise(
    oracle: &mut dyn Oracle,
    evidence: &Evidence,
    signal: Signal,
    taper: Option<Taper>,
) -> Result<Option<Recognised>, Reason> {
    if evidence.shape.points < FEWEST_REAL_POINTS {
        return Ok(None);
    }

    let mut search = Search {
        oracle,
        evidence,
        signal,
        taper,
        best: None,
    };
    search.try_direction(Direction::ToSpectrum)?;
    search.try_direction(Direction::FromSpectrum)?;
    Ok(search.best)
}

/// Where the spectrum may lie. Each length is given for one array, and for each of two.
pub(super) fn spectrum_layouts(
    evidence: &Evidence,
    signal: Signal,
    direction: Direction,
) -> Vec<Layout> {
    let length = signal.length();
    let with_mirror_image = (length.times(2), Some(length));
    let all_pairs = (SizeExpr::new(2, 2), Some(SizeExpr::new(1, 1)));
    let one_spare = (SizeExpr::new(2, 1), None);
    let dense = match signal {
        Signal::Real => (length, Some(SizeExpr::POINTS)),
        _ => (length, None),
    };
    let lengths = match direction {
        Direction::ToSpectrum => vec![with_mirror_image, all_pairs, one_spare, dense],
        Direction::FromSpectrum => vec![dense, all_pairs],
    };

    let mut layouts = Vec::new();
    for (count, split) in lengths {
        layouts.extend(evidence.real_layouts(count, split));
    }
    if direction == Direction::ToSpectrum {
        // The imaginary parts of the two real bins may be left as they were.
        layouts.retain(|layout| evidence.can_be_output(&layout.operand, 2));
    }
    layouts
}

/// Where the real samples may lie.
pub(super) fn sample_layouts(evidence: &Evidence, signal: Signal) -> Vec<Layout> {
    let mut layouts = evidence.real_layouts(signal.length(), None);
    layouts.extend(evidence.real_part_layouts(signal.length()));
    layouts
}

impl Search<'_> {
    fn try_direction(&mut self, direction: Direction) -> Result<(), Reason> {
        let spectra = spectrum_layouts(self.evidence, self.signal, direction);
        if spectra.is_empty() {
            return Ok(());
        }

        let mut all_packed = Vec::new();
        for spectrum in &spectra {
            all_packed.push(match direction {
                Direction::ToSpectrum => self.evidence.after(&spectrum.operand),
                Direction::FromSpectrum => self.evidence.before(&spectrum.operand),
            });
        }

        for layout in sample_layouts(self.evidence, self.signal) {
            let Some(samples) = self.samples(&layout.operand, direction) else {
                continue;
            };
            let time = TimeSide {
                layout,
                bins: dft::real_bins(self.oracle, &samples)?,
                samples,
            };
            for (&spectrum, packed) in spectra.iter().zip(&all_packed) {
                self.try_pair(&time, (spectrum, packed), direction)?;
            }
        }
        Ok(())
    }

    /// The real samples, if they can lie in this operand.
    fn samples(&self, operand: &Operand, direction: Direction) -> Option<Samples> {
        let evidence = self.evidence;
        match (direction, self.taper) {
            (Direction::ToSpectrum, None) => Some(evidence.before(operand)),
            (Direction::ToSpectrum, Some(taper)) if operand.step == 1 => {
                Some(window::tapered(&evidence.before(operand), taper))
            }
            (Direction::FromSpectrum, None) if evidence.can_be_output(operand, 0) => {
                Some(evidence.after(operand))
            }
            _ => None,
        }
    }

    fn try_pair(
        &mut self,
        time: &TimeSide,
        (spectrum, packed): (Layout, &[f64]),
        direction: Direction,
    ) -> Result<(), Reason> {
        let evidence = self.evidence;
        let (input, output) = match direction {
            Direction::ToSpectrum => (time.layout, spectrum),
            Direction::FromSpectrum => (spectrum, time.layout),
        };
        if !evidence.can_feed(&input.operand, &output.operand) {
            return Ok(());
        }
        if self.taper.is_some() && !suits_relative(evidence, &input.operand, &output.operand) {
            return Ok(());
        }
        if evidence.scalar(&time.layout.operand).is_float()
            && !evidence.scalar(&spectrum.operand).is_float()
        {
            return Ok(());
        }

        let Some(mut found) = self.identify(time, (&spectrum.operand, packed), direction)? else {
            return Ok(());
        };
        // One number may be near a bin by chance, so a far closer fit beats an earlier one.
        if self
            .best
            .as_ref()
            .is_none_or(|best| found.error < best.error / 10.0)
        {
            if self.taper.is_some() {
                window::add_unmeasured(&mut found.transform, INPUT);
            }
            self.best = Some(found.between(evidence, input, output, self.signal));
        }
        Ok(())
    }

    fn identify(
        &mut self,
        time: &TimeSide,
        (spectrum, packed): (&Operand, &[f64]),
        direction: Direction,
    ) -> Result<Option<Match>, Reason> {
        let length = time.samples.len();
        let arrays = spectrum.lanes().count();
        let Some(mut packing) = packing::derive(&time.bins, packed, arrays, direction) else {
            return Ok(None);
        };

        let mut packed = packed.to_vec();
        if direction == Direction::ToSpectrum {
            let untouched = self.untouched(spectrum, &packed);
            let Some(skipped) = skipped_runs(&packing, &untouched, length) else {
                return Ok(None);
            };
            for run in &skipped {
                packed[packing.start(run, length)] = 0.0;
            }
            packing.skipped = skipped;
        }

        let (sign, input, output) = match direction {
            Direction::ToSpectrum => (-1, &time.samples, &packed),
            Direction::FromSpectrum => (1, &packed, &time.samples),
        };
        let mut transform = Transform::plain(sign);
        transform.packing = Some(packing);
        scale::fit(self.oracle, transform, input, output, one_row(length))
    }

    /// The indices of the spectrum's numbers that the call is known to have left as they were.
    fn untouched(&self, spectrum: &Operand, after: &[f64]) -> Vec<usize> {
        let mut untouched = Vec::new();
        if !self.evidence.scalar(spectrum).is_float() || self.evidence.is_new(spectrum.re.array) {
            return untouched;
        }

        let before = self.evidence.before(spectrum);
        for (index, number) in after.iter().enumerate() {
            if number.to_bits() == before[index].to_bits() {
                untouched.push(index);
            }
        }
        untouched
    }
}

/// The runs that a forward transform does not write: none, or all the imaginary parts of the real bins.
/// Gives `None` if anything else is `untouched`, since the spectrum is then shorter than this packing.
fn skipped_runs(packing: &Packing, untouched: &[usize], length: usize) -> Option<Vec<Run>> {
    let mut skipped = Vec::new();
    let mut without_gain = 0;
    for run in &packing.runs {
        if run.gain != 0.0 {
            continue;
        }
        without_gain += 1;

        let index = packing.start(run, length);
        if untouched.contains(&index) && follows_real_bin(packing, index, length) {
            skipped.push(*run);
        }
    }

    if skipped.len() == untouched.len() && (skipped.is_empty() || skipped.len() == without_gain) {
        return Some(skipped);
    }
    None
}

/// Whether the number at `index` is the second of a pair whose first is a real bin.
fn follows_real_bin(packing: &Packing, index: usize, length: usize) -> bool {
    index % 2 == 1
        && packing.runs.iter().any(|run| {
            run.bins != Bins::Inner && run.gain != 0.0 && packing.start(run, length) + 1 == index
        })
}
