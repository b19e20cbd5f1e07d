use super::Set;
use crate::analysis::Uses;
use crate::analysis::tests::compile_with;

const PASS: &str = "(float *z, const float *w, int half, int n) {
    for (int i = 0; i < n; i += 2 * half)
        for (int k = 0; k < half; k++) {
            float *a = z + 2 * (i + k), *b = a + 2 * half;
            float re = b[0] * w[2 * k] - b[1] * w[2 * k + 1], im = b[0] * w[2 * k + 1] + b[1] * w[2 * k];
            b[0] = a[0] - re, b[1] = a[1] - im, a[0] += re, a[1] += im;
        }
}";
const STAGES: &str = "(float *z, const float *w, int n) { for (int half = 1; half < n; half *= 2) pass(z, w, half, n); }";

/// The names of the wholes, if the function `known` is a transform.
fn wholes(source: &str) -> String {
    let program = compile_with(source, &[]);
    let mut defined = Set::new();
    let mut known = Set::new();
    for (id, function) in program.functions.iter().enumerate() {
        if function.body.is_some() {
            defined.insert(id);
        }
        if function.name == "known" {
            known.insert(id);
        }
    }

    let likeness = super::find(&Uses::new(&program), &defined, &known, &Set::new());
    let mut names: Vec<&str> = Vec::new();
    for id in likeness.wholes {
        names.push(&program.functions[id].name);
    }
    names.sort_unstable();
    names.join(" ")
}

#[test]
fn a_transform_is_shown_and_neither_its_passes_nor_its_users() {
    let spectrum = "void spectrum(float *z, float *w, int n) {
        fft(z, w, n);
        for (int k = 0; k < n; k++) z[k] = sqrtf(z[2 * k] * z[2 * k] + z[2 * k + 1] * z[2 * k + 1]);
    }";
    let cases = [
        (format!("void pass{PASS} void fft{STAGES}"), "fft"),
        (
            format!("static void pass{PASS} static void fft{STAGES} {spectrum}"),
            "fft",
        ),
        (
            format!(
                "void pass{PASS} static void fft{STAGES} void run(float *z) {{ fft(z, z + 64, 32); }}"
            ),
            "run",
        ),
        (
            format!(
                "void pass{PASS} void known{STAGES} void run(float *z) {{ known(z, z + 64, 32); }}"
            ),
            "",
        ),
    ];
    for (source, wanted) in cases {
        assert_eq!(wholes(&source), wanted, "{source}");
    }
}

#[test]
fn a_dft_by_its_definition_is_alike_and_other_arithmetic_is_not() {
    let source = "
        void dft(const float *x, float *y, int n) {
            for (int k = 0; k < n; k++)
                for (int t = 0; t < n; t++) y[2 * k] += x[t] * cos(k * t), y[2 * k + 1] -= x[t] * sin(k * t);
        }
        void hadamard(float *x, int n) {
            for (int half = 1; half < n; half *= 2)
                for (int i = 0; i < n; i++)
                    if (!(i & half)) { float a = x[i], b = x[i + half]; x[i] = a + b, x[i + half] = a - b; }
        }
        void filter(const float *x, const float *h, float *y, int n) {
            for (int k = 0; k < n; k++)
                for (int t = 0; t < n; t += 2) y[k] += h[t] * x[k + t] - h[t + 1] * x[k + t + 1];
        }";
    assert_eq!(wholes(source), "dft");
}

#[test]
fn a_transform_is_shown_though_its_complex_arithmetic_is_in_a_missing_file() {
    let source = "struct z { float re, im; } of(float, float), sum(struct z, struct z), product(struct z, struct z);
        void fft(struct z *z, int n) {
            for (int half = n / 2; half; half /= 2)
                for (int i = 0; i < n; i += 2 * half)
                    for (int k = 0; k < half; k++)
                        z[i + k] = sum(z[i + k], product(z[i + k + half], of(cosf(k), sinf(k))));
        }";
    assert_eq!(wholes(source), "fft");
}

#[test]
fn a_butterfly_may_compute_its_complex_product_twice() {
    let source = "void fft(_Complex float *z, _Complex float *even, _Complex float *odd, _Complex float w, int n) {
        if (n < 2) return;
        fft(even, z, odd, w * w, n / 2);
        for (int k = 0; k < n / 2; k++) z[k] = even[k] + w * odd[k], z[k + n / 2] = even[k] - w * odd[k];
    }";
    assert_eq!(wholes(source), "fft");
}
