//! Fits a DFT to one call. What changed shows where the output may lie, and the values show which
//! numbers were the input.

use super::{kind, order, real, window};
use crate::harness::experiment;
use crate::harness::probe::Probe;
use crate::ir::{Element, Scalar};
use crate::operator::Extent;
use crate::operator::dft;
use crate::operator::dft::{Bins, Kind, Order, Packing, Run, Scale, Transform};
use crate::operator::samples;
use crate::operator::samples::Samples;
use crate::operator::{Shape, SizeExpr};
use crate::spec::Axes;
use crate::spec::{Array, Interface, Lane, Operand, Pitch, Port, Role, Rows, Signal};
use facc_core::reason::Reason;

/// Far looser than what is accepted in the end, so that a near miss is reported as one.
pub(super) const NEAR: f64 = 0.03;

/// What one array held before and after the call.
pub(super) struct Seen {
    port: usize,
    element: Element,
    before: Vec<u8>,
    after: Vec<u8>,
    /// The indices of the numbers that changed, in order.
    pub changed: Vec<usize>,
}

impl Seen {
    pub fn new(ports: &[Port], port: usize, before: Vec<u8>, after: &[u8]) -> Option<Seen> {
        const CHUNK: usize = 256;
        let element = ports[port].element()?.clone();
        let (width, mut changed) = (element.scalar.bytes(), Vec::new());
        for (index, (old, new)) in before
            .chunks(CHUNK)
            .zip(after.chunks(CHUNK))
            .enumerate()
            .filter(|(_, (a, b))| a != b)
        {
            let numbers = old
                .chunks_exact(width)
                .zip(new.chunks_exact(width))
                .enumerate();
            changed.extend(
                numbers
                    .filter(|(_, (a, b))| a != b)
                    .map(|(at, _)| index * CHUNK / width + at),
            );
        }
        Some(Seen {
            port,
            element,
            before,
            after: after.to_vec(),
            changed,
        })
    }
}

/// A layout, and the extent of its arrays.
type Side = (Operand, SizeExpr);
type Found = Option<(Interface, Transform, f64)>;

pub(super) struct Search<'a, 'l> {
    pub probe: &'a mut Probe<'l>,
    pub ports: &'a [Port],
    pub seen: &'a [Seen],
    pub shape: Shape,
    /// Whether the function may use its arrays beyond their samples.
    pub may_spill: bool,
    /// The ports that are neither input nor output.
    pub working: &'a [usize],
    /// Whether windows are looked for: any on complex numbers, and the usual shapes on real ones.
    pub windows: [bool; 2],
}

fn lane(array: usize, per_point: usize, fixed: usize) -> Lane {
    Lane {
        array,
        offset: SizeExpr {
            per_point,
            fixed: fixed as isize,
        },
    }
}

impl Search<'_, '_> {
    pub fn any(&mut self, odd: bool) -> Result<Found, Reason> {
        if self.seen.iter().all(|array| array.changed.is_empty()) {
            return Ok(None);
        }
        if odd {
            return self.real(Signal::OddReal, None);
        }
        let mut found = self.complex(false)?;
        if self.shape.rows == 1 {
            // A real transform may leave the complex one that it is built on behind.
            if found
                .as_ref()
                .is_none_or(|(interface, ..)| interface.arrays.iter().any(|array| array.scratch))
            {
                found = self.real(Signal::Real, None)?.or(found);
            }
            found = if found.is_none() {
                self.complex(true)?
            } else {
                found
            };
            // And a relative may leave the DFT that it is built on.
            if found
                .as_ref()
                .is_none_or(|(interface, ..)| interface.arrays.iter().any(|array| array.scratch))
            {
                found = self.related(None)?.or(found);
            }
            for shape in window::SHAPES
                .into_iter()
                .filter(|_| self.windows[1])
                .collect::<Vec<_>>()
            {
                found = if found.is_none() {
                    self.real(Signal::Real, Some(shape))?
                } else {
                    found
                };
                found = if found.is_none() {
                    self.related(Some(shape))?
                } else {
                    found
                };
            }
        }
        Ok(found)
    }

    /// Whether the runtime takes a relative between these.
    fn can_relate(&self, input: &Operand, output: &Operand) -> bool {
        self.scalar(input) == self.scalar(output)
            && self.scalar(input).is_float()
            && !self.is_new(input.re.array)
            && [input, output]
                .iter()
                .all(|layout| layout.pitch != Pitch::Pointed)
    }

