//! Builds the same calls twice: on the layer of `.fftw_api()`, and on the system's FFTW.

fn main() {
    facc_build::Build::new()
        .file("cases.c")
        .define("CASE", "layer_case")
        .fftw_api()
        .compile("layer");
    cc::Build::new()
        .file("cases.c")
        .define("CASE", "real_case")
        .compile("real");
    println!("cargo:rustc-link-lib=fftw3");
    println!("cargo:rustc-link-lib=fftw3f");
}
