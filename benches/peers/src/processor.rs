//! Describes the processor that the figures are from.

use std::{env, fs};

/// The flag in /proc/cpuinfo and the name of each kind of vector, widest first.
const VECTORS: [(&str, &str); 4] = [
    ("avx512f", "AVX-512"),
    ("avx2", "AVX2"),
    ("sse2", "SSE2"),
    ("asimd", "NEON"),
];

/// Its name, and its model's numbers, since a virtual machine may give only the brand.
pub fn describe(is_held: bool) -> String {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = field(&info, "model name").unwrap_or(env::consts::ARCH);
    let vectors = if is_held && has_avx512() {
        "held to AVX2"
    } else {
        widest_vectors(&info)
    };

    match (field(&info, "cpu family"), field(&info, "model")) {
        (Some(family), Some(model)) => {
            format!("{name} (family {family}, model {model}, {vectors})")
        }
        _ => format!("{name} ({vectors})"),
    }
}

pub fn has_avx512() -> bool {
    widest_vectors(&fs::read_to_string("/proc/cpuinfo").unwrap_or_default()) == "AVX-512"
}

fn widest_vectors(info: &str) -> &'static str {
    let flags = field(info, "flags").or(field(info, "Features"));
    let flags: Vec<&str> = flags.unwrap_or_default().split(' ').collect();
    for (flag, name) in VECTORS {
        if flags.contains(&flag) {
            return name;
        }
    }
    "no vectors"
}

fn field<'i>(info: &'i str, wanted: &str) -> Option<&'i str> {
    for line in info.lines() {
        if let Some((key, value)) = line.split_once(':')
            && key.trim() == wanted
        {
            return Some(value.trim());
        }
    }
    None
}