    fn related(&mut self, shape: Option<window::Shape>) -> Result<Found, Reason> {
        let points = self.shape.points;
        let kins =
            Kind::real().filter(|kind| shape.is_none() || matches!(kind, Kind::Mdct | Kind::Imdct));
        let mut kins = Vec::from_iter(kins.filter(|_| points >= real::FEWEST_POINTS));
        kins.sort_by_key(|kind| kind.counts().map(|count| count.at(points)));
        for kins in kins.chunk_by(|a, b| a.counts() == b.counts()) {
            let [inputs, outputs] = kins[0].counts().map(|count| self.reals(count, None));
            for output in outputs
                .iter()
                .filter(|(layout, _)| self.is_written(layout, 0))
                .collect::<Vec<_>>()
            {
                let got = self.read(&output.0, true);
                for input in inputs
                    .iter()
                    .filter(|input| self.can_relate(&input.0, &output.0))
                    .collect::<Vec<_>>()
                {
                    let given = self.read(&input.0, false);
                    if let Some((transform, error)) =
                        kind::identify(self.probe, kins, &given, &got, points, shape)?
                    {
                        let signal = Signal::Related(transform.kind().length());
                        return Ok(Some((
                            self.interface(*input, *output, signal),
                            transform,
                            error,
                        )));
                    }
                }
            }
        }
        Ok(None)
    }

    fn scalar(&self, layout: &Operand) -> Scalar {
        self.seen[layout.re.array].element.scalar
    }

    fn is_new(&self, array: usize) -> bool {
        self.ports[self.seen[array].port].is_new()
    }

    /// `None` if it does not fit into its arrays, or if they are of different kinds.
    fn side(
        &self,
        re: Lane,
        im: Option<Lane>,
        step: usize,
        count: SizeExpr,
        extent: SizeExpr,
    ) -> Option<Side> {
        let kind = |lane: Lane| {
            let array = &self.seen[lane.array];
            (
                array.element.scalar,
                self.is_new(lane.array),
                matches!(self.ports[array.port].role, Role::Rows(_)),
            )
        };
        let pitch = if kind(re).2 {
            Pitch::Pointed
        } else {
            Pitch::Spaced(extent, None)
        };
        let layout = Operand {
            re,
            im,
            step,
            stride: None,
            pitch,
            count,
            axes: Axes::ROWS_OF_POINTS,
        };
        let bytes = extent.at(self.shape.points) * self.shape.rows * kind(re).0.bytes();
        layout
            .lanes()
            .all(|lane| {
                kind(lane) == kind(re)
                    && bytes <= self.seen[lane.array].after.len()
                    && !self.working.contains(&self.seen[lane.array].port)
            })
            .then_some((layout, extent))
    }

    /// The ways in which complex numbers may lie in the arrays. The real part comes first: the other
    /// way round is the same transform with the other sign.
    fn pairs(&self) -> Vec<Side> {
        let mut all = Vec::new();
        let mut add = |re: Lane, im: Lane, step: usize, per_point: usize, fixed: usize| {
            all.extend(self.side(
                re,
                Some(im),
                step,
                SizeExpr::POINTS,
                SizeExpr {
                    per_point,
                    fixed: fixed as isize,
                },
            ));
        };
        for (a, Seen { element, .. }) in self.seen.iter().enumerate() {
            if element.members.len() == element.length {
                // Arrays that count from one leave a number or a pair unused.
                (0..3).for_each(|skip| add(lane(a, 0, skip), lane(a, 0, skip + 1), 2, 2, skip));
                add(lane(a, 0, 0), lane(a, 1, 0), 1, 2, 0);
            }
            for (index, &first) in element
                .members
                .iter()
                .enumerate()
                .filter(|_| (3..=16).contains(&element.length))
            {
                let rest = element.members[index + 1..].iter();
                rest.for_each(|&second| {
                    add(
                        lane(a, 0, first),
                        lane(a, 0, second),
                        element.length,
                        element.length,
                        0,
                    )
                });
            }
            for b in a + 1..self.seen.len() {
                (0..2).for_each(|skip| add(lane(a, 0, skip), lane(b, 0, skip), 1, 1, skip));
            }
        }
        all
    }

