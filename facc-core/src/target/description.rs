//! An accelerator, as a target description gives it. `docs/targets.md` has the format.

use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    F32,
    F64,
    I16,
    I32,
}

/// How a transform of real samples keeps its spectrum: `facc_spectrum` of the runtime.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spectrum {
    /// The samples are complex.
    Complex,
    Full,
    Half,
    Packed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aliasing {
    Either,
    Apart,
    InPlace,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scaling {
    One,
    ByLength,
    ByRoot,
    /// The call is told what to multiply by.
    Given,
}

/// Nanoseconds for a call, for each point, and for each point times the logarithm of the length.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    pub call: f64,
    pub point: f64,
    pub butterfly: f64,
}

/// One kind of transform that the engine can do.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// C statements.
    pub body: String,
    pub element: Element,
    pub split: bool,
    pub spectrum: Spectrum,
    pub sign: i32,
    pub scale: Scaling,
    /// Whether it can multiply its input by a power of two first.
    pub shifts: bool,
    /// Sorted.
    pub sizes: Vec<usize>,
    pub alignment: usize,
    pub aliasing: Aliasing,
    pub keeps_input: bool,
    pub may_fail: bool,
    /// What an integer must fit, after the shift.
    pub bits: u32,
    /// The worst error of a bin: in steps for integers, and otherwise over the RMS of all bins.
    pub accuracy: f64,
    pub cost: Cost,
}

/// The C behind the calls.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Code {
    pub sources: Vec<PathBuf>,
    pub includes: Vec<PathBuf>,
    pub defines: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    pub path: PathBuf,
    pub name: String,
    /// The starts of the names of Rust's targets that have the device. If there are none, all do.
    pub devices: Vec<String>,
    pub header: String,
    pub device: Code,
    pub model: Code,
    /// The most static memory that adapters may work in.
    pub memory: usize,
    pub instruction_ns: f64,
    pub calls: Vec<Call>,
}

impl Element {
    pub fn c_name(self) -> &'static str {
        ["float", "double", "int16_t", "int32_t"][self as usize]
    }

    pub fn bytes(self) -> usize {
        [4, 8, 2, 4][self as usize]
    }

    pub fn is_float(self) -> bool {
        matches!(self, Element::F32 | Element::F64)
    }
}

impl Scaling {
    pub fn at(self, length: usize) -> f64 {
        match self {
            Scaling::One | Scaling::Given => 1.0,
            Scaling::ByLength => 1.0 / length as f64,
            Scaling::ByRoot => 1.0 / (length as f64).sqrt(),
        }
    }
}

impl Cost {
    pub fn at(self, length: usize) -> f64 {
        self.call + length as f64 * (self.point + self.butterfly * (length as f64).log2())
    }
}
