//! The agent's sources and files, apart from its library.

mod generated;
mod packer;
mod routing;

pub use generated::source as generated_source;
pub use routing::files as routing_files;

use crate::fft::Candidate;
use crate::translate::{Function, Translation};
use anyhow::Result;
use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

macro_rules! java {
    ($($class:literal),*) => {
        &[$(($class, include_str!(concat!("../../java/facc/", $class, ".java")))),*]
    };
}

/// The classes of every agent, with their sources.
pub const SOURCES: &[(&str, &str)] = java![
    "Agent",
    "Buffer",
    "Classes",
    "Closure",
    "Folding",
    "Kernel",
    "Mapping",
    "Memory",
    "Native",
    "Packer",
    "Port",
    "Reads",
    "Records",
    "Rehearsal",
    "Route",
    "Slot",
    "Snapshot",
    "Transform",
    "Trial",
    "Workspace"
];
/// Those that are compiled against Spark.
pub const SPARK_SOURCES: &[(&str, &str)] = java!["Spark", "Stage"];

const MANIFEST: &str = "Manifest-Version: 1.0\nPremain-Class: facc.Agent\nFacc-Agent-Version: 1\n";

/// The contents of files, by their names in the agent's folder `facc`.
pub type Files = BTreeMap<String, Vec<u8>>;

/// A method that gets native code. Its number is its place among the others.
#[derive(Clone, Copy)]
pub struct Route<'r> {
    pub name: &'r str,
    pub target: Target<'r>,
}

#[derive(Clone, Copy)]
pub enum Target<'r> {
    Function(&'r Function, &'r Translation),
    /// With the largest size that it has a plan for, or zero.
    Transform(&'r Candidate, usize),
}

impl<'r> Route<'r> {
    fn translation(self) -> &'r Translation {
        match self.target {
            Target::Function(_, translation) => translation,
            Target::Transform(candidate, _) => &candidate.translation,
        }
    }
}

/// The same files always give the same bytes.
pub fn jar(files: &Files) -> Result<Vec<u8>> {
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
    jar.start_file("META-INF/MANIFEST.MF", options)?;
    jar.write_all(MANIFEST.as_bytes())?;

    for (name, bytes) in files {
        jar.start_file(format!("facc/{name}"), options)?;
        jar.write_all(bytes)?;
    }
    Ok(jar.finish()?.into_inner())
}

/// A string literal of Java's. The compiler reads `\u` before all else, so quotes and line ends get octal escapes.
fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for unit in text.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') if byte != b'"' && byte != b'\\' => quoted.push(byte.into()),
            Ok(byte) => quoted += &format!("\\{byte:03o}"),
            Err(_) => quoted += &format!("\\u{unit:04x}"),
        }
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_cannot_end_its_literal() {
        assert_eq!(
            super::quoted("a\"\\u0022\né😀"),
            r#""a\042\134u0022\012\351\ud83d\ude00""#
        );
    }
}
