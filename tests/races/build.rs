//! Accelerates two files of the corpus. Under ThreadSanitizer, instrumented copies of the runtime's C and of
//! the adapters are linked ahead of the usual ones: `CFLAGS` would reach the experiments too.

use std::{env, path::Path};

fn main() {
    let is_sanitized =
        env::var("CARGO_ENCODED_RUSTFLAGS").is_ok_and(|flags| flags.contains("sanitizer=thread"));
    if is_sanitized {
        println!("cargo:rustc-link-lib=static:+whole-archive=instrumented");
    }
    let reports =
        ["tables", "shapes"].map(|name| facc_build::accelerate(format!("../corpus/{name}.c")));
    if is_sanitized {
        let include = env::var("DEP_FACC2_INCLUDE").unwrap();
        let list = Path::new(&env::var("DEP_FACC2_ARCHIVE").unwrap()).with_file_name("sources.txt");
        let list = std::fs::read_to_string(list).unwrap();
        let (flags, files): (Vec<&str>, Vec<&str>) =
            list.lines().partition(|line| line.starts_with('-'));
        let mut build = cc::Build::new();
        build
            .compiler("clang")
            .flag("-fsanitize=thread")
            .define("FACC_STATS", None)
            .include(&include)
            .warnings(false);
        build.opt_level(1).flags(flags).files(files);
        build.files(
            reports
                .iter()
                .flat_map(|report| &report.functions)
                .filter_map(|function| function.adapter.as_ref()),
        );
        build.cargo_metadata(false).compile("instrumented");
    }
}
