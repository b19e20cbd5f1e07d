//! What the benchmark and the tuner are told about a DFT.

use crate::operator::Shape;
use crate::operator::dft::Order;
use crate::spec::{Interface, Mode, Operand, Signal, Spec};

fn is_unscaled(interface: &Interface, mode: &Mode, shape: &Shape) -> bool {
    mode.dft().scale.at(interface.total(shape)) == 1.0
}

fn is_interleaved(operand: &Operand) -> bool {
    let Some(im) = operand.im else {
        return false;
    };
    operand.step == 2 && im.offset.fixed == operand.re.offset.fixed + 1
}

/// An unscaled transform is preferred, since that is what the back end itself computes.
pub(crate) fn benchmark_mode<'s>(spec: &'s Spec, shape: &Shape) -> &'s Mode {
    let mut modes = spec.modes.iter();
    let unscaled = modes.find(|mode| is_unscaled(&spec.interface, mode, shape));
    unscaled.unwrap_or(&spec.modes[0])
}

pub(crate) fn is_direct(interface: &Interface, mode: &Mode, shape: &Shape) -> bool {
    let transform = mode.dft();
    interface.operands().all(is_interleaved)
        && interface.input_scalar() == interface.output_scalar()
        && transform.input == Order::Natural
        && transform.output == Order::Natural
        && transform.relative.is_none()
        && is_unscaled(interface, mode, shape)
}

/// The complex transforms along the rows, and for a grid down the columns too.
pub(crate) fn kernel_sizes(spec: &Spec, shape: &Shape) -> Vec<usize> {
    let interface = &spec.interface;
    let mut sizes = vec![match interface.signal {
        Signal::OddReal => interface.length(shape.points),
        _ => spec.modes[0].dft().kind().kernel(shape.points),
    }];
    for column in [shape.rows, shape.planes] {
        if interface.is_grid() && column > 1 {
            sizes.push(column);
        }
    }
    sizes
}
