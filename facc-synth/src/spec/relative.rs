//! The transforms that are a DFT but for a fold, a shift or a window.

use super::Amount;
use std::collections::BTreeMap;

/// `facc_kin` of the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kin {
    Dft,
    Hartley,
    Mdct,
    Imdct,
    /// Of type 1 to 4.
    Dct(u8),
    Dst(u8),
}

/// `facc_relative` of the runtime. Each pair is for the input and the output.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Relative {
    pub kin: Kin,
    /// The weight of the numbers that `Kin::edges` names.
    pub edges: [f64; 2],
    /// In a complex DFT, added to the index, in halves. At most one is not zero.
    pub shifts: [i32; 2],
    pub window: Option<Window>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Window {
    /// 0 if it multiplies the input, and 1 if the output.
    pub side: usize,
    /// By `Frame::size`. They include the scale.
    pub weights: BTreeMap<usize, Vec<f64>>,
}

impl Relative {
    pub fn of(kin: Kin) -> Relative {
        Relative {
            kin,
            edges: [1.0; 2],
            shifts: [0; 2],
            window: None,
        }
    }
}

impl Kin {
    /// Those that take real numbers to real numbers.
    pub fn real() -> impl Iterator<Item = Kin> {
        (1..=4)
            .flat_map(|form| [Kin::Dct(form), Kin::Dst(form)])
            .chain([Kin::Hartley, Kin::Mdct, Kin::Imdct])
    }

    pub fn name(self) -> String {
        let numeral = |form: u8| ["I", "II", "III", "IV"][usize::from(form) - 1];
        match self {
            Kin::Dft => "DFT".into(),
            Kin::Hartley => "Hartley transform".into(),
            Kin::Mdct => "MDCT".into(),
            Kin::Imdct => "inverse MDCT".into(),
            Kin::Dct(form) => format!("DCT-{}", numeral(form)),
            Kin::Dst(form) => format!("DST-{}", numeral(form)),
        }
    }

    /// How many numbers the input and the output have.
    pub fn counts(self) -> [Amount; 2] {
        match self {
            Kin::Mdct => [Amount::POINTS.times(2), Amount::POINTS],
            Kin::Imdct => [Amount::POINTS, Amount::POINTS.times(2)],
            Kin::Dct(1) => {
                [Amount {
                    per_point: 1,
                    fixed: 1,
                }; 2]
            }
            Kin::Dst(1) => {
                [Amount {
                    per_point: 1,
                    fixed: -1,
                }; 2]
            }
            _ => [Amount::POINTS; 2],
        }
    }

    /// The size as the user counts it.
    pub fn length(self) -> Amount {
        self.counts()[usize::from(self == Kin::Imdct)]
    }

    /// An entry of the matrix is a cosine or sine of pi (t + a) (k + b) / points. These are twice a and b.
    pub fn offsets(self, points: usize) -> [usize; 2] {
        match self {
            Kin::Dft | Kin::Hartley | Kin::Dct(1) => [0, 0],
            Kin::Mdct => [points + 1, 1],
            Kin::Imdct => [1, points + 1],
            Kin::Dct(2) => [1, 0],
            Kin::Dct(3) => [0, 1],
            Kin::Dst(1) => [2, 2],
            Kin::Dst(2) => [1, 2],
            Kin::Dst(3) => [2, 1],
            Kin::Dct(_) | Kin::Dst(_) => [1, 1],
        }
    }

    /// The numbers of a side that lie on an axis of symmetry, which libraries weigh differently.
    pub fn edges(self, side: usize, points: usize) -> Vec<usize> {
        match (self, side) {
            (Kin::Dct(1), _) => vec![0, points],
            (Kin::Dct(2), 1) | (Kin::Dct(3), 0) => vec![0],
            (Kin::Dst(2), 1) | (Kin::Dst(3), 0) => vec![points - 1],
            _ => Vec::new(),
        }
    }

    /// Whether it runs as a complex DFT of half as many points, which must then be even.
    pub fn is_halved(self) -> bool {
        matches!(self, Kin::Mdct | Kin::Imdct | Kin::Dct(4) | Kin::Dst(4))
    }

    /// The size of the complex DFT that it runs on.
    pub fn kernel(self, points: usize) -> usize {
        if points % 2 == 1 || matches!(self, Kin::Dft | Kin::Dct(1) | Kin::Dst(1)) {
            points
        } else {
            points / 2
        }
    }
}
