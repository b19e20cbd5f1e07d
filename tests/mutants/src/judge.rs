//! Builds one mutant with FACC, and checks the outcome without FACC's help.

use crate::fence;
use crate::observe::{Call, Shim, difference, observe};
use crate::seeds::Seed;
use facc_build::standalone::{self, Config, Environment};
use std::ffi::CString;
use std::path::Path;
use std::process::Command;

/// Verified sizes, sizes that only a first call can judge, and sizes that most seeds get wrong.
const SIZES: [usize; 14] = [
    4, 8, 14, 16, 32, 60, 64, 77, 128, 200, 512, 2048, 4096, 32768,
];

pub struct Outcome {
    pub accelerated: bool,
    /// Whether it gives its seed's results at the seed's usual size, on every signal.
    pub still_a_dft: bool,
    /// How the adapter differs from the mutant, or why the mutant was kept.
    pub wrong: Option<String>,
    pub reason: Option<String>,
}

/// Compiles a source with a way to call it, and its adapters if it has any. A host's patched copy gets another name.
fn load(seed: &Seed, source: &Path, adapters: &[&Path]) -> Option<Shim> {
    let mut text = adapters
        .first()
        .map(|path| std::fs::read_to_string(path).unwrap())
        .unwrap_or_default();
    let patched = adapters.first().filter(|_| seed.is_host).map(|adapter| {
        let (copy, renamed) = (
            adapter.with_file_name("patched/facc-0-0.c"),
            source.with_extension("patched.c"),
        );
        text = "facc_mutants_patched".into();
        std::fs::write(
            &renamed,
            format!("#define {} {text}\n#include {copy:?}\n", seed.function),
        )
        .unwrap();
        renamed
    });
    let symbol = text
        .split([' ', '*', '('])
        .rfind(|word| word.starts_with("facc_mutants_"))
        .unwrap_or(seed.function);
    let (function, call, shim) = (seed.function, seed.call, source.with_extension("shim.c"));
    let body = format!(
        "long shim(int fast, void *a, void *b, int n, int flag) {{ __auto_type F = fast ? {symbol} : {function}; return {call}; }}"
    );
    std::fs::write(
        &shim,
        format!("#include {source:?}\n__typeof__({function}) {symbol};\n{body}\n"),
    )
    .unwrap();
    let mut compile = Command::new("cc");
    compile.args([
        "-w",
        "-O2",
        "-shared",
        "-fPIC",
        "-Wl,-Bsymbolic",
        "-DFACC_STATS",
        "-I",
        env!("DEP_FACC2_INCLUDE"),
    ]);
    compile
        .args(seed.is_host.then_some(fence::LINKER_FLAG))
        .arg(&shim)
        .args(adapters)
        .args(patched)
        .args(["-lm", "-o"])
        .arg(source.with_extension("so"))
        .status()
        .ok()?
        .success()
        .then_some(())?;
    let path = CString::new(source.with_extension("so").to_str()?).ok()?;
    // SAFETY: the library has no constructors, and `shim` was just written with this signature.
    unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
        assert!(
            !library.is_null(),
            "{:?}",
            std::ffi::CStr::from_ptr(libc::dlerror())
        );
        Some(std::mem::transmute::<*mut libc::c_void, Shim>(libc::dlsym(
            library,
            c"shim".as_ptr(),
        )))
    }
}

/// What the unchanged seed gives for each flag.
pub fn reference(seed: &Seed, folder: &Path) -> [Vec<Call>; 2] {
    let source = folder.join(seed.function).with_extension("c");
    std::fs::write(&source, seed.source()).unwrap();
    let shim = load(seed, &source, &[]).expect("a seed compiles");
    [0, 1].map(|flag| observe(seed, shim, false, seed.usual, flag).expect("a seed runs"))
}

/// `None` if the mutant does not compile.
pub fn judge(
    seed: &Seed,
    reference: &[Vec<Call>; 2],
    source: &Path,
    environment: &Environment,
) -> Option<Outcome> {
    let config = Config {
        files: vec![source.into()],
        everywhere: seed.is_host,
        ..Config::default()
    };
    let library = source.file_stem()?.to_str()?;
    let report = standalone::build(&config, library, environment, |_| {})
        .ok()?
        .report;
    let entry = report
        .function(seed.function)
        .unwrap_or_else(|| panic!("{report}"));
    let own = report
        .functions
        .iter()
        .filter(|function| function.name == seed.function);
    let shim = load(
        seed,
        source,
        &Vec::from_iter(own.filter_map(|function| function.adapter.as_deref())),
    )?;
    let still_a_dft = (0..).zip(reference).all(|(flag, wanted)| {
        observe(seed, shim, false, seed.usual, flag).is_ok_and(|got| {
            wanted
                .iter()
                .zip(&got)
                .all(|(a, b)| difference(a, b) <= 1e-4)
        })
    });
    let sizes = SIZES
        .into_iter()
        .filter(|n| entry.adapter.is_some() && *n <= seed.most && (*n >= 60 || seed.usual != 60));
    let wrong = sizes.flat_map(|n| [(n, 0), (n, 1)]).find_map(|(n, flag)| {
        Some(format!(
            "n = {n}, flag = {flag}: {}",
            compare(seed, shim, n, flag)?
        ))
    });
    Some(Outcome {
        accelerated: entry.adapter.is_some(),
        still_a_dft,
        wrong,
        reason: entry.reason.clone(),
    })
}

/// Calls that never left the original are not compared: a mutant need not repeat itself.
fn compare(seed: &Seed, shim: Shim, n: usize, flag: i32) -> Option<String> {
    let got = observe(seed, shim, true, n, flag);
    if got.as_ref().map_or_else(
        |signal| *signal == libc::SIGPROF,
        |calls| calls.iter().all(|call| !call.accelerated),
    ) {
        return None;
    }
    match (observe(seed, shim, false, n, flag), got) {
        (Ok(wanted), Ok(got)) => {
            let mut differences = wanted
                .iter()
                .zip(&got)
                .map(|(a, b)| difference(a, b))
                .enumerate();
            differences
                .find(|(_, error)| *error > 1e-3)
                .map(|(round, error)| format!("call {round} differs by {error:.1e}"))
        }
        (Err(_), Err(_)) => None,
        (Ok(_), Err(signal)) => Some(format!("only the adapter died, of signal {signal}")),
        (Err(signal), Ok(_)) => Some(format!("only the original died, of signal {signal}")),
    }
}
