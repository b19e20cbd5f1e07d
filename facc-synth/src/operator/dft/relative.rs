//! The transforms that are a DFT but for a fold, a shift or a window.

use crate::operator::SizeExpr;
use std::collections::BTreeMap;

/// A member of the DFT's family. The runtime knows it as `facc_kin`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Dft,
    Hartley,
    Mdct,
    Imdct,
    /// With this overlap, which is even and at most the number of bins. See `low_overlap`.
    LowMdct(usize),
    LowImdct(usize),
    /// Of type 1 to 4.
    Dct(u8),
    Dst(u8),
    /// A DST of type 2 or 3 whose bin k lies in slot k, but whose highest bin lies in slot 0.
    RotatedDst(u8),
}

/// How a transform differs from a plain DFT: `facc_relative` of the runtime. Each pair is for the input
/// and the output.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Relative {
    pub kind: Kind,
    /// The weight of the numbers that `Kind::edges` names.
    pub edges: [f64; 2],
    /// In a complex DFT, added to the index, in halves. At most one is not zero.
    pub shifts: [i32; 2],
    pub window: Option<Window>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Window {
    /// 0 if it multiplies the input, and 1 if the output.
    pub side: usize,
    /// The weights for each length. They include the scale.
    pub weights: BTreeMap<usize, Vec<f64>>,
}

impl Relative {
    pub fn of(kind: Kind) -> Relative {
        Relative {
            kind,
            edges: [1.0; 2],
            shifts: [0; 2],
            window: None,
        }
    }
}

impl Kind {
    /// The kinds that take real numbers to real numbers.
    pub fn real() -> impl Iterator<Item = Kind> {
        (1..=4)
            .flat_map(|form| [Kind::Dct(form), Kind::Dst(form)])
            .chain([Kind::Hartley, Kind::Mdct, Kind::Imdct])
            .chain([Kind::RotatedDst(2), Kind::RotatedDst(3)])
    }

    pub fn name(self) -> String {
        let numeral = |form: u8| ["I", "II", "III", "IV"][usize::from(form) - 1];
        match self {
            Kind::Dft => "DFT".into(),
            Kind::Hartley => "Hartley transform".into(),
            Kind::Mdct | Kind::LowMdct(_) => "MDCT".into(),
            Kind::Imdct | Kind::LowImdct(_) => "inverse MDCT".into(),
            Kind::Dct(form) => format!("DCT-{}", numeral(form)),
            Kind::Dst(form) => format!("DST-{}", numeral(form)),
            Kind::RotatedDst(form) => format!("rotated DST-{}", numeral(form)),
        }
    }

    /// How many numbers the input and the output have.
    pub fn counts(self) -> [SizeExpr; 2] {
        match self {
            Kind::Mdct => [SizeExpr::POINTS.times(2), SizeExpr::POINTS],
            Kind::Imdct => [SizeExpr::POINTS, SizeExpr::POINTS.times(2)],
            Kind::LowMdct(overlap) => [SizeExpr::new(1, overlap as isize), SizeExpr::POINTS],
            Kind::LowImdct(overlap) => [SizeExpr::POINTS, SizeExpr::new(1, overlap as isize / 2)],
            Kind::Dct(1) => [SizeExpr::new(1, 1); 2],
            Kind::Dst(1) => [SizeExpr::new(1, -1); 2],
            _ => [SizeExpr::POINTS; 2],
        }
    }

    /// The size as the user counts it.
    pub fn length(self) -> SizeExpr {
        match self {
            Kind::Imdct | Kind::LowMdct(_) | Kind::LowImdct(_) => SizeExpr::POINTS.times(2),
            _ => self.counts()[0],
        }
    }

    /// The overlap of an MDCT with a low one, and otherwise zero.
    pub fn overlap(self) -> usize {
        match self {
            Kind::LowMdct(overlap) | Kind::LowImdct(overlap) => overlap,
            _ => 0,
        }
    }

    /// How many of a whole MDCT's samples come before the first that this one has.
    pub fn left_out(self, points: usize) -> usize {
        match self.overlap() {
            0 => 0,
            overlap => (points - overlap) / 2,
        }
    }

    /// An entry of the matrix is a cosine or sine of pi (t + a) (k + b) / points. These are twice a and b.
    pub fn offsets(self, points: usize) -> [usize; 2] {
        match self {
            Kind::Dft | Kind::Hartley | Kind::Dct(1) => [0, 0],
            Kind::Mdct | Kind::LowMdct(_) => [points + 1, 1],
            Kind::Imdct | Kind::LowImdct(_) => [1, points + 1],
            Kind::Dct(2) | Kind::RotatedDst(2) => [1, 0],
            Kind::Dct(3) | Kind::RotatedDst(_) => [0, 1],
            Kind::Dst(1) => [2, 2],
            Kind::Dst(2) => [1, 2],
            Kind::Dst(3) => [2, 1],
            Kind::Dct(_) | Kind::Dst(_) => [1, 1],
        }
    }

    /// The numbers of a side that lie on an axis of symmetry, which libraries weigh differently.
    pub fn edges(self, side: usize, points: usize) -> Vec<usize> {
        match (self, side) {
            (Kind::Dct(1), _) => vec![0, points],
            (Kind::Dct(2), 1) | (Kind::Dct(3), 0) => vec![0],
            (Kind::RotatedDst(2), 1) | (Kind::RotatedDst(3), 0) => vec![0],
            (Kind::Dst(2), 1) | (Kind::Dst(3), 0) => vec![points - 1],
            _ => Vec::new(),
        }
    }

    /// Whether it runs as a complex DFT of half as many points, which must then be even.
    pub fn is_halved(self) -> bool {
        matches!(self, Kind::Mdct | Kind::Imdct | Kind::Dct(4) | Kind::Dst(4)) || self.overlap() > 0
    }

    /// The size of the complex DFT that it runs on.
    pub fn kernel(self, points: usize) -> usize {
        if points % 2 == 1 || matches!(self, Kind::Dft | Kind::Dct(1) | Kind::Dst(1)) {
            points
        } else {
            points / 2
        }
    }
}
