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
    for name in ["facc.h", "facc_parts.h", "facc_thread.h"] {
        let header = format!("{}/{name}", std::env::var("DEP_FACC2_INCLUDE").unwrap());
        println!("cargo:rerun-if-changed={header}");
        for line in std::fs::read_to_string(header).unwrap().lines() {
            if line.starts_with("#define facc_")
                && let Some(start) = line.find(" facc2_")
            {
                println!("cargo:rustc-link-arg=-Wl,-u,{}", &line[start + 1..]);
            }
        }
    }
    // Each library's own kernels introduce themselves.
    println!("cargo:rustc-link-arg=-Wl,-u,facc2_introduce");
    println!("cargo:rustc-link-arg=-Wl,--export-dynamic");
    println!("cargo:rustc-link-arg=-Wl,-u,__wrap_malloc,-u,__wrap_calloc,-u,__wrap_free");
}
