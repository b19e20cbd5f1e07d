//! What a kernel is compiled for: an instruction set and a precision.

/// An instruction set. The values are those of `facc_isa`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Isa {
    /// C without vectors.
    Plain,
    /// 128 bits on x86-64.
    Sse2,
    /// 256 bits, with fused multiply-add.
    Avx2,
    /// 512 bits.
    Avx512,
    /// 128 bits on AArch64.
    Neon,
    /// 128 bits on WebAssembly.
    Simd128,
}

impl Isa {
    /// Every instruction set, in the order of their values.
    pub const ALL: [Isa; 6] = [
        Isa::Plain,
        Isa::Sse2,
        Isa::Avx2,
        Isa::Avx512,
        Isa::Neon,
        Isa::Simd128,
    ];

    /// The name in symbols and tuning files.
    pub fn name(self) -> &'static str {
        match self {
            Isa::Plain => "plain",
            Isa::Sse2 => "sse2",
            Isa::Avx2 => "avx2",
            Isa::Avx512 => "avx512",
            Isa::Neon => "neon",
            Isa::Simd128 => "simd128",
        }
    }
}

/// The type of a real number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Precision {
    /// `float`
    F32,
    /// `double`
    F64,
}

impl Precision {
    /// Both precisions.
    pub const ALL: [Precision; 2] = [Precision::F32, Precision::F64];

    /// The width of a number, which is also its `facc_scalar`.
    pub fn bytes(self) -> usize {
        match self {
            Precision::F32 => 4,
            Precision::F64 => 8,
        }
    }

    /// The name in symbols and tuning files.
    pub fn name(self) -> &'static str {
        match self {
            Precision::F32 => "f32",
            Precision::F64 => "f64",
        }
    }
}

/// One type of vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unit {
    /// The instruction set, which sets the width of the vector.
    pub isa: Isa,
    /// The type of each lane.
    pub precision: Precision,
}

impl Unit {
    /// How many real numbers a vector holds.
    pub fn lanes(self) -> usize {
        match self.isa {
            Isa::Plain => 1,
            Isa::Sse2 | Isa::Neon | Isa::Simd128 => 16 / self.precision.bytes(),
            Isa::Avx2 => 32 / self.precision.bytes(),
            Isa::Avx512 => 64 / self.precision.bytes(),
        }
    }

    /// The name in symbols, such as `avx2_f32`.
    pub fn name(self) -> String {
        format!("{}_{}", self.isa.name(), self.precision.name())
    }
}
