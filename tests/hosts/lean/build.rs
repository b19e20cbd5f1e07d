fn main() {
    let mut build = cc::Build::new();
    build.file("fft.c");

    #[cfg(feature = "fast-fft")]
    facc_build::Build::from_cc(&build)
        .everywhere()
        .frozen("facc-frozen")
        .compile("fft");
    #[cfg(not(feature = "fast-fft"))]
    build.compile("fft");
}
