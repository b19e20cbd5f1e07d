//! What the driver needs to know of an operator. A new operator adds a folder beside `dft`, and an arm to
//! each `match` here.

use super::dft;
use super::engine::Contradiction;
use crate::harness::probe::Probe;
use crate::operator::Operator;
use crate::spec::Interface;
use facc_core::target;
use facc_kernels::special::Call;

/// Whether one operator is the inverse of another, but for scale and layout.
pub(super) fn undoes(first: &Operator, second: &Operator) -> bool {
    match (first, second) {
        (Operator::Dft(first), Operator::Dft(second)) => dft::undoes(first, second),
    }
}

/// The call that the runtime makes of a kernel at this size, if a special kernel could serve it.
pub(super) fn kernel_call(
    interface: &Interface,
    operator: &Operator,
    points: usize,
) -> Option<Call> {
    match operator {
        Operator::Dft(transform) => dft::kernel_call(interface, transform, points),
    }
}

/// Checks call number `index` of an engine's model against its description, which can only be of a DFT.
pub(super) fn audit_engine_call(
    probe: &mut Probe,
    index: usize,
    call: &target::Call,
) -> Result<(), Contradiction> {
    dft::audit(probe, index, call)
}
