//! Finds the arguments that give strides, batches and second dimensions.
//!
//! With such an argument at one, a function looks like a plain operator with one more flag. So each flag
//! that makes a call reach further is tried as a stride, and then as a count of rows.

use super::roles::{self, Guess, Position, SizeArgument};
use super::{rows, work};
use crate::infer::{Hypothesis, Inference, recogniser};
use crate::operator::{Dimension, Shape, SizeExpr};
use crate::spec::{Argument, Encoding, Interface, Mode, Operand, Pitch, Recipe, Role, Rows};
use facc_core::reason::{Failure, Reason};

/// A wider interface, and the arguments that would be its new sizes.
#[derive(Clone)]
pub(super) struct Proposal {
    pub interface: Interface,
    pub sizes: Vec<SizeArgument>,
}

/// The widest interface that has held so far, with the guess and the mode that go with it.
struct Widest<'w> {
    hypothesis: &'w mut Hypothesis,
    guess: &'w mut Guess,
    mode: Mode,
}

/// Changes the hypothesis's interface to the widest one that holds, and the guess with it. Gives the flags that
/// make a call reach further, and that it has found no meaning for.
pub(super) fn extend(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
    guess: &mut Guess,
    mode: Mode,
) -> Result<Vec<Position>, Reason> {
    let interface = &hypothesis.interface;
    let has_inline_array = interface
        .ports
        .iter()
        .any(|port| matches!(port.role, Role::Inline(_)));
    let properties = recogniser::properties(&mode.operator, interface);
    if has_inline_array || !properties.takes_strides {
        return Ok(Vec::new());
    }

    let counters = roles::counters(inference.candidate, guess.setup);
    let mut reaching = Vec::new();
    for &position in &counters {
        let is_least = matches!(position.get(&mode.recipe), Argument::Integer(0 | 1));
        if is_least && reaches_further(inference, hypothesis, &mode, position)? {
            reaching.push(position);
        }
    }

    // A square call may have been given its one size twice.
    let lengths: Vec<Position> = guess.sizes.iter().map(|size| size.position).collect();
    let mut may_count_rows = reaching.clone();
    if interface.is_grid() && interface.rows != Rows::Volume && !interface.is_real() {
        may_count_rows.extend(&lengths);
    }

    let mut widest = Widest {
        hypothesis,
        guess,
        mode,
    };
    for &position in &reaching {
        let proposals = widest.as_stride(position);
        widest.adopt_first_right(inference, proposals)?;
    }
    if !properties.takes_rows {
        may_count_rows.clear();
    }
    for position in may_count_rows {
        let proposals = widest.as_rows(position, &counters, &lengths);
        widest.adopt_first_right(inference, proposals)?;
    }

    reaching.retain(|position| position.get(&widest.mode.recipe).is_flag());
    Ok(reaching)
}

/// Whether a larger value of a flag makes the call leave its arrays.
fn reaches_further(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &Mode,
    position: Position,
) -> Result<bool, Reason> {
    let mut larger = mode.clone();
    position.set(&mut larger.recipe, Argument::Integer(4));

    let test_case = inference.test_case(hypothesis, &larger, hypothesis.shape(), 31);
    Ok(match inference.run(&test_case)? {
        Ok(outcome) => outcome.fault == Some(Failure::Crashes),
        Err(failure) => failure == Failure::Crashes,
    })
}