    /// The ways in which so many real numbers may lie in one array, and if `halves` is given, so many in each of two.
    fn reals(&self, count: SizeExpr, halves: Option<SizeExpr>) -> Vec<Side> {
        let mut all = Vec::new();
        for (skip, a) in (0..2).flat_map(|skip| (0..self.seen.len()).map(move |a| (skip, a))) {
            let longer = |count: SizeExpr| SizeExpr {
                fixed: count.fixed + skip as isize,
                ..count
            };
            all.extend(self.side(lane(a, 0, skip), None, 1, count, longer(count)));
            for (b, count) in (a + 1..self.seen.len()).filter_map(|b| Some((b, halves?))) {
                all.extend(self.side(
                    lane(a, 0, skip),
                    Some(lane(b, 0, skip)),
                    1,
                    count,
                    longer(count),
                ));
            }
        }
        all
    }

    /// Whether it can be the output, if so many numbers of a lane are left alone. An integer may stay as it was by chance.
    fn is_written(&self, layout: &Operand, skipped: usize) -> bool {
        let (count, allocates) = (
            layout.count.at(self.shape.points),
            (0..self.seen.len()).any(|array| self.is_new(array)),
        );
        let is_changed = |lane: Lane| {
            let array = &self.seen[lane.array];
            let starts = experiment::row_starts(
                layout,
                lane,
                &self.shape,
                array.after.len() / array.element.scalar.bytes(),
            );
            let places = starts.flat_map(|start| (0..count).map(move |k| start + k * layout.step));
            let spared = if array.element.scalar.is_float() {
                skipped
            } else {
                count / 8
            };
            places
                .filter(|at| array.changed.binary_search(at).is_err())
                .nth(spared)
                .is_none()
        };
        self.is_new(layout.re.array) == allocates && layout.lanes().all(is_changed)
    }

    fn read(&self, layout: &Operand, after: bool) -> Samples {
        let buffers: Vec<&[u8]> = self
            .seen
            .iter()
            .map(|array| {
                if after {
                    &array.after[..]
                } else {
                    &array.before[..]
                }
            })
            .collect();
        experiment::read(&buffers, layout, self.scalar(layout), &self.shape)
    }

    fn can_feed(&self, input: &Operand, output: &Operand) -> bool {
        !self.is_new(input.re.array)
            && (self.scalar(output).is_float() || !self.scalar(input).is_float())
    }

    fn complex(&mut self, listed: bool) -> Result<Found, Reason> {
        let (all, mut fits) = (self.pairs(), Vec::new());
        let extent = Extent {
            length: self.shape.points,
            rows: self.shape.rows,
            across: true,
        };
        let swapped = |(layout, extent): Side| {
            Some((
                Operand {
                    re: layout.im?,
                    im: Some(layout.re),
                    ..layout
                },
                extent,
            ))
        };
        let outputs = all
            .iter()
            .filter(|(layout, _)| self.is_written(layout, 0))
            .flat_map(|side| [Some(*side), swapped(*side)]);
        for output in outputs.flatten().collect::<Vec<Side>>() {
            let bins = self.read(&output.0, true);
            for input in &all {
                // The runtime takes arrays that are the same or apart.
                if !self.can_feed(&input.0, &output.0)
                    || (input.0 != output.0
                        && input.0.lanes().any(|lane| output.0.uses(lane.array)))
                {
                    continue;
                }
                let samples = self.read(&input.0, false);
                let found = match listed {
                    true if self.scalar(&input.0).is_float() => {
                        match identify(self.probe, &samples, &dft::conjugate(&bins), extent)? {
                            Some((transform, error)) => Some((
                                Transform {
                                    conjugated: true,
                                    ..transform
                                },
                                error,
                            )),
                            None => order::identify(self.probe, &samples, &bins, extent)?,
                        }
                    }
                    true => None,
                    false => identify(self.probe, &samples, &bins, extent)?,
                };
                let found = match found {
                    None if listed && self.can_relate(&input.0, &output.0) => {
                        kind::complex(self.probe, &samples, &bins, self.windows[0])?
                    }
                    found => found,
                };
                fits.extend(found.map(|(transform, error)| {
                    (
                        self.interface(*input, output, Signal::Complex),
                        transform,
                        error,
                    )
                }));
            }
        }
        // Working that is left behind may be a DFT too, in a scrambled order or in the input's place.
        Ok(fits.into_iter().min_by_key(|(interface, transform, _)| {
            (
                transform.output != Order::Natural,
                interface.inputs[0] == interface.output,
            )
        }))
    }

