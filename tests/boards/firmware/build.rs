//! The same for every board.

fn main() {
    println!("cargo:rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    facc_build::Build::new()
        .file("vendor/fft.c")
        .require("fft")
        .compile("fft");
    // The rest is there to be tested, and is not part of the measured image.
    if cfg!(feature = "model") {
        let mut more = facc_build::Build::new();
        more.file("vendor/more.c")
            .fixed_point()
            .hint("quiet_q31_fft", "headroom(z, 5)")
            .compile("more");
        facc_build::Build::new()
            .file("vendor/arm.c")
            .everywhere()
            .compile("arm");
    }
}
