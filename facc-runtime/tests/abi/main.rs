//! Rust's declarations of the runtime's and the kernels' C must agree with the real headers.
#![cfg(unix)]

mod check;
#[path = "../../../tests/boards/firmware/src/runtime.rs"]
mod firmware;
#[path = "../../../cargo-facc/src/measure/native.rs"]
mod native;

use check::{Check, assert_function, assert_struct, c_types};
use facc_kernels::abi::{self as kernels, Cost, Pass, Recipe, Role, method};
use facc_kernels::special::Layout;
use facc_kernels::{Isa, Precision};
use facc_runtime::abi::{self as runtime, Allocator, Counter, Kernel};
use firmware::Model;
use native::Native;
use std::path::Path;

c_types! {
    Allocator => "facc_allocator",
    Cost => "facc_cost",
    Counter => "facc_counter",
    Kernel => "facc_kernel",
    Model => "facc_model_state",
    Native => "facc_native",
    Pass => "facc_pass",
    Recipe => "facc_recipe",
    Role => "unsigned char",
}

fn compile(check: &Check, name: &str) -> Result<(), String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    check.compile(
        name,
        &[root, &root.join("include"), &root.join("../facc-kernels/c")],
    )
}

fn assert_compiles(check: &Check, name: &str) {
    if let Err(complaint) = compile(check, name) {
        panic!("Rust and C disagree:\n{complaint}");
    }
}

#[test]
fn the_runtime() {
    let mut check = Check::including(&["c/internal.h", "c/host/count.c"]);
    assert_struct!(check, Allocator { resize, context });
    assert_struct!(
        check,
        Kernel {
            run,
            state,
            scratch_bytes,
            alignment,
            in_place
        }
    );
    assert_struct!(
        check,
        Counter {
            library,
            function,
            accelerated,
            fallback,
            listed,
            next
        }
    );

    assert_function!(check, "facc2_warm_up", runtime::facc2_warm_up(_));
    assert_function!(check, "facc2_set_enabled", runtime::facc2_set_enabled(_));
    assert_function!(
        check,
        "facc2_set_real_time",
        runtime::facc2_set_real_time(_)
    );
    assert_function!(
        check,
        "facc2_begin_rehearsal",
        runtime::facc2_begin_rehearsal()
    );
    assert_function!(check, "facc2_end_rehearsal", runtime::facc2_end_rehearsal());
    assert_function!(check, "facc2_at_unload", runtime::facc2_at_unload(_));
    assert_function!(
        check,
        "facc2_backend_kernel",
        runtime::facc2_backend_kernel(_, _, _, _)
    );
    check.expression("facc2_counters + 0", || {
        runtime::COUNTERS.load(std::sync::atomic::Ordering::Relaxed)
    });

    check.value("FACC_F32", runtime::F32);
    check.value("FACC_BUSY", runtime::BUSY);
    check.value("FACC_DECLINED", runtime::DECLINED);
    check.value("FACC_PLANNED", runtime::PLANNED);
    assert_compiles(&check, "runtime");
}

#[test]
fn the_types_and_functions_of_the_kernels() {
    let mut check = Check::including(&["facc_codelet.h"]);
    assert_struct!(
        check,
        Cost {
            role,
            radix,
            near,
            far
        }
    );
    assert_struct!(
        check,
        Recipe {
            length,
            method,
            isa,
            block,
            padded,
            tile,
            count,
            radix
        }
    );
    assert_struct!(
        check,
        Pass {
            count,
            groups,
            stride,
            gap,
            half,
            step,
            steps,
            table,
            reversed,
            radix,
            roots,
            natural_table,
            fetches
        }
    );

    assert_function!(
        check,
        "facc_lay_out",
        kernels::facc2_host_lay_out(_, _, _, _)
    );
    assert_function!(
        check,
        "facc_estimate",
        kernels::facc2_host_estimate(_, _, _, _, _, _, _)
    );
    assert_compiles(&check, "kernels");
}

