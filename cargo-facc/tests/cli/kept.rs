//! What is said of the functions that stay as they are, and of the calls that do not gain.

use crate::folder::{Folder, succeeds, verdict};
use crate::instances::BODY;
use serde_json::Value;

const FFT: &str = include_str!("../../../examples/tiny/vendor/fft.c");
const PARAMETERS: &str = "(const double *x, double *y, int n)";

/// An FFT whose plan comes from a file, with a pass, a user, and a filter beside it.
const CODEC: &str = r#"
#include <math.h>
#include <stdio.h>
typedef struct { int n; const short *order; const float *roots; } Plan;
static Plan loaded;
const Plan *load(FILE *file) { return fread(&loaded, sizeof loaded, 1, file) ? &loaded : 0; }

static void pass(float *z, const float *w, int half, int n) {
    for (int i = 0; i < n; i += 2 * half)
        for (int k = 0; k < half; k++) {
            float *a = z + 2 * (i + k), *b = a + 2 * half;
            float c = w[k * n / half], s = w[k * n / half + 1];
            float re = b[0] * c - b[1] * s, im = b[0] * s + b[1] * c;
            b[0] = a[0] - re, b[1] = a[1] - im, a[0] += re, a[1] += im;
        }
}
void planned(const Plan *plan, const float *x, float *y) {
    for (int i = 0; i < plan->n; i++)
        y[2 * plan->order[i]] = x[2 * i], y[2 * plan->order[i] + 1] = x[2 * i + 1];
    for (int half = 1; half < plan->n; half *= 2) pass(y, plan->roots, half, plan->n);
}
void watched(float *z, const float *w, int n) {
    for (int half = 1; half < n; half *= 2) {
        pass(z, w, half, n);
        remove(  "progress"  );
    }
}
void loudness(const Plan *plan, const float *x, float *y) {
    planned(plan, x, y);
    for (int k = 0; k < plan->n; k++) y[k] = sqrtf(y[2 * k] * y[2 * k] + y[2 * k + 1] * y[2 * k + 1]);
}
void smooth(float *x, int n) {
    for (int i = 2; i < n; i++) x[i] = x[i] + 0.5f * x[i - 1] - 0.25f * x[i - 2];
}
#ifdef WITH_FFTW
void *other(int n) { return fftwf_plan_dft_1d(n, 0, 0, -1, 0); }
#endif
"#;

/// The text without the breaks and the indents of its lines.
fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn names_with<'r>(report: &'r Value, key: &str) -> Vec<&'r str> {
    let mut names = Vec::new();
    for function in report["functions"].as_array().unwrap() {
        if !function[key].is_null() {
            names.push(function["name"].as_str().unwrap());
        }
    }
    names
}

#[test]
fn what_looks_like_a_transform_is_shown_with_its_cause() {
    let folder = Folder::new("kept-alike");
    folder.write("codec.c", CODEC);
    let printed = unwrapped(&succeeds(folder.facc("scan codec.c"))[0]);

    for wanted in [
        "planned (codec.c:17): kept, though it looks like a transform because no valid call was found",
        "watched (codec.c:22): kept, though it looks like a transform because it uses `remove`",
        "cause remove( \"progress\" );",
        "codec.c:36 can call FFTW",
        "Other functions that look like one: 2.",
    ] {
        assert!(printed.contains(wanted), "{wanted}: {printed}");
    }
    for unwanted in ["pass (", "loudness", "smooth"] {
        assert!(!printed.contains(unwanted), "{unwanted}: {printed}");
    }
}

#[test]
fn one_function_or_file_can_be_examined_alone() {
    let folder = Folder::new("kept-only");
    folder.write("codec.c", CODEC);
    folder.write(
        "two.c",
        &format!("void first{PARAMETERS} {BODY} void second{PARAMETERS} {BODY}"),
    );

    let report = folder.scan(". --only second");
    assert_eq!(names_with(&report, "convention"), ["second"]);
    assert_eq!(verdict(&report, "second"), "accelerated");
    assert!(names_with(&report, "looks_like_transform").is_empty());

    let report = folder.scan(". --only codec.c");
    assert!(names_with(&report, "convention").is_empty());
    assert_eq!(
        names_with(&report, "looks_like_transform"),
        ["planned", "watched"]
    );

    let [printed, _] = succeeds(folder.facc("scan . --only smooth"));
    assert!(printed.starts_with("smooth ("), "{printed}");
    folder.refuses("scan . --only secnod", &["did you mean `second`?"]);
}

#[test]
fn the_modes_and_constructors_that_fall_back_are_listed() {
    let folder = Folder::new("kept-modes");
    let source = format!(
        "#include <stdio.h>
         #include <stdlib.h>
         static void dft{PARAMETERS} {BODY}
         typedef struct {{ int n; }} Plan;
         typedef enum {{ PLAIN, DAMPED }} Mode;
         Plan *make(int n) {{ Plan *plan = malloc(sizeof *plan); plan->n = n; return plan; }}
         Plan *ask(void) {{ return make(getchar()); }}
         void run(const Plan *plan, const double *x, double *y, Mode mode) {{
             dft(x, y, plan->n);
             if (mode == DAMPED) y[2] = y[2] + y[4];
         }}"
    );
    folder.write("a.c", &source);

    let printed = unwrapped(&succeeds(folder.facc("scan a.c --only run"))[0]);
    assert!(
        printed.contains("not for calls with `mode` other than PLAIN")
            && printed.contains("not for calls with a plan from `ask`"),
        "{printed}"
    );
}

