//! Calls transforms that mean something else on some targets. Whatever their originals do there must be what happens.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

#[unsafe(export_name = "effects")]
static EFFECTS: AtomicI32 = AtomicI32::new(0);

type Transform = unsafe extern "C" fn(z: *mut f32, n: c_int);

unsafe extern "C" {
    fn windows_fft(z: *mut f32, n: c_int);
    fn letters_fft(z: *mut f32, n: c_int);
    fn wrapping_fft(z: *mut f32, n: c_int);
    fn pointers_fft(z: *mut f32, n: c_int);
    fn folded_fft(z: *mut f32, n: c_int);
    fn digits_fft(z: *mut f32, n: c_int);
    fn overloads_fft(z: *mut f32, n: c_int);
    safe fn fields_new(n: c_int, inverse: c_int) -> *mut c_void;
    fn fields_run(plan: *mut c_void, z: *mut f32);
    safe fn setter_new(n: c_int) -> *mut c_void;
    fn setter_adjust(plan: *mut c_void);
    fn setter_run(plan: *mut c_void, z: *mut f32);
}

unsafe extern "C" fn fields_fft(z: *mut f32, n: c_int) {
    // SAFETY: the caller passes n complex numbers.
    unsafe { fields_run(fields_new(n, 1), z) }
}

unsafe extern "C" fn setter_fft(z: *mut f32, n: c_int) {
    let plan = setter_new(n);
    // SAFETY: as above.
    unsafe {
        setter_adjust(plan);
        setter_run(plan, z);
    }
}

const TRAPS: [(&str, Transform); 9] = [
    ("windows", windows_fft),
    ("letters", letters_fft),
    ("wrapping", wrapping_fft),
    ("pointers", pointers_fft),
    ("folded", folded_fft),
    ("digits", digits_fft),
    ("overloads", overloads_fft),
    ("fields", fields_fft),
    ("setter", setter_fft),
];

/// The results and the number of effects of one call.
fn call(transform: Transform, n: usize, is_enabled: bool) -> (Vec<f32>, i32) {
    let mut z: Vec<f32> = crate::noise(n).into_iter().map(|it| it as f32).collect();
    facc::set_enabled(is_enabled);
    // SAFETY: the array has n complex numbers.
    unsafe { transform(z.as_mut_ptr(), n as c_int) };
    (z, EFFECTS.swap(0, Relaxed))
}

/// Fails if an adapter changes what a trap does. Returns the names of those that gain.
pub fn check() -> Vec<&'static str> {
    let mut gaining = Vec::new();
    let mut wrong = Vec::new();
    for (name, transform) in TRAPS {
        let before = crate::accelerated_calls();
        for n in [256, 4096] {
            let (wanted, effects) = call(transform, n, false);
            let (found, found_effects) = call(transform, n, true);
            if effects != found_effects || wanted.iter().zip(found).any(|(a, b)| (a - b).abs() > 1e-2) {
                wrong.push((name, n));
            }
        }
        if crate::accelerated_calls() > before {
            gaining.push(name);
        }
    }
    assert_eq!(wrong, []);
    gaining
}