    fn real(&mut self, signal: Signal, shape: Option<window::Shape>) -> Result<Found, Reason> {
        let (length, amount) = (signal.length(), |per_point: usize, fixed: isize| SizeExpr {
            per_point,
            fixed,
        });
        // A spectrum has as many numbers as there are samples, room for all of the real bins, or its mirror image too.
        let dense = (
            length,
            Some(amount(1, 0)).filter(|_| signal == Signal::Real),
        );
        let (whole, mirrored) = (
            (amount(2, 2), Some(amount(1, 1))),
            (length.times(2), Some(length)),
        );
        let mut samples = self.reals(length, None);
        // The samples may also be the real parts of complex numbers.
        let structs = (0..self.seen.len()).filter(|array| self.seen[*array].element.length == 2);
        samples
            .extend(structs.filter_map(|array| {
                self.side(lane(array, 0, 0), None, 2, length, length.times(2))
            }));
        let mut best: Found = None;
        for (forward, sizes) in [
            (true, &[mirrored, whole, (amount(2, 1), None), dense][..]),
            (false, &[dense, whole]),
        ] {
            let mut spectra: Vec<Side> = sizes
                .iter()
                .flat_map(|(count, halves)| self.reals(*count, *halves))
                .collect();
            spectra.retain(|(layout, _)| {
                self.shape.points >= real::FEWEST_POINTS && (!forward || self.is_written(layout, 2))
            });
            for time in samples.iter().filter(|_| !spectra.is_empty()) {
                if !forward && !self.is_written(&time.0, 0) {
                    continue;
                }
                let mut numbers = self.read(&time.0, !forward);
                match shape {
                    Some(shape) if forward && time.0.step == 1 => {
                        numbers = window::shaped(&numbers, shape)
                    }
                    Some(_) => continue,
                    None => {}
                }
                let bins = dft::real_bins(self.probe, &numbers)?;
                for spectrum in &spectra {
                    let (input, output) = if forward {
                        (*time, *spectrum)
                    } else {
                        (*spectrum, *time)
                    };
                    if !self.can_feed(&input.0, &output.0)
                        || shape.is_some() && !self.can_relate(&input.0, &output.0)
                        || (!self.scalar(&spectrum.0).is_float() && self.scalar(&time.0).is_float())
                    {
                        continue;
                    }
                    let mut packed = self.read(&spectrum.0, forward);
                    let Some(mut packing) =
                        real::packing(&bins, &packed, spectrum.0.lanes().count(), forward)
                    else {
                        continue;
                    };
                    if forward && !self.skip(&spectrum.0, &mut packing, &mut packed, numbers.len())
                    {
                        continue;
                    }
                    let plain = Transform {
                        packing: Some(packing),
                        ..Transform::plain(if forward { -1 } else { 1 })
                    };
                    let (given, got) = if forward {
                        (&numbers, &packed)
                    } else {
                        (&packed, &numbers)
                    };
                    let found = fit_scale(
                        self.probe,
                        plain,
                        given,
                        got,
                        Extent {
                            length: numbers.len(),
                            rows: 1,
                            across: false,
                        },
                    )?;
                    // One number may be near a bin by chance, so a far closer fit beats an earlier one.
                    if let Some((transform, error)) = found.filter(|(_, error)| {
                        best.as_ref()
                            .is_none_or(|(.., known)| *error < known / 10.0)
                    }) {
                        let transform = if shape.is_some() {
                            window::on(transform, 0)
                        } else {
                            transform
                        };
                        best = Some((self.interface(input, output, signal), transform, error));
                    }
                }
            }
        }
        Ok(best)
    }

    /// Notes the imaginary parts of the real bins if they were left as they were, and takes them for zero.
    /// Fails if anything else was, as the spectrum is then shorter.
    fn skip(
        &self,
        layout: &Operand,
        packing: &mut Packing,
        packed: &mut [f64],
        length: usize,
    ) -> bool {
        let (before, is_float) = (self.read(layout, false), self.scalar(layout).is_float());
        let is_left = |index: usize| {
            is_float
                && !self.is_new(layout.re.array)
                && before[index].to_bits() == packed[index].to_bits()
        };
        let count = (0..packed.len()).filter(|index| is_left(*index)).count();
        let is_real_bin = |run: &&Run| run.bins != Bins::Inner && run.gain != 0.0;
        let is_imaginary = |index: usize| {
            index % 2 == 1
                && packing
                    .runs
                    .iter()
                    .filter(is_real_bin)
                    .any(|run| packing.start(run, length) + 1 == index)
        };
        let skipped = packing
            .runs
            .iter()
            .filter(|run| run.gain == 0.0)
            .filter(|run| {
                Some(packing.start(run, length)).is_some_and(|at| is_left(at) && is_imaginary(at))
            });
        packing.skipped = skipped.copied().collect();
        packing
            .skipped
            .iter()
            .for_each(|run| packed[packing.start(run, length)] = 0.0);
        packing.skipped.len() == count
            && (count == 0 || count == packing.runs.iter().filter(|run| run.gain == 0.0).count())
    }