impl Widest<'_> {
    /// The proposals in which the argument is the stride of the input and the output, or of one of them.
    fn as_stride(&self, position: Position) -> Vec<Proposal> {
        let recipe = &self.mode.recipe;
        if position.get(recipe) != Argument::Integer(1) || !position.is_own(recipe) {
            return Vec::new();
        }

        let known = &self.hypothesis.interface;
        let first_is_taken = known
            .operands()
            .any(|it| it.stride == Some(Dimension::Stride(0)));
        let stride = Dimension::Stride(if first_is_taken { 1 } else { 0 });
        let on_input = can_spread(known, known.input());
        let on_output = can_spread(known, &known.output) && !known.allocates();
        let are_apart = !shares_arrays(known);

        let unchanged = Proposal::new(
            known,
            &[SizeArgument::new(position, stride, Encoding::Points)],
        );
        let mut proposals = Vec::new();
        // The runtime takes no stride on the spectrum of a real transform.
        if on_input && on_output && !known.is_real() {
            let mut both = unchanged.clone();
            both.interface.input_mut().stride = Some(stride);
            both.interface.output.stride = Some(stride);
            proposals.push(both);
        }
        if on_input && are_apart {
            let mut input_only = unchanged.clone();
            input_only.interface.input_mut().stride = Some(stride);
            proposals.push(input_only);
        }
        if on_output && are_apart {
            let mut output_only = unchanged;
            output_only.interface.output.stride = Some(stride);
            proposals.push(output_only);
        }
        proposals
    }

    /// The proposals in which the argument counts the rows. `lengths` first passed for the length.
    fn as_rows(
        &self,
        position: Position,
        counters: &[Position],
        lengths: &[Position],
    ) -> Vec<Proposal> {
        let recipe = &self.mode.recipe;
        let interface = &self.hypothesis.interface;
        if recipe.has(Dimension::Rows) {
            return Vec::new();
        }

        match position.get(recipe) {
            Argument::Integer(value) if interface.rows == Rows::One => {
                // One row was asked for with 0, if the argument is a logarithm.
                let encoding = if value == 0 {
                    Encoding::Log2
                } else {
                    Encoding::Points
                };
                let count = SizeArgument::new(position, Dimension::Rows, encoding);
                let mut pitches = counters.to_vec();
                pitches
                    .retain(|it| *it != position && it.is_own(recipe) && it.get(recipe).is_flag());
                rows::proposals(interface, self.guess, count, &pitches)
            }
            Argument::Size(Dimension::Points, encoding, _) => {
                // If this is a call's second length, so is the second length of the recipe's other calls.
                let mut sizes = Vec::new();
                for &length in lengths {
                    if rank_in_call(length, lengths) == rank_in_call(position, lengths) {
                        sizes.push(SizeArgument::new(length, Dimension::Rows, encoding));
                    }
                }
                vec![Proposal::new(interface, &sizes)]
            }
            _ => Vec::new(),
        }
    }

    fn adopt_first_right(
        &mut self,
        inference: &mut Inference,
        proposals: Vec<Proposal>,
    ) -> Result<(), Reason> {
        for Proposal { interface, sizes } in proposals {
            let mut mode = self.mode.clone();
            for size in &sizes {
                let argument = size.argument(inference.candidate, self.guess.setup);
                size.position.set(&mut mode.recipe, argument);
            }
            let mut wider = Hypothesis {
                interface,
                ..self.hypothesis.clone()
            };
            work::make_ample(&mut wider.interface);

            let spread = variant(&wider.interface, &mode.recipe, wider.points, [4, 2], 3);
            let test_cases = [
                inference.test_case(&wider, &mode, spread, 30),
                inference.test_case(&wider, &mode, wider.shape(), 30),
            ];
            if !inference.passes(&test_cases, 1e-3)? {
                continue;
            }

            self.guess
                .sizes
                .retain(|old| sizes.iter().all(|new| new.position != old.position));
            self.guess.sizes.extend(sizes);
            self.hypothesis.interface = wider.interface;
            self.mode = mode;
            break;
        }
        Ok(())
    }
}

impl Proposal {
    pub fn new(interface: &Interface, sizes: &[SizeArgument]) -> Proposal {
        Proposal {
            interface: interface.clone(),
            sizes: sizes.to_vec(),
        }
    }
}

/// How many of `positions` come before this one in its own call.
fn rank_in_call(position: Position, positions: &[Position]) -> usize {
    let earlier = positions
        .iter()
        .filter(|it| it.call == position.call && it.index < position.index);
    earlier.count()
}

/// Whether an operand can be given a stride. A packed spectrum cannot, nor can two halves of one array.
fn can_spread(interface: &Interface, operand: &Operand) -> bool {
    let is_spectrum =
        interface.is_real() && (operand.im.is_some() || operand.count != interface.signal.length());
    !is_spectrum && operand.stride.is_none() && has_fixed_offsets(operand)
}

/// Whether the operand's lanes start at the same places at every size.
pub(super) fn has_fixed_offsets(operand: &Operand) -> bool {
    operand.lanes().all(|lane| lane.offset.per_point == 0)
}

pub(super) fn shares_arrays(interface: &Interface) -> bool {
    interface
        .input()
        .lanes()
        .any(|lane| interface.output.uses(lane.array))
}

/// Gives the interface for odd lengths the strides and rows of the one for even lengths.
pub(super) fn carry_over(even: &Interface, odd: &mut Interface) {
    odd.rows = even.rows;
    for (from, to) in even.operands().zip(odd.operands_mut()) {
        to.stride = from.stride;
        to.pitch = match (from.pitch, to.pitch) {
            // Rows that follow each other do so by their own length, which differs.
            (Pitch::Spaced(unit, by), Pitch::Spaced(own, _)) if unit.per_point > 0 => {
                Pitch::Spaced(own, by)
            }
            (pitch, _) => pitch,
        };
    }
}

/// A shape with so many rows and planes and about this stride, as far as the recipe can ask for them.
///
/// A stride above two asks for the awkward case, with unequal strides and gaps between the rows.
pub(in crate::infer) fn variant(
    interface: &Interface,
    recipe: &Recipe,
    points: usize,
    [rows, planes]: [usize; 2],
    stride: usize,
) -> Shape {
    let mut shape = Shape::line(points);
    let plain = interface.plain(points);
    (shape.rows, shape.planes) = (plain.rows, plain.planes);
    if recipe.has(Dimension::Rows) {
        shape.rows = rows;
    }
    if recipe.has(Dimension::Planes) {
        shape.planes = planes;
    }

    let are_rows_interleaved = matches!(
        interface.input().pitch,
        Pitch::Spaced(SizeExpr { per_point: 0, .. }, None)
    );
    let first_stride = if are_rows_interleaved {
        shape.rows + stride - 1
    } else {
        stride
    };
    let gap = if stride > 2 { 1 } else { 0 };
    for index in 0..shape.strides.len() {
        if recipe.has(Dimension::Stride(index)) {
            shape.strides[index] = first_stride + index * gap;
        }
    }
    interface.padded(shape, gap)
}
