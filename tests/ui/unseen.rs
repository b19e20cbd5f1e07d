#[facc::accelerate]
unsafe extern "C" {
    include!("/dev/null");
}

#[facc::accelerate]
unsafe extern "C" {
    #[link_name = concat!("pairs", "_fft")]
    fn joined(data: *mut f32, n: i32, inverse: i32) -> i32;
}

#[facc::accelerate]
unsafe extern "Rust" {}

#[facc::accelerate(fast)]
unsafe extern "C" {}

#[facc::accelerate]
struct Plan;

fn main() {}
