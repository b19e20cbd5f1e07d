//! Transforms that use OpenMP, and gcc's header for it.

use crate::folder::{Folder, verdict};

const DFT: &str = "#include <math.h>
#include <omp.h>
#include <stdatomic.h>
int thread(void) { return omp_get_thread_num(); }
void dft(const double *x, double *y, int n)
{
    int k;
#ifdef _OPENMP
#pragma omp parallel for schedule(static)
#endif
    for (k = 0; k < n; k++) {
        double re = 0, im = 0;
#pragma omp simd reduction(+: re, im)
        for (int t = 0; t < n; t++) {
            double c = cos(2 * M_PI * k * t / n), s = sin(2 * M_PI * k * t / n);
            re += x[2 * t] * c + x[2 * t + 1] * s;
            im += x[2 * t + 1] * c - x[2 * t] * s;
        }
        y[2 * k] = re, y[2 * k + 1] = im;
    }
}
";

#[test]
fn a_loop_that_is_shared_out_is_replaced_with_the_flag_and_without() {
    let folder = Folder::new("openmp-shared");
    folder.write("dft.c", DFT);
    for arguments in ["dft.c", "dft.c -- -fopenmp"] {
        assert_eq!(verdict(&folder.scan(arguments), "dft"), "accelerated");
    }
}

#[test]
fn a_loop_that_the_callers_threads_share_is_kept() {
    let folder = Folder::new("openmp-orphan");
    folder.write("dft.c", &DFT.replace("parallel for", "for"));
    let report = folder.scan("dft.c -- -fopenmp");
    assert_ne!(verdict(&report, "dft"), "accelerated");
}
