//! Writes a tuning file, one line to an entry, so that it merges and compares well.

use super::{Choice, ROLES, Transform, Tuning, VERSION};
use crate::plan::{Passes, Plan};
use std::fmt;

impl fmt::Display for Tuning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "# Written by `cargo facc tune`, and read by the build. Commit it."
        )?;
        writeln!(f, "version = {VERSION}\ncpu = {}", quoted(&self.cpu))?;
        let mut current = String::new();
        let mut entry = |table: String, comment: &str, line: String| {
            if table != current {
                writeln!(f, "\n# {comment}\n[{table}]")?;
                current = table;
            }
            writeln!(f, "{line}")
        };
        for ((precision, points), transform) in &self.transforms {
            let (table, comment) = (
                format!("transforms.{}", precision.name()),
                "By complex points.",
            );
            entry(table, comment, format!("{points} = {transform}"))?;
        }
        for ((library, function), sizes) in &self.originals {
            let line = format!("{} = {:?}", key(function), Vec::from_iter(sizes));
            entry(
                format!("originals.{}", key(library)),
                "The sizes at which the original is faster.",
                line,
            )?;
        }
        for ((unit, role, radix), strides) in &self.codelets {
            let line = format!(
                "{}.{radix} = {}",
                ROLES[*role as usize].1,
                times(strides.iter())
            );
            entry(
                format!("codelets.{}", unit.name()),
                "Nanoseconds for a point, by the stride in bytes.",
                line,
            )?;
        }
        writeln!(f, "\n[end]")
    }
}

impl fmt::Display for Transform {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{{ method = ")?;
        match &self.choice {
            Choice::BackEnd(name) => write!(f, "{}", quoted(name)),
            Choice::Native(Plan::Whole(isa)) => write!(f, "\"whole\", isa = \"{}\"", isa.name()),
            Choice::Native(Plan::Dense(isa)) => write!(f, "\"dense\", isa = \"{}\"", isa.name()),
            Choice::Native(Plan::Rader) => write!(f, "\"rader\""),
            Choice::Native(Plan::Bluestein(length)) => {
                write!(f, "\"bluestein\", length = {length}")
            }
            Choice::Native(Plan::Passes(Passes {
                isa,
                radices,
                block,
                padded,
                tile,
            })) => write!(
                f,
                "\"passes\", isa = \"{}\", radices = {radices:?}, block = {block}, padded = {padded}, tile = {tile}",
                isa.name()
            ),
        }?;
        if !self.times.is_empty() {
            write!(f, ", ns = {}", times(self.times.iter()))?;
        }
        write!(f, " }}")
    }
}

fn times<'a>(all: impl Iterator<Item = (impl fmt::Display, &'a f32)>) -> String {
    let pairs: Vec<String> = all
        .map(|(name, time)| format!("{name} = {time:?}"))
        .collect();
    format!("{{ {} }}", pairs.join(", "))
}

fn quoted(text: &str) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_control() => format!("\\u{:04X}", u32::from(letter)),
        _ => letter.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn key(name: &str) -> String {
    let is_bare = !name.is_empty()
        && name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    if is_bare { name.into() } else { quoted(name) }
}
