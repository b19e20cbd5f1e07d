fn main() {
    facc_build::accelerate("vendor/fft.c");
}
