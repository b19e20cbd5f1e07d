//! What a kernel is compiled for.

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
}

impl Isa {
    /// In the order of their values.
    pub const ALL: [Isa; 5] = [Isa::Plain, Isa::Sse2, Isa::Avx2, Isa::Avx512, Isa::Neon];

    /// As symbols and tuning files spell it.
    pub fn name(self) -> &'static str {
        ["plain", "sse2", "avx2", "avx512", "neon"][self as usize]
    }

    /// Those that a machine of this target may have, narrowest first. Vectors need gcc or clang.
    pub fn of_target(triple: &str) -> &'static [Isa] {
        match triple.split('-').next() {
            _ if triple.contains("msvc") || triple.contains("-none") || triple.contains("uefi") => {
                &[Isa::Plain]
            }
            Some("x86_64") => &[Isa::Plain, Isa::Sse2, Isa::Avx2, Isa::Avx512],
            Some("aarch64") => &[Isa::Plain, Isa::Neon],
            _ => &[Isa::Plain],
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
    /// Both.
    pub const ALL: [Precision; 2] = [Precision::F32, Precision::F64];

    /// Also its `facc_scalar`.
    pub fn bytes(self) -> usize {
        4 << self as usize
    }

    /// As symbols and tuning files spell it.
    pub fn name(self) -> &'static str {
        ["f32", "f64"][self as usize]
    }
}

/// One type of vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unit {
    /// Its instructions.
    pub isa: Isa,
    /// Its numbers.
    pub precision: Precision,
}

impl Unit {
    /// How many real numbers a vector holds.
    pub fn lanes(self) -> usize {
        match self.isa {
            Isa::Plain => 1,
            Isa::Sse2 | Isa::Neon => 16 / self.precision.bytes(),
            Isa::Avx2 => 32 / self.precision.bytes(),
            Isa::Avx512 => 64 / self.precision.bytes(),
        }
    }

    /// As symbols spell it.
    pub fn name(self) -> String {
        format!("{}_{}", self.isa.name(), self.precision.name())
    }
}
