#[facc::accelerate]
unsafe extern "C" {
    fn pair_fft(data: *mut f32, n: i32, inverse: i32) -> i32;
    #[link_name = "radix2"]
    fn is_static();
}

fn main() {}
