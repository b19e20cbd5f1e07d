//! Loads the versions of a library into this process, and gives a verdict on each function.

use super::library::Function;
use super::{Library, compile};
use crate::judge::Verdict;
use anyhow::{Context, Result, ensure};
use facc_build::Report;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

const TRIALS: c_int = 300;

/// `struct trials` in c/loops/trials.c.
#[repr(C)]
pub(super) struct Trials {
    call: *mut c_void,
    plain: *mut c_void,
    with_facc: *mut c_void,
    checked: *mut c_void,
    widest_level: *mut c_void,
    seed: u64,
    count: c_int,
    reorders: c_int,
    compared: c_int,
    difference: [c_char; 600],
}

impl Trials {
    pub fn difference(&self) -> Option<String> {
        // SAFETY: the text started as zeros, and `snprintf` wrote to it.
        let text = unsafe { CStr::from_ptr(self.difference.as_ptr()) };
        (!text.is_empty()).then(|| text.to_string_lossy().into())
    }
}

/// What became of one function.
pub struct Outcome {
    pub(super) seed: u64,
    pub(super) function: String,
    pub(super) shape: String,
    pub(super) is_ordinary: bool,
    /// How many calls were compared, and how many times an adapter ran its kernel.
    pub(super) calls: [u64; 2],
    pub(super) verdict: Verdict,
}

/// The shared object stays loaded, since the runtime keeps pointers to its counters.
fn symbol(folder: &Path, object: &str, name: &str) -> Result<*mut c_void> {
    let path = CString::new(folder.join(object).as_os_str().as_bytes())?;
    let c_name = CString::new(name)?;

    // SAFETY: both strings end in NUL, and `dlerror` has a message after `dlopen` fails.
    unsafe {
        let handle = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
        ensure!(!handle.is_null(), "{:?}", CStr::from_ptr(libc::dlerror()));
        let address = libc::dlsym(handle, c_name.as_ptr());
        ensure!(!address.is_null(), "{object} lacks `{name}`");
        Ok(address)
    }
}

fn accelerated_calls() -> u64 {
    facc::stats().iter().map(|it| it.accelerated).sum()
}

pub(super) fn run_trials(
    library: &Library,
    folder: &Path,
    name: &str,
    seed: u64,
) -> Result<Trials> {
    let mut trials = Trials {
        call: symbol(folder, "callers.so", &format!("call_{name}"))?,
        plain: symbol(folder, "plain.so", name)?,
        with_facc: symbol(folder, "facc.so", name)?,
        checked: symbol(folder, "checked.so", name)?,
        widest_level: symbol(folder, "facc.so", "widest_level")?,
        seed,
        count: TRIALS,
        reorders: library.reorders.into(),
        compared: 0,
        difference: [0; 600],
    };
    let run = symbol(folder, "callers.so", "run_trials")?;

    // SAFETY: this is its signature in c/loops/trials.c, and the three versions have the type that `call` expects.
    unsafe { std::mem::transmute::<*mut c_void, extern "C" fn(&mut Trials)>(run)(&mut trials) };
    Ok(trials)
}

/// Why no kernel ran.
fn reason(report: &Report, function: &Function) -> String {
    let mut entries = report.functions.iter();
    match entries.find(|entry| entry.is_sum && function.owns(&entry.name)) {
        Some(entry) => entry
            .reason
            .clone()
            .unwrap_or("every call fell back".into()),
        None => "no sum was found".into(),
    }
}

/// Builds the library in `folder`, whose parent has the [`harness`](super::harness). The calls run in this process.
pub fn judge(library: &Library, folder: &Path) -> Result<Vec<Outcome>> {
    compile::without_facc(library, folder).context("the shapes are at fault")?;
    let report = compile::with_facc(library, folder).context("FACC's build failed")?;
    ensure!(
        report.notes.is_empty(),
        "FACC's build says {:?}",
        report.notes
    );

    let mut outcomes = Vec::new();
    for (index, function) in (0..).zip(&library.functions) {
        let before = accelerated_calls();
        let trials = run_trials(library, folder, &function.name, library.seed * 100 + index)?;
        let accelerated = accelerated_calls() - before;

        let verdict = if let Some(difference) = trials.difference() {
            Verdict::Wrong(difference)
        } else if function.is_ordinary && trials.compared < TRIALS / 4 {
            Verdict::Broken(format!(
                "only {} calls of the original returned",
                trials.compared
            ))
        } else if accelerated > 0 {
            Verdict::Accelerated
        } else {
            Verdict::Kept(reason(&report, function))
        };
        outcomes.push(Outcome {
            seed: library.seed,
            function: function.name.clone(),
            shape: function.shape.clone(),
            is_ordinary: function.is_ordinary,
            calls: [trials.compared as u64, accelerated],
            verdict,
        });
    }
    Ok(outcomes)
}
