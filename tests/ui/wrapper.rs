unsafe extern "C" {
    fn declared_fft(z: *mut f32, n: i32);
    fn to_scrambled(z: *mut f32);
}

#[facc::accelerate]
fn idle() {}

#[facc::accelerate]
fn short(z: *mut f32) {
    unsafe { to_scrambled(z) }
}

#[facc::accelerate]
fn hidden(z: *mut f32) {
    let _ = vec![unsafe { declared_fft(z, 8) }; 2];
}

#[facc::accelerate]
fn careless(z: *mut f32) {
    declared_fft(z, 8)
}

fn main() {}
