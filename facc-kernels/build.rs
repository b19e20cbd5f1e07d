//! Compiles the C that the runtime shares, so that a size gets the same plan at build time as at run time.

fn main() {
    println!("cargo:rerun-if-changed=c");
    let mut build = cc::Build::new();
    build.define("facc_estimate", "facc2_host_estimate").define("facc_lay_out", "facc2_host_lay_out");
    build.files(["c/estimate.c", "c/layout.c"]).compile("facc_kernels2");
}
