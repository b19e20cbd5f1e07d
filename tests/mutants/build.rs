//! The program calls facc-build itself, and loads adapters that call the runtime inside it.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    for key in ["INCLUDE", "ARCHIVE", "BACKEND", "KERNELS"].map(|key| format!("DEP_FACC2_{key}")) {
        println!("cargo:rustc-env={key}={}", std::env::var(&key).unwrap());
    }
    println!(
        "cargo:rustc-env=TARGET={}",
        std::env::var("TARGET").unwrap()
    );
    println!(
        "cargo:rustc-link-arg=-Wl,--export-dynamic,-u,facc2_run,-u,facc2_verdict,-u,facc2_match,-u,facc2_keep,-u,facc2_count,-u,facc2_trial_copy"
    );
    println!("cargo:rustc-link-arg=-Wl,-u,__wrap_malloc,-u,__wrap_calloc,-u,__wrap_free");
}
