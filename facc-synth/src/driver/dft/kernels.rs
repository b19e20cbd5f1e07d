//! Predicts which complex kernel the runtime calls for a transform, so that one can be made for just that call.
//!
//! A wrong prediction only leaves a kernel unused.

use crate::ir::Scalar;
use crate::operator::dft::{Kind, Order, Scale, Transform};
use crate::spec::{Interface, Operand, Signal};
use facc_kernels::Precision;
use facc_kernels::special::{Call, Layout};

pub(crate) fn kernel_call(
    interface: &Interface,
    transform: &Transform,
    points: usize,
) -> Option<Call> {
    let input = interface.input_scalar();
    let output = interface.output_scalar();
    let precision = if input == Scalar::F64 || output == Scalar::F64 {
        Precision::F64
    } else {
        Precision::F32
    };
    let needs_no_conversion = input == output && !interface.is_fixed_point();
    let is_inverse = transform.sign > 0;

    // This is the call for samples that the runtime first copies into pairs of its own.
    let mut call = Call {
        points,
        precision,
        layouts: [Layout::Pairs; 2],
        inverse: is_inverse,
        scaled: false,
    };
    match interface.signal {
        Signal::OddReal => return None,
        Signal::Related(_) => {
            call.points = transform.kind().kernel(points);
            call.inverse = false;
            call.scaled = matches!(
                transform.kind(),
                Kind::Dct(3) | Kind::Dst(3) | Kind::RotatedDst(3)
            );
        }
        Signal::Real if needs_no_conversion => {
            call.inverse = false;
            call.scaled = is_inverse;
        }
        Signal::Complex if needs_no_conversion && transform.relative.is_none() => {
            if let Some(from) = layout(interface.input(), transform.input)
                && let Some(to) = layout(&interface.output, transform.output)
            {
                call.layouts = [from, to];
                call.scaled = transform.scale != Scale::ONE;
            }
        }
        Signal::Real | Signal::Complex => {}
    }
    Some(call)
}

/// The layout in which a kernel can take an operand as it is. This is `facc_layout_of` of the runtime.
fn layout(operand: &Operand, order: Order) -> Option<Layout> {
    let re = operand.re;
    let im = operand.im?;
    let is_paired =
        operand.step == 2 && im.array == re.array && im.offset.at(1) == re.offset.at(1) + 1;
    match order {
        Order::Natural if is_paired => Some(Layout::Pairs),
        Order::BitReversed if is_paired => Some(Layout::Reversed),
        Order::Natural if operand.step == 1 => Some(Layout::Split),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::example::complex_dft;

    #[test]
    fn a_kernel_takes_floats_as_they_lie_and_integers_converted() {
        let mut transform = Transform::plain(1);
        transform.output = Order::BitReversed;
        transform.scale.half_powers = -2;

        for (scalar, signal, output, inverse, scaled) in [
            (Scalar::F32, Signal::Complex, Layout::Reversed, true, true),
            (Scalar::I16, Signal::Complex, Layout::Pairs, true, false),
            (Scalar::F32, Signal::Real, Layout::Pairs, false, true),
        ] {
            let mut interface = complex_dft(scalar, &[64]).interface;
            interface.signal = signal;
            let expected = Call {
                points: 64,
                precision: Precision::F32,
                layouts: [Layout::Pairs, output],
                inverse,
                scaled,
            };
            assert_eq!(kernel_call(&interface, &transform, 64), Some(expected));
        }
    }
}
