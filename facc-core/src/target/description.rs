//! An accelerator, as a target description gives it. `docs/targets.md` has the format.

use std::path::PathBuf;

/// The type of the numbers in a call's arrays.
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
    /// All N bins.
    Full,
    /// The first N/2 + 1 bins.
    Half,
    /// N/2 bins, with the last real bin in the imaginary part of the first.
    Packed,
}

/// Whether a call's input and output may, must or must not be the same array.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aliasing {
    Either,
    Apart,
    InPlace,
}

/// What a call multiplies its result by.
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
    /// The C statements that make the call.
    pub body: String,
    pub element: Element,
    /// Whether real and imaginary parts lie in separate arrays.
    pub split: bool,
    pub spectrum: Spectrum,
    /// The sign of the exponent: -1 for a forward transform.
    pub sign: i32,
    pub scale: Scaling,
    /// Whether it can multiply its input by a power of two first.
    pub shifts: bool,
    /// The lengths that it takes, in ascending order.
    pub sizes: Vec<usize>,
    pub alignment: usize,
    pub aliasing: Aliasing,
    pub keeps_input: bool,
    pub may_fail: bool,
    /// How many bits each integer of the input must fit in, after the shift.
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

/// The contents of one description file.
#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    pub path: PathBuf,
    pub name: String,
    /// The starts of the names of Rust's targets that have the device. If there are none, all do.
    pub devices: Vec<String>,
    /// The header that declares what the calls use.
    pub header: String,
    /// The driver of the real device.
    pub device: Code,
    /// The C that stands in for the device in verification.
    pub model: Code,
    /// The most static memory that adapters may work in.
    pub memory: usize,
    /// The time of one instruction of the processor beside the engine.
    pub instruction_ns: f64,
    pub calls: Vec<Call>,
}

impl Element {
    pub fn c_name(self) -> &'static str {
        match self {
            Element::F32 => "float",
            Element::F64 => "double",
            Element::I16 => "int16_t",
            Element::I32 => "int32_t",
        }
    }

    pub fn bytes(self) -> usize {
        match self {
            Element::I16 => 2,
            Element::F32 | Element::I32 => 4,
            Element::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Element::F32 | Element::F64)
    }
}

impl Scaling {
    /// The factor for a transform of this length.
    pub fn at(self, length: usize) -> f64 {
        match self {
            Scaling::One | Scaling::Given => 1.0,
            Scaling::ByLength => 1.0 / length as f64,
            Scaling::ByRoot => 1.0 / (length as f64).sqrt(),
        }
    }
}

impl Cost {
    /// The nanoseconds for a transform of this length.
    pub fn at(self, length: usize) -> f64 {
        self.call + length as f64 * (self.point + self.butterfly * (length as f64).log2())
    }
}