#[test]
fn no_function_of_cpp_vanishes() {
    let folder = Folder::new("kept-cpp");
    let source = format!(
        "#include <stdio.h>
         struct Base {{ virtual void run{PARAMETERS} = 0; }};
         class Engine : public Base {{ void run{PARAMETERS} override {BODY} }};
         Base *make() {{ return new Engine; }}
         class Outer {{
             struct Tag {{}};
             template <class T> static void inner{PARAMETERS} {BODY}
         public:
             static void (*get())(const double *, double *, int) {{ return inner<Tag>; }}
         }};
         void (*taken)(const double *, double *, int) = Outer::get();
         void noisy{PARAMETERS} {{ getchar(); {BODY} }}
         double x[128], y[128]; const int n = 64;
         void on_globals() {BODY}"
    );
    folder.write("a.cpp", &source);

    let report = folder.scan("a.cpp");
    assert_eq!(names_with(&report, "looks_like_transform"), ["Engine::run"]);
    assert!(verdict(&report, "Engine::run").contains("private virtual"));
    // The last two are replaced as regions.
    for name in ["Outer::inner<Outer::Tag>", "noisy", "on_globals"] {
        assert_eq!(verdict(&report, name), "accelerated");
    }
}

#[test]
fn annotations_and_a_throw_elsewhere_cost_nothing() {
    let folder = Folder::new("kept-habits");
    let plan = r#"
        #include <stdlib.h>
        typedef struct { __attribute__((annotate("size"))) int n; double *roots __attribute__((annotate("table"))); } Plan;
        Plan *make(int n) {
            Plan *plan = (Plan *)malloc(sizeof *plan);
            REFUSE
            plan->n = n, plan->roots = (double *)malloc(2 * n * sizeof(double));
            for (int k = 0; k < n; k++)
                plan->roots[2 * k] = __builtin_cos(6.283185307179586 * k / n), plan->roots[2 * k + 1] = __builtin_sin(6.283185307179586 * k / n);
            return plan;
        }
        void run(const Plan *plan, const double *x, double *y) {
            for (int k = 0; k < plan->n; k++) {
                double re = 0, im = 0;
                for (int t = 0; t < plan->n; t++) {
                    const double *w = plan->roots + 2 * (k * t % plan->n);
                    re += x[2 * t] * w[0] + x[2 * t + 1] * w[1], im += x[2 * t + 1] * w[0] - x[2 * t] * w[1];
                }
                y[2 * k] = re, y[2 * k + 1] = im;
            }
        }"#;
    folder.write("a.c", &plan.replace("REFUSE", ""));
    assert_eq!(verdict(&folder.scan("a.c"), "run"), "accelerated");

    let throwing = plan.replace("REFUSE", "if (!plan) throw std::bad_alloc();");
    let elsewhere = "void *take(int n) { void *block = malloc(n); if (!block) throw std::bad_alloc(); return block; }";
    folder.write("a.cpp", &format!("#include <new>\n{throwing}\n{elsewhere}"));
    assert_eq!(verdict(&folder.scan("a.cpp"), "run"), "accelerated");
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_test_of_sign_bits_is_named_as_such() {
    let folder = Folder::new("kept-signs");
    let source = format!(
        "#include <emmintrin.h>
         {FFT}
         void folded(Complex *z, int n) {{
             fft(z, n);
             if (_mm_movemask_ps(_mm_loadu_ps(&z[0].re)) == 15) z[0].re = 0;
         }}"
    );
    folder.write("a.c", &source);

    let report = folder.scan("a.c --only folded");
    let reason = verdict(&report, "folded");
    assert!(
        reason.starts_with("a sample is passed to `movmsk` at a.c:"),
        "{reason}"
    );
}

#[test]
fn a_transform_that_takes_its_passes_from_a_table_is_shown_in_their_place() {
    let folder = Folder::new("kept-table");
    let (_, rest) = CODEC.split_once("static void pass").unwrap();
    let (pass, _) = rest.split_once("void planned").unwrap();
    let source = format!(
        "void pass{pass}
         typedef void (*Step)(float *, const float *, int, int);
         typedef struct {{ Step step; int n; float roots[512]; }} Plan;
         static const Step steps[] = {{pass, 0}};
         int getchar(void);
         void prepare(Plan *plan) {{ plan->step = steps[getchar()]; }}
         void execute(const Plan *plan, float *z) {{
             for (int half = 1; half < plan->n; half *= 2) plan->step(z, plan->roots, half, plan->n);
         }}"
    );
    folder.write("a.c", &source);
    assert_eq!(
        names_with(&folder.scan("a.c"), "looks_like_transform"),
        ["execute"]
    );
}
