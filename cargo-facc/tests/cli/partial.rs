//! A source that FACC does not read may write to what the others read.

use crate::folder::{Folder, succeeds};
use std::fs;

const HEADER: &str = "struct plan;\nstruct plan *plan_new(int n);\nvoid plan_run(const struct plan *p, const double *x, double *y);\n";
const SOURCE: &str = r#"#include "plan.h"
#include <math.h>
#include <stdlib.h>
struct plan { int n; double *roots; };
struct plan *plan_new(int n) {
    struct plan *p = malloc(sizeof *p);
    p->n = n, p->roots = malloc(2 * n * sizeof(double));
    for (int k = 0; k < n; k++) p->roots[2 * k] = cos(2 * M_PI * k / n), p->roots[2 * k + 1] = -sin(2 * M_PI * k / n);
    return p;
}
void plan_run(const struct plan *p, const double *x, double *y) {
    for (int k = 0; k < p->n; k++) {
        double re = 0, im = 0;
        for (int t = 0; t < p->n; t++) {
            const double *w = p->roots + 2 * ((long)k * t % p->n);
            re += x[2 * t] * w[0] - x[2 * t + 1] * w[1], im += x[2 * t] * w[1] + x[2 * t + 1] * w[0];
        }
        y[2 * k] = re, y[2 * k + 1] = im;
    }
}
"#;

#[test]
fn beside_an_unread_source_a_plan_is_judged_otherwise() {
    let folder = Folder::new("partial");
    folder.write("plan.h", HEADER);
    folder.write("plan.c", SOURCE);
    let entry = || {
        let [said, _] = succeeds(folder.facc("scan ."));
        let (entry, notes) = said.split_once("\n\n").unwrap();
        (entry.to_owned(), notes.to_owned())
    };
    let (sealed, _) = entry();
    assert!(
        sealed.contains("plan_run (./plan.c:11): accelerated"),
        "{sealed}"
    );

    for (file, text) in [("tweak.S", "nop\n"), ("tweak.c", "#include <nowhere.h>\n")] {
        folder.write(file, text);
        let (cautious, notes) = entry();
        assert!(
            cautious != sealed && notes.contains(file),
            "{cautious}{notes}"
        );
        fs::remove_file(folder.0.join(file)).unwrap();
    }
}
