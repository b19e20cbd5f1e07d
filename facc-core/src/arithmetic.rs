//! How a unit's compiler rounds, as far as a kernel must do the same to keep every bit of a sum.

use crate::toolchain::{Compilation, ask, unwrapped};
use crate::{parallel, preprocess, text};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::Mutex;

/// The starts of the flags with which a compiler may compute otherwise than the source says.
const LOOSE_FLAGS: [&str; 10] = [
    "-Ofast",
    "-ffast-math",
    "-funsafe-math",
    "-fassociative-math",
    "-freciprocal-math",
    "-ffinite-math-only",
    "-fno-signed-zeros",
    "-fsingle-precision-constant",
    "-fcx-",
    "-ffp-model=",
];

/// With these, the user wants to see each operation of the loops as they are written.
const WATCHING_FLAGS: [&str; 7] = [
    "-fsanitize",
    "-ftrapv",
    "--coverage",
    "-fprofile-arcs",
    "-fprofile-generate",
    "-fprofile-instr-generate",
    "-frounding-math",
];

const ARCHITECTURES: [&str; 3] = ["__x86_64__", "__aarch64__", "__wasm32__"];
const FUSING: [&str; 3] = ["__FP_FAST_FMAF", "__FMA__", "__ARM_FEATURE_FMA"];

#[derive(Clone, Debug, PartialEq)]
pub struct Arithmetic {
    /// Whether the compiler may round a product and a sum only once.
    pub can_fuse: bool,
    /// Whether it has only the vectors of 16 bytes of x86-64, so that wider ones would gain by themselves.
    pub has_narrow_vectors: bool,
    /// A condition for `#if` that holds wherever all this is the same.
    pub condition: String,
}

impl Arithmetic {
    /// Fails, with the reason, if no sum of this unit can be replaced.
    pub fn of(unit: &Compilation) -> Result<Arithmetic, String> {
        type Key = (OsString, Vec<OsString>);
        static KNOWN: Mutex<BTreeMap<Key, Result<Arithmetic, String>>> =
            Mutex::new(BTreeMap::new());

        let key = (unit.compiler.program.clone(), unit.compiler.flags.clone());
        parallel::lock(&KNOWN)
            .entry(key)
            .or_insert_with(|| Arithmetic::ask(unit))
            .clone()
    }

    fn ask(unit: &Compilation) -> Result<Arithmetic, String> {
        if unit.compiler.is_msvc {
            return Err("kernels for sums need gcc or clang".into());
        }
        let flags: Vec<String> = unwrapped(&unit.compiler.flags)
            .iter()
            .map(|it| it.to_string_lossy().into())
            .collect();
        if let Some(flag) = flags
            .iter()
            .find(|it| text::starts_with_any(it, &LOOSE_FLAGS))
        {
            return Err(format!(
                "`{flag}` lets the compiler choose its own order, and vectorise it"
            ));
        }
        if let Some(flag) = flags
            .iter()
            .find(|it| text::starts_with_any(it, &WATCHING_FLAGS))
        {
            return Err(format!("`{flag}` is to see the loop as it is written"));
        }

        let mut command = preprocess::without_outputs(unit).compiler.command();
        let printed = ask(command.args(["-dM", "-E", "-w", "-x", unit.language.name(), "-"]))?;
        let mut macros = BTreeMap::new();
        for line in printed.lines() {
            macros.extend(
                line.strip_prefix("#define ")
                    .and_then(|it| it.split_once(' ')),
            );
        }
        Arithmetic::from_macros(
            &macros,
            flags
                .iter()
                .rfind(|it| it.starts_with("-ffp-contract="))
                .is_none_or(|it| !it.ends_with("off")),
        )
    }

    fn from_macros(
        macros: &BTreeMap<&str, &str>,
        may_contract: bool,
    ) -> Result<Arithmetic, String> {
        let value = |name: &str| macros.get(name).copied().unwrap_or("0");
        let architecture = ARCHITECTURES.iter().find(|it| macros.contains_key(**it));
        let has_vectors = ["__SSE2__", "__ARM_NEON", "__wasm_simd128__"]
            .iter()
            .any(|it| macros.contains_key(it));
        let (Some(architecture), true) = (
            architecture,
            has_vectors && value("__BYTE_ORDER__").contains("LITTLE"),
        ) else {
            return Err("the target has no vectors that FACC's kernels for sums use".into());
        };
        if !matches!(value("__FLT_EVAL_METHOD__"), "0" | "16")
            || macros.contains_key("__FAST_MATH__")
        {
            return Err("the compiler does not round each operation to its type".into());
        }

        let has_fusing = FUSING.iter().any(|it| macros.contains_key(it));
        let fusing = FUSING.map(|it| format!("defined {it}")).join(" || ");
        let mut condition = format!(
            "defined {architecture} && __SIZEOF_POINTER__ == {} && __SIZEOF_LONG__ == {} && !defined __FAST_MATH__ \
             && !defined __ASSOCIATIVE_MATH__ && !__FINITE_MATH_ONLY__ && __FLT_EVAL_METHOD__ % 16 == 0 && {}({fusing})",
            value("__SIZEOF_POINTER__"),
            value("__SIZEOF_LONG__"),
            if has_fusing { "" } else { "!" },
        );
        // Which products are fused is up to each release of each compiler.
        if has_fusing {
            let version = if macros.contains_key("__clang__") {
                "__clang_major__"
            } else {
                "__GNUC__"
            };
            condition += &format!(" && {version} == {}", value(version));
        }
        Ok(Arithmetic {
            can_fuse: has_fusing && may_contract,
            has_narrow_vectors: *architecture == "__x86_64__" && !macros.contains_key("__AVX2__"),
            condition,
        })
    }
}
