//! Prints the kernel form as C.
//!
//! | Module | Job |
//! |---|---|
//! | `expression` | Types and arithmetic, on one value or on a vector of them. |
//! | `divergence` | Which values differ between records, and where records part. |
//! | `cost` | What a statement costs on the JVM and in lanes. |
//! | `lanes` | Kernels of Spark's functions, with one record in each lane of a vector. |
//! | `plain` | Ordinary C with pointers, for transforms. |

mod cost;
mod divergence;
pub mod expression;
pub mod lanes;
pub mod plain;

use std::fmt::Display;

/// The headers that the printed C includes, by name.
pub const HEADERS: [(&str, &str); 4] = [
    ("facc_java.h", include_str!("../../c/facc_java.h")),
    ("facc_agent.h", include_str!("../../c/facc_agent.h")),
    ("facc_records.h", include_str!("../../c/facc_records.h")),
    ("facc_rows.h", include_str!("../../c/facc_rows.h")),
];

/// The library's entry points.
pub const GLUE: &str = include_str!("../../c/glue.c");

/// Source text with braces, in C or in Java. It indents each line by the braces that are open.
#[derive(Default)]
pub struct Text {
    pub text: String,
    depth: usize,
}

impl Text {
    pub fn line(&mut self, line: impl Display) {
        let line = line.to_string();
        if line.starts_with('}') {
            self.depth -= 1;
        }
        if !line.is_empty() {
            self.text += &"    ".repeat(self.depth);
        }
        self.text += &line;
        self.text.push('\n');
        if line.ends_with('{') {
            self.depth += 1;
        }
    }
}
