//! All that the stages of inference ask about a particular operator.
//!
//! Each function here only hands its question on. To add an operator, give it a folder beside `dft/`, try
//! its recogniser in [`recognise`], and add the arms that the compiler then asks for.

use super::evidence::{Evidence, Recognised};
use super::search::Fit;
use super::{Hypothesis, Inference, Tested, dft};
use crate::harness::experiment::TestCase;
use crate::operator::{Operator, Oracle, Shape};
use crate::spec::{Interface, Mode};
use facc_core::reason::Reason;

/// What an operator, with the conventions that one mode has, allows of the later stages.
pub(super) struct Properties {
    /// Whether an adapter can run it with strides, and on several rows.
    pub takes_strides: bool,
    pub takes_rows: bool,
    /// Whether the first-call check can vouch for a size that the build did not try.
    pub can_be_checked: bool,
    /// Whether it has weights that are measured from the original's results. They are known only at the
    /// sizes that were measured, and only as accurately as those results.
    pub has_measured_weights: bool,
    /// Whether its gain is too small to make a long call overflow where a short one does not.
    pub has_modest_gain: bool,
    /// Whether the runtime computes in `double` when one operand has `double`s and another `float`s.
    pub widens_mixed_precision: bool,
    /// The smallest size that is tested.
    pub fewest_points: usize,
}

pub(super) fn properties(operator: &Operator, interface: &Interface) -> Properties {
    match operator {
        Operator::Dft(transform) => dft::properties(transform, interface),
    }
}

/// Looks for an operator that explains one call on noise.
pub(super) fn recognise(
    oracle: &mut dyn Oracle,
    evidence: &Evidence,
) -> Result<Option<Recognised>, Reason> {
    dft::recognise(oracle, evidence)
}

/// The operator at any size, from what one recipe gave at one or two sizes. Gives `None` if those follow
/// no one law, or if an adapter cannot run the operator with this interface.
pub(super) fn generalise(
    interface: &Interface,
    first: &Fit,
    second: Option<&Fit>,
) -> Option<Operator> {
    match first.operator {
        Operator::Dft(_) => dft::generalise(interface, first, second),
    }
}

/// Measures the parts of a mode's operator that follow no law, such as a window, at one more size.
pub(super) fn learn_tables(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &mut Mode,
    points: usize,
) -> Tested<()> {
    match mode.operator {
        Operator::Dft(_) => dft::learn_tables(inference, hypothesis, mode, points),
    }
}

/// Where the sweep of sizes ends if each size costs the adapter such a table.
pub(super) fn longest_table(hypothesis: &Hypothesis) -> Option<usize> {
    match hypothesis.modes[0].operator {
        Operator::Dft(_) => dft::longest_table(hypothesis),
    }
}

/// Whether the operator has a meaning for this shape.
pub(super) fn is_defined_at(operator: &Operator, interface: &Interface, shape: &Shape) -> bool {
    match operator {
        Operator::Dft(transform) => dft::is_defined_at(transform, interface, shape),
    }
}

/// For fixed point: the mode's operator, with the levels up to which the original does not overflow.
pub(super) fn with_headroom(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &Mode,
) -> Result<Operator, Reason> {
    match mode.operator {
        Operator::Dft(_) => dft::with_headroom(inference, hypothesis, mode),
    }
}

/// For fixed point: the same call on the signals that are likeliest to overflow, each as loud as the guard
/// admits. There are none for floats.
pub(crate) fn loudest<'a>(
    oracle: &mut dyn Oracle,
    noise: TestCase<'a>,
) -> Result<Vec<TestCase<'a>>, Reason> {
    match noise.mode.operator {
        Operator::Dft(_) => dft::loudest(oracle, noise),
    }
}
