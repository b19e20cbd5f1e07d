//! Emitted folders beside each other: as plug-ins of one host, and in one program.

use crate::folder::{Folder, succeeds};

/// A static transform with the sign `SIGN`, behind the function `NAME`.
const LIBRARY: &str = r#"
#include <math.h>
static void transform(const float *x, float *y, int n)
{
    for (int k = 0; k < n; k++) {
        float re = 0, im = 0;
        for (int t = 0; t < n; t++) {
            const float angle = SIGN * 6.283185307f * (float)(k * t % n) / (float)n;
            re += x[2 * t] * cosf(angle) - x[2 * t + 1] * sinf(angle);
            im += x[2 * t] * sinf(angle) + x[2 * t + 1] * cosf(angle);
        }
        y[2 * k] = re, y[2 * k + 1] = im;
    }
}
void NAME(float *x, float *y, int n) { x[0] = fabsf(x[0]); transform(x, y, n); }
"#;

/// `outcome` tells an adapter from its original by the last bits: only the adapter's bin is exact.
const CHECK: &str = r#"
#include <math.h>
#include <stdio.h>
typedef void function(float *, float *, int);
static const char *outcome(function *f, float sign) {
    float x[2048] = {0, 0, 1}, y[2048];
    f(x, y, 1024);
    const int is_right = fabsf(y[513] - sign) < 1e-4f, is_exact = y[512] == 0;
    x[7] = NAN;
    f(x, y, 1024);
    return !is_right || !isnan(y[0]) ? "wrong" : is_exact ? "fast" : "original";
}
"#;

const HOST: &str = r#"
#include <dlfcn.h>
static function *load(const char *path, const char *name) { return (function *)dlsym(dlopen(path, RTLD_NOW | RTLD_GLOBAL), name); }
int main(void) {
    function *forward = load("./forward.so", "forward"), *backward = load("./backward.so", "backward");
    printf("%s %s", outcome(forward, -1), outcome(backward, 1));
}
"#;

const PROGRAM: &str = r#"
#include "forward/fft.facc.h"
function forward, backward;
int main(void) {
    for (int on = 1; on >= 0; on--) {
        facc_set_enabled(on);
        printf("%s %s\n", outcome(forward, -1), outcome(backward, 1));
    }
}
"#;

fn shell(folder: &Folder, line: &str) -> String {
    let mut shell = folder.command("sh", "-ec");
    shell.arg(line);
    let [printed, _] = succeeds(shell);
    printed
}

#[test]
fn two_folders_of_one_name_keep_to_their_own_code() {
    let folder = Folder::new("plugins");
    // They are compiled with flags that FACC's C would not stand as they are.
    let strict = "-O1 -ffast-math -std=c99 -pedantic-errors -Wall -Wextra -Wconversion -Werror";
    for (name, sign, flags) in [
        ("forward", "-1", "-O0 -ffinite-math-only"),
        ("backward", "1", strict),
    ] {
        folder.write(
            &format!("{name}.c"),
            &LIBRARY.replace("NAME", name).replace("SIGN", sign),
        );
        succeeds(folder.facc(&format!("emit {name}.c --everywhere --out {name}")));
        shell(
            &folder,
            &format!("cd {name}; gcc -c -fPIC {flags} *.c; gcc -shared *.o -lm -o ../{name}.so"),
        );

        let exported = shell(
            &folder,
            &format!("nm -D --defined-only --format=just-symbols {name}.so"),
        );
        assert_eq!(exported, format!("{name}\n"));
    }

    folder.write("host.c", &[CHECK, HOST].concat());
    assert_eq!(
        shell(&folder, "gcc host.c -ldl -o host; ./host"),
        "fast fast"
    );

    folder.write("program.c", &[CHECK, PROGRAM].concat());
    let printed = shell(
        &folder,
        "gcc program.c forward/*.o backward/*.o -lm -o program; ./program",
    );
    assert_eq!(printed, "fast fast\noriginal original\n");

    // clang cannot be told to take the flag back, so there the original runs.
    shell(
        &folder,
        "cd backward; clang -c -O1 -fPIC -ffast-math *.adapter.c",
    );
    let printed = shell(
        &folder,
        "gcc program.c forward/*.o backward/*.o -lm -o program; ./program",
    );
    assert_eq!(printed, "fast original\noriginal original\n");
}

/// A transform that is only a part of its function.
const REGION: &str = r#"
#include <math.h>
float peak(const float *x, float *y, int n)
{
    for (int k = 0; k < n; k++) {
        float re = 0, im = 0;
        for (int t = 0; t < n; t++) {
            const float angle = -6.283185307f * (float)(k * t % n) / (float)n;
            re += x[2 * t] * cosf(angle) - x[2 * t + 1] * sinf(angle);
            im += x[2 * t] * sinf(angle) + x[2 * t + 1] * cosf(angle);
        }
        y[2 * k] = re, y[2 * k + 1] = im;
    }
    float most = 0;
    for (int k = 0; k < 2 * n; k++)
        most = fmaxf(most, y[k]);
    return most;
}
"#;

const FILTER: &str = r#"
void filter(int n, int taps, const float *x, const float *h, float *y)
{
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int k = 0; k < taps; k++)
            sum += h[k] * x[i + k];
        y[i] = sum;
    }
}
"#;

const FILTER_HOST: &str = r#"
#include <stdio.h>
void filter(int, int, const float *, const float *, float *);
int main(void) {
    float x[200], y[100];
    for (int t = 0; t < 200; t++) x[t] = 1.0f / (t + 3);
    filter(100, 64, x, x, y);
    fwrite(y, sizeof y, 1, stdout);
}
"#;

#[test]
fn a_plug_in_exports_neither_the_copy_of_a_region_nor_the_adapter_of_a_loop() {
    let folder = Folder::new("plugin-region");
    folder.write("peak.c", &[REGION, FILTER].concat());
    let [said, _] = succeeds(folder.facc("emit peak.c --everywhere --out peak"));
    assert_eq!(said.matches("FACC would replace 1.").count(), 2, "{said}");

    let exported = shell(
        &folder,
        "cc -shared -fPIC peak/*.c -lm -o peak.so; nm -D --defined-only --format=just-symbols peak.so",
    );
    assert_eq!(exported, "filter\npeak\n");

    folder.write("host.c", FILTER_HOST);
    let [emitted, original] = ["./peak.so", "-O2 peak.c"].map(|library| {
        shell(
            &folder,
            &format!("cc host.c {library} -lm -o host; ./host | od -x"),
        )
    });
    assert!(emitted == original && emitted.len() > 400, "{emitted}");
}
