//! What one call on noise did to its arrays, as a recogniser sees it.
//!
//! The numbers that changed show where the output may lie. Which numbers were the input shows only in
//! their values, so a recogniser tries each [`Layout`] that is offered here.

use crate::harness::experiment;
use crate::ir::{Element, Scalar};
use crate::operator::samples::Samples;
use crate::operator::{Extent, Operator, Shape, SizeExpr};
use crate::spec::{Array, Axes, Growth, Interface, Lane, Operand, Pitch, Port, Role, Rows, Signal};

/// What one array held before and after the call.
pub(super) struct ArrayChange {
    port: usize,
    element: Element,
    before: Vec<u8>,
    after: Vec<u8>,
    /// The indices of the numbers that changed, in order.
    pub changed: Vec<usize>,
    /// The same as a flag for each number, up to the last that changed.
    is_changed: Vec<bool>,
}

impl ArrayChange {
    /// Gives `None` if the port has no samples.
    pub fn new(ports: &[Port], port: usize, before: Vec<u8>, after: &[u8]) -> Option<ArrayChange> {
        let element = ports[port].element()?.clone();
        let changed = changed_numbers(&before, after, element.scalar.bytes());
        let mut is_changed = vec![false; changed.last().map_or(0, |last| last + 1)];
        for &index in &changed {
            is_changed[index] = true;
        }

        Some(ArrayChange {
            port,
            changed,
            is_changed,
            element,
            before,
            after: after.to_vec(),
        })
    }
}

pub(super) fn changed_numbers(before: &[u8], after: &[u8], width: usize) -> Vec<usize> {
    // Most of an array is unchanged, and whole chunks are much quicker to compare than numbers.
    const CHUNK: usize = 256;

    let mut changed = Vec::new();
    for (chunk, (old, new)) in before.chunks(CHUNK).zip(after.chunks(CHUNK)).enumerate() {
        if old == new {
            continue;
        }
        let numbers = old.chunks_exact(width).zip(new.chunks_exact(width));
        for (index, (old, new)) in numbers.enumerate() {
            if old != new {
                changed.push(chunk * CHUNK / width + index);
            }
        }
    }
    changed
}

/// One call on noise.
pub(super) struct Evidence<'a> {
    pub ports: &'a [Port],
    pub arrays: &'a [ArrayChange],
    pub shape: Shape,
    /// Whether the function was told an odd count of real samples.
    pub is_odd: bool,
    /// Whether the function may use its arrays beyond their samples.
    pub may_spill: bool,
    /// The arguments that could say by how many samples neighbouring blocks overlap.
    pub overlaps: &'a [usize],
    /// The ports that are taken to be neither input nor output.
    pub excluded: &'a [usize],
    /// Whether the code is a part of a function, which can leave out the statements around the operator.
    pub is_region: bool,
    /// Whether the call is likely enough to be an operator that slow searches are justified.
    pub is_promising: bool,
}

/// An operator that explains a call. Its gain is the plain number that was measured at that size.
pub(super) struct Recognised {
    pub interface: Interface,
    pub operator: Operator,
    pub error: f64,
}

/// Where an operand may lie, and how many numbers its arrays then have in a row.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub operand: Operand,
    extent: SizeExpr,
}

impl Layout {
    /// The same, with each row padded to the length of the other's rows, if the two share an array.
    pub fn padded_to(mut self, other: &Layout, points: usize) -> Layout {
        let shares_array = other.operand.uses(self.operand.re.array);
        if shares_array && other.extent.at(points) > self.extent.at(points) {
            self.operand.pitch = other.operand.pitch;
        }
        self
    }
}

/// What the arrays of one operand must have in common.
#[derive(PartialEq)]
struct ArrayKind {
    scalar: Scalar,
    is_new: bool,
    has_row_pointers: bool,
}

fn lane(array: usize, offset: usize) -> Lane {
    Lane {
        array,
        offset: SizeExpr::constant(offset),
    }
}

