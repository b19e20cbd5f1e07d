//! The ways in which a call reaches an adapter.

use crate::harness::{assert_close, counts, floats};

/// As bindgen would write them.
mod bindings {
    unsafe extern "C" {
        pub fn wrapped_fft(z: *mut f32, n: i32) -> i32;
        pub fn power_spectrum(z: *mut f32, n: i32);
        pub safe fn hidden_pointer() -> unsafe extern "C" fn(*mut f32, i32);
        pub safe fn everywhere_file() -> *const std::ffi::c_char;
        pub safe fn everywhere_lines() -> i32;
    }
}

/// Another function, under the name of an accelerated one.
mod namesake {
    pub unsafe extern "C" fn wrapped_fft(_: *mut f32, n: i32) -> i32 {
        -n
    }
}

unsafe extern "C" {
    #[facc::accelerate]
    #[link_name = "declared_fft"]
    safe fn renamed<'a>(z: &'a mut [f32; 128], n: i32);
    #[allow(clashing_extern_declarations)]
    fn declared_fft(z: *mut f32, n: i32);
}

#[facc::accelerate]
unsafe extern "C" {
    #[cfg(any())]
    fn compiled_out();
    #[cfg_attr(all(), link_name = "limiter")]
    safe fn kept(z: &mut [f32; 128], n: i32);
    static tuned_gain: f32;
}

#[facc::accelerate]
fn wrapper(z: &mut [f32; 128]) -> i32 {
    // SAFETY: the array holds 64 pairs.
    unsafe {
        assert_eq!(bindings::wrapped_fft(z.as_mut_ptr(), 64), 0);
        bindings::wrapped_fft(z.as_mut_ptr(), 64) + namesake::wrapped_fft(z.as_mut_ptr(), 64)
    }
}

fn signal() -> [f32; 128] {
    floats(128).try_into().unwrap()
}

#[test]
fn a_wrapper_routes_its_calls_and_no_others() {
    let (mut wanted, mut got) = (signal(), signal());
    // SAFETY: the array holds 64 pairs.
    (0..2).for_each(|_| assert_eq!(unsafe { bindings::wrapped_fft(wanted.as_mut_ptr(), 64) }, 0));
    assert_eq!(counts("wrapped_fft"), (0, 0));
    assert_eq!(wrapper(&mut got), -64);
    assert_eq!(counts("wrapped_fft"), (2, 0));
    assert_close(&wanted.map(f64::from), &got.map(f64::from), 1e-5);
}

#[test]
fn one_declaration_is_routed_and_a_kept_function_still_links() {
    let [mut original, mut routed, mut limited] = [signal(); 3];
    // SAFETY: the array holds 64 pairs.
    unsafe { declared_fft(original.as_mut_ptr(), 64) };
    renamed(&mut routed, 64);
    kept(&mut limited, 64);
    assert_eq!(
        (counts("declared_fft"), counts("limiter")),
        ((1, 0), (0, 0))
    );
    assert_close(&original.map(f64::from), &routed.map(f64::from), 1e-5);
    assert_close(&original.map(f64::from), &limited.map(f64::from), 1e-5);
    assert!(!(&raw const tuned_gain).is_null());
}

#[test]
fn everywhere_reaches_c_callers_and_pointers_but_not_the_inside_of_a_fallback() {
    let [mut power, mut bins] = [signal(); 2];
    let mut long = [signal(); 3].concat();
    // SAFETY: the arrays hold 64 pairs, and 192.
    unsafe {
        bindings::power_spectrum(power.as_mut_ptr(), 64);
        bindings::hidden_pointer()(bins.as_mut_ptr(), 64);
        assert_eq!(counts("hidden_fft"), (2, 0));
        // At 192 points the original calls itself with 64.
        bindings::hidden_pointer()(long.as_mut_ptr(), 192);
    }
    assert_eq!(counts("hidden_fft"), (2, 1));
    assert_close(
        &long[..128]
            .iter()
            .copied()
            .map(f64::from)
            .collect::<Vec<_>>(),
        &bins.map(f64::from),
        1e-5,
    );
    assert!((power[5] / (bins[10] * bins[10] + bins[11] * bins[11]) - 1.0).abs() < 1e-5);
}

#[test]
fn a_patched_copy_keeps_its_file_name_and_line_numbers() {
    // SAFETY: it is a string literal.
    let file = unsafe { std::ffi::CStr::from_ptr(bindings::everywhere_file()) };
    assert_eq!(file, c"corpus/everywhere.c");
    assert_eq!(bindings::everywhere_lines(), 1614);
}
