//! Times the layer of `.fftw_api()` beside the system's FFTW with measured plans, and prints the table of docs/fftw.md.

use facc as _;
use facc_bench_support::contest::{self, Contestant};
use std::ffi::{CStr, c_char, c_int, c_void};

const ROUNDS: usize = 101;

/// A `timed` of `cases.c`.
#[repr(C)]
struct Case {
    name: *const c_char,
    execute: Option<unsafe extern "C" fn(*mut c_void)>,
    plan: *mut c_void,
}

unsafe extern "C" {
    safe fn layer_case(index: c_int) -> Case;
    safe fn real_case(index: c_int) -> Case;
}

fn contestant(case: &Case) -> Option<Contestant<'static>> {
    let (execute, plan) = (case.execute?, case.plan);
    // SAFETY: the function is the one for this plan, whose arrays are never freed.
    Some(Box::new(move || unsafe { execute(plan) }))
}

fn main() {
    println!("| Transform | Layer, ns | FFTW, ns | FFTW / layer |\n|---|---|---|---|");
    for index in 0.. {
        let case = layer_case(index);
        let Some(both) = contestant(&case).zip(contestant(&real_case(index))) else {
            break;
        };
        let [layer, real] = contest::medians(ROUNDS, both.into());

        // SAFETY: a case with a function has a string literal for its name.
        let name = unsafe { CStr::from_ptr(case.name) }.to_string_lossy();
        println!("| {name} | {layer:.0} | {real:.0} | {:.1} |", real / layer);
    }
}
