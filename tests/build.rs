//! Builds every case of the corpus with FACC.

#[path = "support/case.rs"]
mod case;
#[path = "support/configure.rs"]
mod configure;

fn main() {
    println!("cargo:rerun-if-changed=corpus");
    println!("cargo:rerun-if-env-changed=FACC_CASES");
    // The conventions are the same on every back end, so the others get only what their modules of the suite call.
    for case in case::cases("corpus".as_ref()).into_iter().filter(|case| {
        cfg!(feature = "default") || case.comments.contains(&"on every back end".into())
    }) {
        let mut build = configure::configure(&case);
        if case.comments.iter().any(|comment| comment == "everywhere") {
            build.everywhere();
        }
        build.compile(&case.name);
    }
}
