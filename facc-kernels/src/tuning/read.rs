//! Reads a tuning file, and refuses whatever it does not know.

use super::{Choice, ROLES, Transform, Tuning, TuningError, VERSION, feasible};
use crate::plan::{Passes, Plan};
use crate::unit::{Isa, Precision, Unit};
use std::ops::RangeInclusive;
use toml::de::{DeTable, DeValue};

type Result<T> = std::result::Result<T, TuningError>;

const AGAIN: &str = "restore the file, or make it anew with `cargo facc tune --force`";
const CORRECT: &str =
    "correct or remove the line, or make the file anew with `cargo facc tune --force`";
const UPGRADE: &str =
    "update FACC, or make the file anew with this version's `cargo facc tune --force`";

const SIZES: RangeInclusive<u64> = 1..=1 << 24;
const BYTE: RangeInclusive<u64> = 0..=255;

/// A value, its key, and the text before it.
#[derive(Clone, Copy)]
struct Node<'a> {
    key: &'a str,
    value: &'a DeValue<'a>,
    before: &'a str,
    text: &'a str,
}

pub(super) fn tuning(text: &str) -> Result<Tuning> {
    let whole = |cause: &str| TuningError {
        line: None,
        cause: cause.into(),
        help: AGAIN,
    };
    let table = DeTable::parse(text).map_err(|error| TuningError {
        line: error
            .span()
            .and_then(|span| text.get(..span.start))
            .map(line_after),
        cause: format!("it is cut short or is not TOML: {}", error.message()),
        help: AGAIN,
    })?;
    let root = Node {
        key: "the file",
        value: &DeValue::Table(table.into_inner()),
        before: "",
        text,
    };
    let version = root
        .find("version")?
        .ok_or_else(|| whole("it has no `version`"))?;
    let number = version.integer(1..=u32::MAX.into())?;
    if number > VERSION {
        let cause = format!("its version is {number}, and this FACC reads version {VERSION}");
        return Err(TuningError {
            help: UPGRADE,
            ..version.error(cause)
        });
    }
    root.find("end")?
        .ok_or_else(|| whole("it is cut short: its last line, `[end]`, is missing"))?
        .only(&[])?;
    root.only(&[
        "version",
        "cpu",
        "transforms",
        "originals",
        "codelets",
        "end",
    ])?;

    let mut tuning = Tuning {
        cpu: root.get("cpu")?.string()?.into(),
        ..Tuning::default()
    };
    for table in root.section("transforms")? {
        let precision = table.one_of(
            "precision",
            table.key,
            Precision::ALL.map(|it| (it, it.name())),
        )?;
        for entry in table.entries()? {
            let points = entry.numbered(SIZES)? as usize;
            tuning
                .transforms
                .insert((precision, points), transform(entry, points, precision)?);
        }
    }
    for library in root.section("originals")? {
        for function in library.entries()? {
            let sizes = function
                .integers(SIZES)?
                .into_iter()
                .map(|size| size as usize);
            tuning
                .originals
                .insert((library.key.into(), function.key.into()), sizes.collect());
        }
    }
    let units = Isa::ALL
        .into_iter()
        .flat_map(|isa| Precision::ALL.map(|precision| Unit { isa, precision }));
    for table in root.section("codelets")? {
        let unit = table.one_of(
            "unit",
            table.key,
            units.clone().map(|unit| (unit, unit.name())),
        )?;
        for radices in table.entries()? {
            let role = radices.one_of("role", radices.key, ROLES)?;
            for codelet in radices.entries()? {
                let stride = |entry: Node| {
                    Ok((entry.numbered(1..=u32::MAX.into())? as usize, entry.time()?))
                };
                let strides = codelet
                    .entries()?
                    .into_iter()
                    .map(stride)
                    .collect::<Result<_>>()?;
                tuning
                    .codelets
                    .insert((unit, role, codelet.numbered(1..=255)? as u8), strides);
            }
        }
    }
    Ok(tuning)
}

