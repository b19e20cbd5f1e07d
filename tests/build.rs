//! Builds every case of the corpus with FACC.

#[path = "support/case.rs"]
mod case;
#[path = "support/configure.rs"]
mod configure;

fn main() {
    println!("cargo:rerun-if-changed=corpus");
    for case in case::cases("corpus".as_ref()) {
        let mut build = configure::configure(&case);
        if case.comments.iter().any(|comment| comment == "everywhere") {
            build.everywhere();
        }
        build.compile(&case.name);
    }
}
