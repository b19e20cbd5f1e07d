//! With `require`, the build fails unless the frozen entries apply.

use facc_build::Build;

fn main() {
    let mut plans = Build::new();
    plans.file("c/plan.c").everywhere().frozen("facc-frozen");
    plans
        .require("plan_run")
        .require("tables_run")
        .compile("plan");

    let mut routed = Build::new();
    routed.file("c/routed.c").frozen("facc-frozen");
    routed.require("routed_fft").compile("routed");

    let mut cpp = cc::Build::new();
    cpp.cpp(true).std("c++17").file("c/engine.cpp");
    let mut engine = Build::from_cc(&cpp);
    engine.everywhere().frozen("facc-frozen");
    engine.require("dsp::Engine::forward").compile("engine");

    for entry in std::fs::read_dir("c/traps").unwrap() {
        let file = entry.unwrap().path();
        if file.extension().is_some_and(|it| it != "h") {
            let name = file.file_stem().unwrap().to_str().unwrap();
            let mut trap = Build::new();
            trap.file(&file).everywhere().frozen("facc-frozen");
            trap.compile(name);
        }
    }
}