#[test]
fn the_constants_of_the_kernels() {
    let mut check = Check::including(&["facc_codelet.h"]);
    for isa in Isa::ALL {
        check.value(&format!("FACC_{}", isa.name().to_uppercase()), isa as u8);
    }
    check.value("FACC_ISAS", Isa::ALL.len());
    for role in Role::ALL {
        check.value(
            &format!("FACC_ROLE_{}", role.name().to_uppercase()),
            role as u8,
        );
    }
    for precision in Precision::ALL {
        check.value(
            &format!("FACC_{}", precision.name().to_uppercase()),
            precision.bytes(),
        );
    }

    check.value("FACC_PAIRS", Layout::Pairs as u8);
    check.value("FACC_SPLIT", Layout::Split as u8);
    check.value("FACC_REVERSED", Layout::Reversed as u8);
    check.value("FACC_LAYOUTS", Layout::ALL.len());

    check.value("FACC_WHOLE", method::WHOLE);
    check.value("FACC_PASSES", method::PASSES);
    check.value("FACC_DENSE", method::DENSE);
    check.value("FACC_RADER", method::RADER);
    check.value("FACC_BLUESTEIN", method::BLUESTEIN);

    let [least_prime, .., most_prime] = kernels::SHARED_PRIMES;
    check.value("FACC_LEAST_PRIME", least_prime);
    check.value("FACC_MOST_PRIME", most_prime);
    check.value("FACC_MOST_PASSES", kernels::MOST_PASSES);
    check.value("FACC_MOST_DENSE", kernels::MOST_DENSE);
    check.value("FACC_MOST_ACROSS", kernels::MOST_ACROSS);
    for set in facc_kernels::library::Set::ALL {
        check.value(
            &format!("FACC_SET_{}", set.name().to_uppercase()),
            set as u8,
        );
    }
    check.value("FACC_FAR", kernels::FAR);
    assert_compiles(&check, "constants");
}

#[test]
fn the_planner_as_the_tuner_calls_it() {
    let mut check = Check::including(&["facc_native.h"]);
    assert_function!(
        check,
        "facc_link_everything",
        native::facc2_link_everything()
    );
    assert_function!(
        check,
        "facc_set_widest_vectors",
        runtime::facc2_set_widest_vectors(_)
    );
    assert_function!(check, "facc_native_has", native::facc2_native_has(_));
    assert_function!(
        check,
        "facc_native_estimate",
        native::facc2_native_estimate(_, _, _)
    );
    assert_function!(
        check,
        "facc_native_plan",
        native::facc2_native_plan(_, _, _, _)
    );
    assert_function!(
        check,
        "facc_native_scratch",
        native::facc2_native_scratch(_)
    );
    assert_function!(
        check,
        "facc_native_run",
        native::facc2_native_run(_, _, _, _, _)
    );
    assert_function!(
        check,
        "facc_native_pass",
        native::facc2_native_pass(_, _, _, _, _)
    );
    assert_compiles(&check, "planner");
}

#[test]
fn the_test_firmware() {
    let mut check = Check::including(&["facc_engine.h", "boards/facc_model.h"]);
    assert_struct!(
        check,
        Model {
            runs,
            rejections,
            failures,
            is_idle
        }
    );
    assert_function!(
        check,
        "facc2_engine_begin",
        firmware::facc2_engine_begin(_, _)
    );
    assert_function!(check, "facc2_engine_end", firmware::facc2_engine_end(_, _));
    check.expression("&facc_model", || &raw mut firmware::facc_model);
    assert_compiles(&check, "firmware");
}

#[test]
fn a_mirror_that_has_drifted_is_refused() {
    #[repr(C)]
    struct Drifted {
        role: u8,
        radix: u8,
        far: f32,
        near: u32,
    }
    c_types!(Drifted => "facc_cost");

    let mut check = Check::including(&["facc_recipe.h"]);
    assert_struct!(
        check,
        Drifted {
            role,
            radix,
            far,
            near
        }
    );
    assert_function!(check, "facc_lay_out", runtime::facc2_warm_up(_));

    let complaint = compile(&check, "drifted").unwrap_err();
    for assertion in [
        "offsetof(facc_cost, far) == 4",
        "->near), unsigned)",
        "&facc_lay_out",
    ] {
        assert!(complaint.contains(assertion), "{complaint}");
    }
}