impl Evidence<'_> {
    /// The sizes of the call, if its rows have this length. Several rows are taken for a grid.
    pub fn extent(&self, length: usize) -> Extent {
        Extent {
            length,
            rows: self.shape.all_rows(),
            planes: self.shape.planes,
            across: true,
        }
    }

    pub fn has_changes(&self) -> bool {
        self.arrays.iter().any(|array| !array.changed.is_empty())
    }

    pub fn scalar(&self, operand: &Operand) -> Scalar {
        self.arrays[operand.re.array].element.scalar
    }

    /// Whether the call allocated the array.
    pub fn is_new(&self, array: usize) -> bool {
        self.ports[self.arrays[array].port].is_new()
    }

    /// The operand's numbers before the call.
    pub fn before(&self, operand: &Operand) -> Samples {
        let buffers: Vec<&[u8]> = self.arrays.iter().map(|it| &it.before[..]).collect();
        experiment::read(&buffers, operand, self.scalar(operand), &self.shape)
    }

    /// The operand's numbers after the call.
    pub fn after(&self, operand: &Operand) -> Samples {
        let buffers: Vec<&[u8]> = self.arrays.iter().map(|it| &it.after[..]).collect();
        experiment::read(&buffers, operand, self.scalar(operand), &self.shape)
    }

    /// The ways in which complex numbers may lie in the arrays. The real part always comes first.
    pub fn complex_layouts(&self) -> Vec<Layout> {
        let mut layouts = Vec::new();
        for (array, ArrayChange { element, .. }) in self.arrays.iter().enumerate() {
            if element.members.len() == element.length {
                // Interleaved. An array that counts from one leaves a number or a pair unused.
                for skip in 0..3 {
                    let extent = SizeExpr::new(2, skip as isize);
                    layouts.extend(self.pairs(lane(array, skip), lane(array, skip + 1), 2, extent));
                }

                // All the real parts, and then all the imaginary parts.
                let second_half = Lane {
                    array,
                    offset: SizeExpr::POINTS,
                };
                layouts.extend(self.pairs(lane(array, 0), second_half, 1, SizeExpr::new(2, 0)));
            }

            // Two members of a larger struct.
            if (3..=16).contains(&element.length) {
                let extent = SizeExpr::new(element.length, 0);
                for (index, &first) in element.members.iter().enumerate() {
                    for &second in &element.members[index + 1..] {
                        let (re, im) = (lane(array, first), lane(array, second));
                        layouts.extend(self.pairs(re, im, element.length, extent));
                    }
                }
            }

            // Two arrays.
            for other in array + 1..self.arrays.len() {
                for skip in 0..2 {
                    let extent = SizeExpr::new(1, skip as isize);
                    layouts.extend(self.pairs(lane(array, skip), lane(other, skip), 1, extent));
                }
            }
        }
        layouts
    }

    /// The ways in which `count` real numbers may lie in one array, or `split` numbers in each of two.
    pub fn real_layouts(&self, count: SizeExpr, split: Option<SizeExpr>) -> Vec<Layout> {
        let mut layouts = Vec::new();
        for skip in 0..2 {
            for array in 0..self.arrays.len() {
                let first = lane(array, skip);
                let extent = SizeExpr::new(count.per_point, count.fixed + skip as isize);
                layouts.extend(self.layout(first, None, 1, count, extent));

                let Some(split) = split else { continue };
                let extent = SizeExpr::new(split.per_point, split.fixed + skip as isize);
                for other in array + 1..self.arrays.len() {
                    layouts.extend(self.layout(first, Some(lane(other, skip)), 1, split, extent));
                }
            }
        }
        layouts
    }

    /// The ways in which `count` real numbers may be the real parts of an array of complex numbers.
    pub fn real_part_layouts(&self, count: SizeExpr) -> Vec<Layout> {
        let mut layouts = Vec::new();
        for (array, change) in self.arrays.iter().enumerate() {
            if change.element.length == 2 {
                layouts.extend(self.layout(lane(array, 0), None, 2, count, count.times(2)));
            }
        }
        layouts
    }

    fn pairs(&self, re: Lane, im: Lane, step: usize, extent: SizeExpr) -> Option<Layout> {
        self.layout(re, Some(im), step, SizeExpr::POINTS, extent)
    }

    /// Gives `None` if the lanes do not fit into their arrays, or if those are unlike or excluded.
    fn layout(
        &self,
        re: Lane,
        im: Option<Lane>,
        step: usize,
        count: SizeExpr,
        extent: SizeExpr,
    ) -> Option<Layout> {
        let kind = self.kind(re.array);
        let pitch = if kind.has_row_pointers {
            Pitch::Pointed
        } else {
            // Where an array counts from one, only its first row comes after an unused place.
            let row = SizeExpr::new(extent.per_point, count.fixed * step as isize);
            Pitch::Spaced(row, None)
        };
        let operand = Operand {
            re,
            im,
            step,
            stride: None,
            pitch,
            count,
            axes: Axes::ROWS_OF_POINTS,
        };

        let bytes = extent.at(self.shape.points) * self.shape.all_rows() * kind.scalar.bytes();
        for lane in operand.lanes() {
            let array = &self.arrays[lane.array];
            if self.kind(lane.array) != kind
                || bytes > array.after.len()
                || self.excluded.contains(&array.port)
            {
                return None;
            }
        }
        Some(Layout { operand, extent })
    }

    fn kind(&self, array: usize) -> ArrayKind {
        let change = &self.arrays[array];
        ArrayKind {
            scalar: change.element.scalar,
            is_new: self.is_new(array),
            has_row_pointers: matches!(self.ports[change.port].role, Role::Rows(_)),
        }
    }

    /// Whether the operand can be the output, if the call may leave `skipped` floats of each lane alone.
    /// A call that allocates has its output in what it allocated.
    pub fn can_be_output(&self, operand: &Operand, skipped: usize) -> bool {
        let allocates = (0..self.arrays.len()).any(|array| self.is_new(array));
        self.is_new(operand.re.array) == allocates
            && operand
                .lanes()
                .all(|lane| self.is_written(operand, lane, skipped))
    }

    fn is_written(&self, operand: &Operand, lane: Lane, skipped: usize) -> bool {
        let array = &self.arrays[lane.array];
        let scalar = array.element.scalar;
        let count = operand.count.at(self.shape.points);
        // An integer may stay as it was by chance.
        let allowed = if scalar.is_float() {
            skipped
        } else {
            count / 8
        };

        let numbers = array.after.len() / scalar.bytes();
        let is_changed = &array.is_changed[..];
        let mut unchanged = 0;
        for start in experiment::row_starts(operand, lane, &self.shape, numbers) {
            // From the end, since a wrong layout most often reaches too far.
            let mut left = count;
            while left > 0 && unchanged <= allowed {
                left -= 1;
                let at = start + left * operand.step;
                if at >= is_changed.len() || !is_changed[at] {
                    unchanged += 1;
                }
            }
        }
        unchanged <= allowed
    }

    /// Whether an adapter can go from this input to this output. None turns floats into integers.
    pub fn can_feed(&self, input: &Operand, output: &Operand) -> bool {
        !self.is_new(input.re.array)
            && (self.scalar(output).is_float() || !self.scalar(input).is_float())
    }

    /// The interface of a function that has these operands.
    pub fn interface(&self, input: Layout, output: Layout, signal: Signal) -> Interface {
        let mut arrays = Vec::new();
        for index in 0..self.arrays.len() {
            arrays.push(self.array(index, input, output));
        }

        let rows = if self.shape.planes > 1 {
            Rows::Volume
        } else if self.shape.rows > 1 {
            Rows::Grid { square: true }
        } else {
            Rows::One
        };
        let mut operands = [input.operand, output.operand];
        if rows == Rows::One {
            operands = operands.map(|operand| with_pitch(operand, &arrays));
        }
        Interface {
            ports: self.ports.to_vec(),
            inputs: vec![operands[0]],
            output: operands[1],
            arrays,
            signal,
            rows,
        }
    }

    fn array(&self, index: usize, input: Layout, output: Layout) -> Array {
        let change = &self.arrays[index];
        let points = self.shape.points;
        let written = change.changed.last().map_or(0, |last| last + 1);

        let is_output = output.operand.uses(index);
        let mut extent = match (input.operand.uses(index), is_output) {
            (true, true) if output.extent.at(points) > input.extent.at(points) => output.extent,
            (true, _) => input.extent,
            (false, true) => output.extent,
            // Of any other array, only what was written is known to exist.
            (false, false) => SizeExpr::new(written / points, (written % points) as isize),
        };

        let spills = self.may_spill
            && self.shape.all_rows() == 1
            && !self.is_new(index)
            && written > extent.at(points);
        if spills {
            extent = SizeExpr::new(written.div_ceil(points), 0);
        }

        // On the way from a spectrum to samples in its place, the rest of each row may keep what is left of the spectrum.
        let fills_padding = self.shape.all_rows() > 1
            && is_output
            && input.operand.uses(index)
            && change.changed.len() > output.operand.numbers(&self.shape);

        Array {
            port: change.port,
            scalar: change.element.scalar,
            extent,
            growth: Growth::Points,
            scratch: spills || fills_padding || (written > 0 && !is_output),
            spills,
        }
    }
}

/// Rows follow each other by the extent of their array, which the input and the output may share.
fn with_pitch(mut operand: Operand, arrays: &[Array]) -> Operand {
    if operand.pitch != Pitch::Pointed {
        operand.pitch = Pitch::Spaced(arrays[operand.re.array].extent, None);
    }
    operand
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_has_changed_if_any_of_its_bytes_has() {
        let before = [0; 600];
        let mut after = before;
        for byte in [3, 255, 256, 259, 599] {
            after[byte] = 1;
        }
        assert_eq!(changed_numbers(&before, &after, 4), [0, 63, 64, 149]);
        assert_eq!(changed_numbers(&before, &after, 8), [0, 31, 32, 74]);
    }
}
