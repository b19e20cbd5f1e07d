//! Writes a tuning file, one line to an entry, so that it merges and compares well.

use super::{Choice, Transform, Tuning, VERSION};
use crate::plan::Plan;
use crate::text::list;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

impl Display for Tuning {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(
            f,
            "# Written by `cargo facc tune`, and read by the build. Commit it."
        )?;
        writeln!(f, "version = {VERSION}")?;
        writeln!(f, "cpu = {}", quoted(&self.cpu))?;

        let mut table = CurrentTable::default();
        for ((precision, points), transform) in &self.transforms {
            table.enter(
                f,
                format!("transforms.{}", precision.name()),
                "By complex points.",
            )?;
            writeln!(f, "{points} = {transform}")?;
        }
        for ((library, function), sizes) in &self.originals {
            table.enter(
                f,
                format!("originals.{}", key(library)),
                "The sizes at which the original is faster.",
            )?;
            writeln!(f, "{} = [{}]", key(function), list(sizes))?;
        }
        for ((unit, role, radix), strides) in &self.codelets {
            table.enter(
                f,
                format!("codelets.{}", unit.name()),
                "Nanoseconds for a point, by the stride in bytes.",
            )?;
            writeln!(f, "{}.{radix} = {}", role.name(), inline_table(strides))?;
        }

        writeln!(f, "\n[end]")
    }
}

/// The name of the table whose entries are being written.
#[derive(Default)]
struct CurrentTable(String);

impl CurrentTable {
    /// Writes the heading of a table, unless it is the current one.
    fn enter(&mut self, f: &mut Formatter, name: String, comment: &str) -> fmt::Result {
        if name != self.0 {
            writeln!(f, "\n# {comment}\n[{name}]")?;
            self.0 = name;
        }
        Ok(())
    }
}

impl Display for Transform {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{{ method = ")?;
        match &self.choice {
            Choice::BackEnd(name) => write!(f, "{}", quoted(name))?,
            Choice::Native(plan) => write_plan(f, plan)?,
        }
        if !self.times.is_empty() {
            write!(f, ", ns = {}", inline_table(&self.times))?;
        }
        write!(f, " }}")
    }
}

fn write_plan(f: &mut Formatter, plan: &Plan) -> fmt::Result {
    match plan {
        Plan::Whole(isa) => write!(f, r#""whole", isa = "{}""#, isa.name()),
        Plan::Dense(isa) => write!(f, r#""dense", isa = "{}""#, isa.name()),
        Plan::Rader => write!(f, r#""rader""#),
        Plan::Bluestein(length) => write!(f, r#""bluestein", length = {length}"#),
        Plan::Passes(passes) => write!(
            f,
            r#""passes", isa = "{}", radices = [{}], block = {}, padded = {}, tile = {}"#,
            passes.isa.name(),
            list(&passes.radices),
            passes.block,
            passes.padded,
            passes.tile
        ),
    }
}

fn inline_table(times: &BTreeMap<impl Display, f32>) -> String {
    let entries = times
        .iter()
        .map(|(name, time)| format!("{name} = {time:?}"));
    format!("{{ {} }}", list(entries))
}

/// The text as a basic string of TOML.
fn quoted(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        match letter {
            '"' | '\\' => escaped.extend(['\\', letter]),
            _ if letter.is_control() => escaped += &format!("\\u{:04X}", u32::from(letter)),
            _ => escaped.push(letter),
        }
    }
    format!("\"{escaped}\"")
}

/// The name as a key of TOML, in quotes only if it needs them.
fn key(name: &str) -> String {
    let is_bare = !name.is_empty()
        && name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    if is_bare { name.into() } else { quoted(name) }
}
