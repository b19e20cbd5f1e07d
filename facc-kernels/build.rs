//! Compiles the C that the runtime shares, so that a size gets the same plan at build time as at run time.

#[path = "src/compiler.rs"]
mod compiler;
#[expect(dead_code, reason = "this C includes none of the user's headers")]
#[path = "src/flags.rs"]
mod flags;

use std::path::{Path, PathBuf};

fn main() {
    println!("cargo:rerun-if-changed=c");
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets it"));
    if let Err(why) = build(&out) {
        eprintln!(
            "\nerror: facc: {why}\nhelp: install a C compiler for the machine that builds, or name one in HOST_CC\n"
        );
        std::process::exit(1);
    }
}

fn build(out: &Path) -> Result<(), String> {
    let compiler = compiler::Compiler::find()?;
    // The runtime has the same two functions, and a program may link both.
    let names = [
        "-Dfacc_estimate=facc2_host_estimate",
        "-Dfacc_lay_out=facc2_host_lay_out",
    ];

    let mut archive = cc::Build::new();
    for name in ["estimate", "layout"] {
        let object = out.join(format!("{name}.o"));
        compiler.compile(Path::new(&format!("c/{name}.c")), &names, &object)?;
        archive.object(object);
    }
    archive
        .try_compile("facc_kernels2")
        .map_err(|error| error.to_string())
}
