//! Shows that the trials notice each kind of wrong replacement, with FACC left out.

use super::shapes::{Definitions, Shape};
use super::{Library, Shapes, compile, run};
use std::{env, fs};

const FILTER: &str = "
void $entry(int n, int k, const float *h, const float *x, float *y)
{
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int p = 0; p < k; p++) sum += h[p] * x[i + p];
        y[i] = sum;
    }
}";
const CALL: &str = "int n = SIZE(int, 50), k = SIZE(int, 9);
$entry(n, k, ARRAY(float, k), ARRAY(float, n + k - 1), ARRAY(float, n));";

/// What each replacement gets wrong, a part of the filter, and what it has there.
const FAULTS: [[&str; 3]; 7] = [
    ["the order", "p = 0; p < k; p++", "p = k - 1; p >= 0; p--"],
    ["negative zeros", "sum = 0", "sum = -0.0f"],
    ["infinities", "sum +=", "if (h[p] != 0) sum +="],
    ["overlap", "i = 0; i < n; i++", "i = n - 1; i >= 0; i--"],
    ["negative sizes", "i < n", "i != n"],
    [
        "the end of an array",
        "y[i] = sum;",
        "y[i] = sum; if (k > 0) (void)*(volatile const float *)&h[k];",
    ],
    [
        "the start of an array",
        "y[i] = sum;",
        "y[i] = sum; if (k > 0) (void)*(volatile const float *)&h[-1];",
    ],
];

fn filters() -> Library {
    let shape = Shape {
        name: "filter".into(),
        is_trap: false,
        needs_cpp: false,
        definitions: Definitions::new(),
        function: FILTER.into(),
        call: CALL.into(),
    };
    Library::new(&Shapes(vec![shape]), 0, false).unwrap()
}

#[test]
fn the_trials_pass_the_same_function_and_notice_each_fault() {
    let root = env::current_exe().unwrap().with_extension("trials");
    let [right, wrong] = ["right", "wrong"].map(|name| root.join(name));
    for folder in [&right, &wrong] {
        fs::create_dir_all(folder).unwrap();
    }
    compile::harness(&root).unwrap();

    let mut library = filters();
    compile::without_facc(&library, &right).unwrap();
    for (function, [_, old, new]) in library.functions.iter_mut().zip(FAULTS) {
        function.source = function.source.replace(old, new);
    }
    library.functions[0].source += "int widest_level;\n";
    compile::without_facc(&library, &wrong).unwrap();
    fs::rename(wrong.join("plain.so"), right.join("facc.so")).unwrap();

    for (index, function) in library.functions.iter().enumerate() {
        let difference = run::run_trials(&library, &right, &function.name, 1)
            .unwrap()
            .difference();
        match FAULTS.get(index) {
            Some([fault, ..]) => assert!(difference.is_some(), "{fault} went unnoticed"),
            None => assert_eq!(difference, None),
        }
    }
}
