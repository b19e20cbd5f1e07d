//! What the driver knows of the DFT and its relatives. `dispatch` says what each part is for.

mod audit;
mod kernels;

pub(super) use audit::audit;
pub(super) use kernels::kernel_call;

use crate::operator::dft::{Kind, Transform};

pub(super) fn undoes(first: &Transform, second: &Transform) -> bool {
    match (first.kind(), second.kind()) {
        (Kind::Dft, Kind::Dft) => {
            first.sign != second.sign && first.packing.is_some() == second.packing.is_some()
        }
        (Kind::Mdct, Kind::Imdct) | (Kind::Imdct, Kind::Mdct) => true,
        (Kind::LowMdct(a), Kind::LowImdct(b)) | (Kind::LowImdct(a), Kind::LowMdct(b)) => a == b,
        (Kind::Hartley, Kind::Hartley) => true,
        (Kind::Dct(a), Kind::Dct(b))
        | (Kind::Dst(a), Kind::Dst(b))
        | (Kind::RotatedDst(a), Kind::RotatedDst(b)) => {
            matches!((a, b), (1, 1) | (2, 3) | (3, 2) | (4, 4))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::operator::dft::{Packing, Relative};

    fn related(kind: Kind) -> Transform {
        let mut transform = Transform::plain(-1);
        transform.relative = Some(Relative::of(kind));
        transform
    }

    #[test]
    fn inverses_come_in_pairs() {
        let mut real_inverse = Transform::plain(1);
        real_inverse.packing = Some(Packing {
            arrays: 1,
            runs: Vec::new(),
            skipped: Vec::new(),
        });

        for (first, second, expected) in [
            (Transform::plain(-1), Transform::plain(1), true),
            (Transform::plain(-1), Transform::plain(-1), false),
            (Transform::plain(-1), real_inverse, false),
            (related(Kind::Dct(2)), related(Kind::Dct(3)), true),
            (related(Kind::Dct(2)), related(Kind::Dct(2)), false),
            (related(Kind::Dct(2)), related(Kind::Dst(3)), false),
            (related(Kind::Dst(4)), related(Kind::Dst(4)), true),
            (related(Kind::Mdct), related(Kind::Imdct), true),
            (related(Kind::Hartley), Transform::plain(1), false),
        ] {
            assert_eq!(undoes(&first, &second), expected, "{first:?}, {second:?}");
            assert_eq!(undoes(&second, &first), expected, "{second:?}, {first:?}");
        }
    }
}