    fn interface(&self, input: Side, output: Side, signal: Signal) -> Interface {
        let points = self.shape.points;
        let array = |(index, array): (usize, &Seen)| {
            // Of an array that is neither input nor output, only what was written is known to exist.
            let written = array.changed.last().map_or(0, |last| last + 1);
            let other = SizeExpr {
                per_point: written / points,
                fixed: (written % points) as isize,
            };
            let extents = [output, input]
                .into_iter()
                .filter(|(layout, _)| layout.uses(index))
                .map(|(_, extent)| extent);
            let extent = extents
                .max_by_key(|extent| extent.at(points))
                .unwrap_or(other);
            let spills = self.may_spill
                && self.shape.rows == 1
                && !self.is_new(index)
                && written > extent.at(points);
            Array {
                port: array.port,
                scalar: array.element.scalar,
                extent: if spills {
                    SizeExpr {
                        per_point: written.div_ceil(points),
                        fixed: 0,
                    }
                } else {
                    extent
                },
                scratch: spills || written > 0 && !output.0.uses(index),
                spills,
            }
        };
        let arrays: Vec<Array> = self.seen.iter().enumerate().map(array).collect();
        // Rows follow each other by the extent of their array, which both sides may share.
        let pitched = |layout: Operand| match layout.pitch {
            Pitch::Spaced(..) => Operand {
                pitch: Pitch::Spaced(arrays[layout.re.array].extent, None),
                ..layout
            },
            Pitch::Pointed => layout,
        };
        let rows = if self.shape.rows > 1 {
            Rows::Grid { square: true }
        } else {
            Rows::One
        };
        Interface {
            ports: self.ports.to_vec(),
            inputs: vec![pitched(input.0)],
            output: pitched(output.0),
            arrays,
            signal,
            rows,
        }
    }
}

/// Whether the first pair of one list is a real multiple of the sum of the other's, to within this angle.
pub(super) fn is_like_sum(first: &[f64], summed: &[f64], angle: f64) -> bool {
    let sum = [0, 1].map(|part| summed[part..].iter().step_by(2).sum::<f64>());
    ((first[1] * sum[0] - first[0] * sum[1]) / (first[0] * sum[0] + first[1] * sum[1])).abs()
        <= angle
}

fn identify(
    probe: &mut Probe,
    samples: &[f64],
    bins: &[f64],
    extent: Extent,
) -> Result<Option<(Transform, f64)>, Reason> {
    // In these orders and with either sign, the first bin is a multiple of the sum.
    if !is_like_sum(bins, samples, 0.3) {
        return Ok(None);
    }
    let orders = &[Order::Natural, Order::BitReversed][..if extent.total().is_power_of_two() {
        2
    } else {
        1
    }];
    for (&input, &output) in orders
        .iter()
        .flat_map(|input| orders.iter().map(move |output| (input, output)))
    {
        for sign in [-1, 1] {
            if let Some(found) = fit_scale(
                probe,
                Transform {
                    input,
                    output,
                    ..Transform::plain(sign)
                },
                samples,
                bins,
                extent,
            )? {
                return Ok(Some(found));
            }
        }
    }
    Ok(None)
}

/// The transform with the scale that suits `output` best, and its error, if that is small.
pub(super) fn fit_scale(
    probe: &mut Probe,
    plain: Transform,
    input: &[f64],
    output: &[f64],
    extent: Extent,
) -> Result<Option<(Transform, f64)>, Reason> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let wanted = dft::expected(probe, &plain, input, extent)?;
    let factor = dot(&wanted, output) / dot(&wanted, &wanted);
    let error = samples::distance(&samples::scaled(&wanted, factor), output).0;
    Ok((error <= NEAR).then_some((
        Transform {
            scale: Scale {
                factor,
                half_powers: 0,
            },
            ..plain
        },
        error,
    )))
}
