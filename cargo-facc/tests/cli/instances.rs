//! Instances of templates that are hard to name, and functions that FACC cannot call.

use crate::folder::{Folder, verdict};

/// The body of a DFT of `n` points from `x` to `y`.
pub const BODY: &str = "{
    for (int k = 0; k < n; k++) {
        y[2 * k] = y[2 * k + 1] = x[0] - x[0];
        for (int t = 0; t < n; t++) {
            double angle = 6.283185307179586 * (k * t % n) / n;
            double c = __builtin_cos(angle), s = __builtin_sin(angle);
            y[2 * k] += x[2 * t] * c + x[2 * t + 1] * s, y[2 * k + 1] += x[2 * t + 1] * c - x[2 * t] * s;
        }
    }
}
";

#[test]
fn an_overloaded_member_of_an_explicit_instance_is_found() {
    let folder = Folder::new("instances-explicit");
    let source = format!(
        "template <class T> struct Bank {{ void run(int) const {{ }} void run(const T *x, T *y, int n) const {BODY} }};
         template struct Bank<double>;"
    );
    folder.write("a.cpp", &source);
    let report = folder.scan("a.cpp");
    assert_eq!(verdict(&report, "Bank<double>::run"), "accelerated");
}

#[test]
fn a_function_that_cannot_be_called_is_listed_and_costs_no_other() {
    let folder = Folder::new("instances-uncallable");
    let source = format!(
        "typedef double Lanes __attribute__((vector_size(16)));
         template <class T> void dft(const T *x, T *y, int n) {BODY}
         static void hidden(const double *x, double *y, int n) {BODY}
         void (*plain)(const double *, double *, int) = dft<double>, (*other)(const double *, double *, int) = hidden;
         void (*wide)(const Lanes *, Lanes *, int) = dft<Lanes>;
         #define hidden 1 +\n"
    );
    folder.write("a.cpp", &source);

    let report = folder.scan("a.cpp");
    assert_eq!(verdict(&report, "dft<double>"), "accelerated");
    for (name, cause) in [
        ("dft<double __vector(2)>", "cannot write a call"),
        ("hidden", "a macro in its function"),
    ] {
        let reason = verdict(&report, name);
        assert!(reason.contains(cause), "{reason}");
    }
}