fn transform(entry: Node, points: usize, precision: Precision) -> Result<Transform> {
    let isa = || {
        entry.one_of(
            "instruction set",
            entry.get("isa")?.string()?,
            Isa::ALL.map(|it| (it, it.name())),
        )
    };
    let byte = |key: &str| Ok(entry.get(key)?.integer(BYTE)? as u8);
    let methods = ["passes", "whole", "dense", "rader", "bluestein"]
        .into_iter()
        .chain(Tuning::BACK_ENDS);
    let method = entry.one_of(
        "method",
        entry.get("method")?.string()?,
        methods.map(|name| (name, name)),
    )?;
    let (choice, keys): (Choice, &[&str]) = match method {
        "passes" => {
            let radices = entry
                .get("radices")?
                .integers(BYTE)?
                .into_iter()
                .map(|radix| radix as u8)
                .collect();
            let padded = entry.get("padded")?;
            let padded = padded
                .value
                .as_bool()
                .ok_or_else(|| padded.expected("true or false"))?;
            let passes = Passes {
                isa: isa()?,
                radices,
                block: byte("block")?,
                padded,
                tile: byte("tile")?,
            };
            (
                Choice::Native(Plan::Passes(passes)),
                &["isa", "radices", "block", "padded", "tile"],
            )
        }
        "whole" => (Choice::Native(Plan::Whole(isa()?)), &["isa"]),
        "dense" => (Choice::Native(Plan::Dense(isa()?)), &["isa"]),
        "rader" => (Choice::Native(Plan::Rader), &[]),
        "bluestein" => (
            Choice::Native(Plan::Bluestein(
                entry.get("length")?.integer(1..=u32::MAX.into())? as u32,
            )),
            &["length"],
        ),
        name => (Choice::BackEnd(name.into()), &[]),
    };
    entry.only(&[&["method", "ns"], keys].concat())?;
    if let Choice::Native(plan) = &choice {
        let refusal = |why| {
            entry.error(format!(
                "the {} plan for {points} points cannot run: {why}",
                precision.name()
            ))
        };
        feasible(plan, points, precision).map_err(refusal)?;
    }
    entry
        .find("ns")?
        .map_or(Ok(()), |times| times.only(&Tuning::RIVALS))?;
    let times = entry
        .section("ns")?
        .into_iter()
        .map(|rival| Ok((rival.key.to_owned(), rival.time()?)));
    Ok(Transform {
        choice,
        times: times.collect::<Result<_>>()?,
    })
}

fn line_after(before: &str) -> usize {
    before.matches('\n').count() + 1
}

impl<'a> Node<'a> {
    fn error(self, cause: String) -> TuningError {
        TuningError {
            line: Some(line_after(self.before)),
            cause,
            help: CORRECT,
        }
    }

    fn expected(self, what: &str) -> TuningError {
        self.error(format!("`{}` must be {what}", self.key))
    }

    fn entries(self) -> Result<Vec<Node<'a>>> {
        let table = self
            .value
            .as_table()
            .ok_or_else(|| self.expected("a table"))?;
        let before = |start: usize| self.text.get(..start).unwrap_or(self.before);
        let nodes = table.iter().map(|(key, value)| Node {
            key: key.get_ref(),
            value: value.get_ref(),
            before: before(key.span().start),
            ..self
        });
        Ok(nodes.collect())
    }

    fn find(self, key: &str) -> Result<Option<Node<'a>>> {
        Ok(self.entries()?.into_iter().find(|entry| entry.key == key))
    }

    fn get(self, key: &str) -> Result<Node<'a>> {
        self.find(key)?
            .ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    /// The entries of a table that may be absent.
    fn section(self, key: &str) -> Result<Vec<Node<'a>>> {
        self.find(key)?.map_or(Ok(Vec::new()), Node::entries)
    }

    fn only(self, keys: &[&str]) -> Result<()> {
        let check = |entry: Node| entry.one_of("key", entry.key, keys.iter().map(|key| ((), key)));
        self.entries()?.into_iter().try_for_each(check)
    }

    fn one_of<T>(
        self,
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = (T, impl AsRef<str>)>,
    ) -> Result<T> {
        let mut names = Vec::new();
        for (value, spelling) in known {
            if spelling.as_ref() == name {
                return Ok(value);
            }
            names.push(spelling.as_ref().to_owned());
        }
        let names = if names.is_empty() {
            "none".into()
        } else {
            names.join(", ")
        };
        Err(self.error(format!(
            "the {kind} `{name}` is unknown; known here: {names}"
        )))
    }

    fn string(self) -> Result<&'a str> {
        self.value.as_str().ok_or_else(|| self.expected("a string"))
    }

    fn integer(self, range: RangeInclusive<u64>) -> Result<u64> {
        let number = self
            .value
            .as_integer()
            .and_then(|it| u64::from_str_radix(it.as_str(), it.radix()).ok());
        let refusal = || {
            self.error(format!(
                "`{}` takes whole numbers from {} to {}",
                self.key,
                range.start(),
                range.end()
            ))
        };
        number
            .filter(|number| range.contains(number))
            .ok_or_else(refusal)
    }

    fn integers(self, range: RangeInclusive<u64>) -> Result<Vec<u64>> {
        let items = self
            .value
            .as_array()
            .ok_or_else(|| self.expected("a list of numbers"))?;
        items
            .iter()
            .map(|item| {
                Node {
                    value: item.get_ref(),
                    ..self
                }
                .integer(range.clone())
            })
            .collect()
    }

    /// The key as a number. It has one spelling, so that TOML itself refuses a number that is given twice.
    fn numbered(self, range: RangeInclusive<u64>) -> Result<u64> {
        let number = self
            .key
            .parse()
            .ok()
            .filter(|number| range.contains(number) && number.to_string() == self.key);
        number.ok_or_else(|| {
            self.expected(&format!(
                "a whole number from {} to {}",
                range.start(),
                range.end()
            ))
        })
    }

    fn time(self) -> Result<f32> {
        let time = match self.value {
            DeValue::Float(time) => time.as_str().parse().ok(),
            _ => self.integer(0..=u64::MAX).ok().map(|time| time as f32),
        };
        time.filter(|time| (1e-6..1e15).contains(time))
            .ok_or_else(|| self.expected("a positive number of nanoseconds"))
    }
}
