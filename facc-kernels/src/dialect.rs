//! Which vectors a target's compiler can make, and the flags that it needs for them.

use crate::unit::Isa;

/// A kind of C compiler.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// gcc, and any that is none of the others.
    Gcc,
    /// clang, with gcc's flags.
    Clang,
    /// clang, with Microsoft's flags.
    ClangCl,
    /// Microsoft's own.
    Msvc,
}

impl Family {
    /// `is_msvc` tells whether it takes Microsoft's flags.
    pub fn of(is_clang: bool, is_msvc: bool) -> Family {
        match (is_clang, is_msvc) {
            (false, false) => Family::Gcc,
            (true, false) => Family::Clang,
            (true, true) => Family::ClangCl,
            (false, true) => Family::Msvc,
        }
    }

    /// How it must compile generated code, after any other flags. The code is already scheduled, and
    /// gcc's higher levels only take longer over it.
    pub fn codelet_flags(self) -> Vec<&'static str> {
        let flags = match self {
            Family::Gcc => {
                "-O1 -g0 -w -fno-fast-math -ffp-contract=fast -fexpensive-optimizations -fno-tree-ter"
            }
            Family::Clang => {
                "-O2 -g0 -w -fno-fast-math -ffp-contract=fast -fno-vectorize -fno-unroll-loops"
            }
            Family::ClangCl => {
                "-w -clang:-ffp-contract=fast -clang:-fno-vectorize -clang:-fno-unroll-loops"
            }
            Family::Msvc => "-w",
        };
        flags.split(' ').collect()
    }
}

/// What FACC's kernels are compiled for in one build.
#[derive(Clone, Debug, PartialEq)]
pub struct Dialect {
    /// The kind of compiler.
    pub family: Family,
    /// The instruction sets that a machine of the target may have, narrowest first.
    pub isas: &'static [Isa],
    /// The flags that all C with vectors needs.
    pub flags: &'static [&'static str],
}

impl Dialect {
    /// `features` is Cargo's list of the target's features.
    pub fn new(triple: &str, features: &str, family: Family) -> Dialect {
        let has = |feature: &str| features.split(',').any(|it| it == feature);
        let arch = triple.split('-').next().unwrap_or_default();
        let is_bare = triple.contains("-none") || triple.contains("uefi");

        let (isas, flags): (&[Isa], &[&str]) = match (arch, family) {
            // A module with one such instruction does not load where they are unknown, so the program must ask for them.
            ("wasm32" | "wasm64", _) if has("simd128") => {
                (&[Isa::Plain, Isa::Simd128], &["-msimd128"])
            }
            _ if is_bare => (&[Isa::Plain], &[]),
            ("x86_64", Family::Msvc) => (&[Isa::Plain, Isa::Sse2], &[]),
            ("i686", Family::Msvc) if has("sse2") => (&[Isa::Plain, Isa::Sse2], &[]),
            (_, Family::Msvc) => (&[Isa::Plain], &[]),
            ("i686", Family::ClangCl) if has("sse2") => (&[Isa::Plain, Isa::Sse2], &["-msse2"]),
            ("i686", _) if has("sse2") => (&[Isa::Plain, Isa::Sse2], &["-msse2", "-mfpmath=sse"]),
            // On Windows, gcc spills wide vectors to a stack that it has not aligned for them.
            ("x86_64", Family::Gcc) if triple.contains("windows") || triple.contains("cygwin") => {
                (X86_64, &["-Wa,-muse-unaligned-vector-move"])
            }
            ("x86_64", _) => (X86_64, &[]),
            ("aarch64", _) => (&[Isa::Plain, Isa::Neon], &[]),
            _ => (&[Isa::Plain], &[]),
        };
        Dialect {
            family,
            isas,
            flags,
        }
    }

    /// The same compiler, without vectors.
    pub fn plain(&self) -> Dialect {
        Dialect {
            family: self.family,
            isas: &[Isa::Plain],
            flags: &[],
        }
    }
}

const X86_64: &[Isa] = &[Isa::Plain, Isa::Sse2, Isa::Avx2, Isa::Avx512];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_target_gets_the_widest_vectors_that_its_compiler_and_its_features_allow() {
        let cases = [
            ("x86_64-pc-windows-msvc", "sse2", Family::Msvc, Isa::Sse2),
            (
                "x86_64-pc-windows-msvc",
                "sse2",
                Family::ClangCl,
                Isa::Avx512,
            ),
            ("aarch64-pc-windows-msvc", "neon", Family::Msvc, Isa::Plain),
            ("aarch64-apple-ios", "neon", Family::Clang, Isa::Neon),
            (
                "i686-unknown-linux-gnu",
                "fxsr,sse,sse2",
                Family::Gcc,
                Isa::Sse2,
            ),
            ("i586-unknown-linux-gnu", "", Family::Gcc, Isa::Plain),
            (
                "wasm32-wasip1",
                "sign-ext,simd128",
                Family::Clang,
                Isa::Simd128,
            ),
            ("wasm32-wasip1", "sign-ext", Family::Clang, Isa::Plain),
            ("x86_64-unknown-none", "", Family::Gcc, Isa::Plain),
        ];
        for (triple, features, family, widest) in cases {
            assert_eq!(
                Dialect::new(triple, features, family).isas.last(),
                Some(&widest),
                "{triple}"
            );
        }
    }
}
