//! What is timed, and the targets. The build script reads the sizes too.

/// The convention of a forward transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Complex,
    /// Complex, with the real and the imaginary parts in two arrays.
    Split,
    /// Complex, with the output in bit-reversed order.
    Reversed,
    /// Real samples to n/2+1 bins.
    Bins,
    /// Real, in place, with the positive sign and bin n/2 in slot 1.
    Ooura,
    /// Real, in place, with bin 0 in one slot and bin n/2 in the last.
    Fftpack,
    /// Complex, in `BATCH_ROWS` rows that are each transformed.
    Batch,
    /// Complex, in two dimensions of one length.
    Square,
}

const BATCH_ROWS: usize = 64;

impl Layout {
    pub fn is_real(self) -> bool {
        matches!(self, Layout::Bins | Layout::Ooura | Layout::Fftpack)
    }

    /// How many rows of so many points a call has.
    pub fn rows(self, points: usize) -> usize {
        match self {
            Layout::Batch => BATCH_ROWS,
            Layout::Square => points,
            _ => 1,
        }
    }

    pub fn is_in_place(self) -> bool {
        matches!(self, Layout::Ooura | Layout::Fftpack)
    }
}

pub struct Row {
    /// The word that selects it.
    pub name: &'static str,
    pub title: &'static str,
    pub layout: Layout,
    /// How many bytes the caller's arrays lie beyond a multiple of 64.
    pub offset: usize,
    pub sizes: &'static [usize],
    /// Whether the sizes are named in `.sizes(…)`. The others are built as a user's one-line build would have them.
    pub is_named: bool,
    /// The target for the geometric mean of FACC's speed over the faster of FFTW and rustfft, in f32 and in f64.
    pub targets: [f64; 2],
    /// The same with AVX-512, where it is another.
    pub wide_targets: Option<[f64; 2]>,
    /// The target for that ratio at each size.
    pub floor: Option<f64>,
}

const SMALL: &[usize] = &[16, 32, 64, 128, 256, 512, 1024, 2048, 4096];
const MIDDLE: &[usize] = &[256, 512, 1024, 2048, 4096];
const SMOOTH: &[usize] = &[320, 400, 480, 960, 1000, 2520];
const LARGE: &[usize] = &[
    1 << 13,
    1 << 14,
    1 << 15,
    1 << 16,
    1 << 17,
    1 << 18,
    1 << 19,
    1 << 20,
];

const fn row(
    name: &'static str,
    title: &'static str,
    layout: Layout,
    sizes: &'static [usize],
    targets: [f64; 2],
) -> Row {
    Row {
        name,
        title,
        layout,
        offset: 0,
        sizes,
        is_named: false,
        targets,
        wide_targets: None,
        floor: None,
    }
}

pub const ROWS: &[Row] = &[
    Row {
        wide_targets: Some([1.4, 1.4]),
        floor: Some(1.0),
        ..row(
            "small",
            "Complex, 16 to 4096",
            Layout::Complex,
            SMALL,
            [1.2, 1.12],
        )
    },
    Row {
        offset: 16,
        ..row(
            "unaligned",
            "Complex, aligned to 16 bytes",
            Layout::Complex,
            SMALL,
            [1.15, 1.1],
        )
    },
    Row {
        floor: Some(1.05),
        ..row(
            "large",
            "Complex, 8192 to 2^20",
            Layout::Complex,
            LARGE,
            [1.35, 1.25],
        )
    },
    Row {
        is_named: true,
        floor: Some(1.0),
        ..row(
            "smooth",
            "Complex, smooth sizes",
            Layout::Complex,
            SMOOTH,
            [1.35, 1.2],
        )
    },
    row(
        "primes",
        "Complex, primes",
        Layout::Complex,
        &[17, 127, 1009],
        [1.0; 2],
    ),
    row(
        "real",
        "Real, to n/2+1 bins",
        Layout::Bins,
        MIDDLE,
        [1.55, 1.25],
    ),
    row(
        "ooura",
        "Real, Ooura's packing",
        Layout::Ooura,
        MIDDLE,
        [1.5; 2],
    ),
    row(
        "fftpack",
        "Real, FFTPACK's packing",
        Layout::Fftpack,
        MIDDLE,
        [1.5; 2],
    ),
    row(
        "split",
        "Complex, split arrays",
        Layout::Split,
        MIDDLE,
        [1.3, 1.25],
    ),
    row(
        "reversed",
        "Complex, bit-reversed",
        Layout::Reversed,
        MIDDLE,
        [1.3, 1.25],
    ),
    row(
        "batch",
        "Batches of 64 rows",
        Layout::Batch,
        &[8, 16, 32, 64],
        [1.2; 2],
    ),
    row(
        "square",
        "Two dimensions, square",
        Layout::Square,
        &[16, 32, 64, 128, 256],
        [1.2; 2],
    ),
];
