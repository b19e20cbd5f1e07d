#[facc::accelerate]
unsafe extern "C" {
    fn pairs_fft(data: *mut f64, n: i32, inverse: i32) -> i32;
    fn to_scrambled(z: *mut f32, n: usize);
    fn from_scrambled(z: *mut f32);
    fn wrapped_fft(z: *mut f32, n: i32);
    fn declared_fft(z: *mut f32, n: i32) -> i32;
    fn limiter(z: *mut f32, n: u32);
}

fn main() {}
