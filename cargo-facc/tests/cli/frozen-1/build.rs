fn main() {
    for file in ["plan.c", "real.c", "fixed.c", "objects.cpp", "wrong.c"] {
        let mut build = facc_build::Build::new();
        if file == "fixed.c" {
            build.fixed_point();
        }
        build.file(file).everywhere().frozen("facc-frozen").compile(file.split('.').next().unwrap());
    }
}
