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

    // The linker takes only what this program calls from the runtime, but an adapter may call all that the header has.
    let header = format!("{}/facc.h", std::env::var("DEP_FACC2_INCLUDE").unwrap());
    println!("cargo:rerun-if-changed={header}");
    for word in std::fs::read_to_string(header).unwrap().split_whitespace() {
        if word.starts_with("facc2_") {
            println!("cargo:rustc-link-arg=-Wl,-u,{word}");
        }
    }
    println!("cargo:rustc-link-arg=-Wl,--export-dynamic");
    println!("cargo:rustc-link-arg=-Wl,-u,__wrap_malloc,-u,__wrap_calloc,-u,__wrap_free");
}
