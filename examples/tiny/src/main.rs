use std::ffi::c_int;

#[repr(C)]
#[derive(Clone, Copy)]
struct Complex {
    re: f32,
    im: f32,
}

#[facc::accelerate]
unsafe extern "C" {
    fn fft(data: *mut Complex, n: c_int);
}

fn main() {
    let angle = |t: usize| std::f32::consts::TAU * 5.0 * t as f32 / 64.0;
    let mut data: [Complex; 64] = std::array::from_fn(|t| Complex {
        re: angle(t).cos(),
        im: angle(t).sin(),
    });
    // SAFETY: `data` holds 64 complex numbers.
    unsafe { fft(data.as_mut_ptr(), 64) };

    for (bin, value) in data.iter().enumerate() {
        let magnitude = value.re.hypot(value.im);
        if magnitude > 0.5 {
            println!("bin {bin}: {magnitude:.1}");
        }
    }
}
