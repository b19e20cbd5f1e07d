//! Functions whose names are not ASCII, or are not their symbols.

use crate::folder::{Folder, verdict};
use crate::instances::BODY;

const PARAMETERS: &str = "(const double *x, double *y, int n)";

#[test]
fn they_are_found_and_replaced_like_any_other() {
    let folder = Folder::new("names-unusual");
    let source = format!(
        "void dft_α{PARAMETERS} {BODY} void dft_β{PARAMETERS} {BODY}
         void labelled{PARAMETERS} __asm__(\"other_symbol\"); void labelled{PARAMETERS} {BODY}"
    );
    for file in ["a.c", "a.cpp"] {
        folder.write(file, &source);
        let report = folder.scan(file);
        for name in ["dft_α", "dft_β", "labelled"] {
            assert_eq!(verdict(&report, name), "accelerated", "{name} in {file}");
        }
    }
}

#[test]
fn code_that_only_gcc_sees_in_them_still_counts() {
    let folder = Folder::new("names-unseen");
    let body = BODY.replacen(
        '{',
        "{\n#if __has_attribute(noipa)\nif (n == 777) return;\n#endif\n",
        1,
    );
    let source = format!(
        "void dft_α{PARAMETERS} {body}
         void labelled{PARAMETERS} __asm__(\"other_symbol\"); void labelled{PARAMETERS} {body}"
    );
    folder.write("a.c", &source);

    let report = folder.scan("a.c");
    for name in ["dft_α", "labelled"] {
        let reason = verdict(&report, name);
        assert!(reason.contains("sees other code"), "{name}: {reason}");
    }
}
