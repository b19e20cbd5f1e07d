//! Reads a tuning file, and refuses whatever it does not know.
//!
//! This walks the parsed TOML by hand. Every clean build waits for this crate before it can compile the runtime, so it
//! must not wait for serde's derive macros in turn.

use super::entry::{Entry, Result, line_at};
use super::feasible::{MOST_POINTS, feasible};
use super::{Choice, Strides, Transform, Tuning, TuningError, VERSION};
use crate::abi::Role;
use crate::plan::{Passes, Plan};
use crate::unit::{Isa, Precision, Unit};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use toml::de::{DeTable, DeValue};

const RESTORE: &str = "restore the file, or make it anew with `cargo facc tune --force`";
const UPGRADE: &str =
    "update FACC, or make the file anew with this version's `cargo facc tune --force`";

const SIZE: RangeInclusive<u64> = 1..=MOST_POINTS as u64;
const POSITIVE: RangeInclusive<u64> = 1..=u32::MAX as u64;
const BYTE: RangeInclusive<u64> = 0..=255;

const NATIVE_METHODS: [&str; 5] = ["passes", "whole", "dense", "rader", "bluestein"];

pub(super) fn tuning(text: &str) -> Result<Tuning> {
    let document = parse_toml(text)?;
    let root = Entry::root(&document, text);
    check_version(root)?;
    check_end(root)?;
    root.allow_only(&[
        "version",
        "cpu",
        "transforms",
        "originals",
        "codelets",
        "end",
    ])?;

    let mut tuning = Tuning {
        cpu: root.required("cpu")?.string()?.into(),
        ..Tuning::default()
    };
    for table in root.section("transforms")? {
        read_transforms(table, &mut tuning)?;
    }
    for library in root.section("originals")? {
        read_originals(library, &mut tuning)?;
    }
    for table in root.section("codelets")? {
        read_codelets(table, &mut tuning)?;
    }
    Ok(tuning)
}

fn parse_toml(text: &str) -> Result<DeValue<'_>> {
    match DeTable::parse(text) {
        Ok(table) => Ok(DeValue::Table(table.into_inner())),
        Err(error) => Err(TuningError {
            line: error.span().map(|span| line_at(text, span.start)),
            cause: format!("it is cut short or is not TOML: {}", error.message()),
            help: RESTORE,
        }),
    }
}

/// A refusal of the file as a whole.
fn damaged(cause: &str) -> TuningError {
    TuningError {
        line: None,
        cause: cause.into(),
        help: RESTORE,
    }
}

fn check_version(root: Entry) -> Result<()> {
    let Some(entry) = root.optional("version")? else {
        return Err(damaged("it has no `version`"));
    };

    let version = entry.integer(POSITIVE)?;
    if version > VERSION {
        let cause = format!("its version is {version}, and this FACC reads version {VERSION}");
        return Err(TuningError {
            help: UPGRADE,
            ..entry.error(cause)
        });
    }
    Ok(())
}

/// A file that is cut at the end of a line is still TOML, so an empty table marks its end.
fn check_end(root: Entry) -> Result<()> {
    match root.optional("end")? {
        Some(end) => end.allow_only(&[]),
        None => Err(damaged(
            "it is cut short: its last line, `[end]`, is missing",
        )),
    }
}

/// Reads a table such as `[transforms.f32]`.
fn read_transforms(table: Entry, tuning: &mut Tuning) -> Result<()> {
    let precision = table.look_up("precision", table.key, &Precision::ALL, Precision::name)?;
    for entry in table.entries()? {
        let points = entry.numeric_key(SIZE)? as usize;
        let choice = choice(entry)?;
        entry.allow_only(&[&["method", "ns"], own_keys(&choice)].concat())?;
        if let Choice::Native(plan) = &choice {
            check_plan(entry, plan, points, precision)?;
        }

        let times = times(entry)?;
        tuning
            .transforms
            .insert((precision, points), Transform { choice, times });
    }
    Ok(())
}

fn choice(entry: Entry) -> Result<Choice> {
    let methods = [&NATIVE_METHODS[..], &Tuning::BACK_ENDS].concat();
    let name = entry.required("method")?.string()?;

    let plan = match entry.look_up("method", name, &methods, str::to_owned)? {
        "passes" => Plan::Passes(passes(entry)?),
        "whole" => Plan::Whole(isa(entry)?),
        "dense" => Plan::Dense(isa(entry)?),
        "rader" => Plan::Rader,
        "bluestein" => Plan::Bluestein(entry.required("length")?.integer(POSITIVE)? as u32),
        back_end => return Ok(Choice::BackEnd(back_end.into())),
    };
    Ok(Choice::Native(plan))
}

/// The keys that describe a choice, beside its method.
fn own_keys(choice: &Choice) -> &'static [&'static str] {
    match choice {
        Choice::Native(Plan::Passes(_)) => &["isa", "radices", "block", "padded", "tile"],
        Choice::Native(Plan::Whole(_) | Plan::Dense(_)) => &["isa"],
        Choice::Native(Plan::Bluestein(_)) => &["length"],
        Choice::Native(Plan::Rader) | Choice::BackEnd(_) => &[],
    }
}

fn isa(entry: Entry) -> Result<Isa> {
    let name = entry.required("isa")?.string()?;
    entry.look_up("instruction set", name, &Isa::ALL, Isa::name)
}

fn passes(entry: Entry) -> Result<Passes> {
    let radices = entry.required("radices")?.integers(BYTE)?;
    Ok(Passes {
        radices: radices.into_iter().map(|radix| radix as u8).collect(),
        padded: entry.required("padded")?.boolean()?,
        isa: isa(entry)?,
        block: entry.required("block")?.integer(BYTE)? as u8,
        tile: entry.required("tile")?.integer(BYTE)? as u8,
    })
}

fn check_plan(entry: Entry, plan: &Plan, points: usize, precision: Precision) -> Result<()> {
    let Err(why) = feasible(plan, points, precision) else {
        return Ok(());
    };
    Err(entry.error(format!(
        "the {} plan for {points} points cannot run: {why}",
        precision.name()
    )))
}

fn times(entry: Entry) -> Result<BTreeMap<String, f32>> {
    let mut times = BTreeMap::new();
    if let Some(table) = entry.optional("ns")? {
        table.allow_only(&Tuning::RIVALS)?;
        for rival in table.entries()? {
            times.insert(rival.key.to_owned(), rival.nanoseconds()?);
        }
    }
    Ok(times)
}

/// Reads a table such as `[originals.kiss]`.
fn read_originals(library: Entry, tuning: &mut Tuning) -> Result<()> {
    for function in library.entries()? {
        let sizes = function
            .integers(SIZE)?
            .into_iter()
            .map(|size| size as usize);
        tuning
            .originals
            .insert((library.key.into(), function.key.into()), sizes.collect());
    }
    Ok(())
}

/// Reads a table such as `[codelets.avx2_f32]`.
fn read_codelets(table: Entry, tuning: &mut Tuning) -> Result<()> {
    let mut units = Vec::new();
    for isa in Isa::ALL {
        for precision in Precision::ALL {
            units.push(Unit { isa, precision });
        }
    }
    let unit = table.look_up("unit", table.key, &units, Unit::name)?;

    for radices in table.entries()? {
        let role = radices.look_up("role", radices.key, &Role::ALL, Role::name)?;
        for codelet in radices.entries()? {
            let strides = strides(codelet)?;
            let radix = codelet.numeric_key(1..=255)? as u8;
            tuning.codelets.insert((unit, role, radix), strides);
        }
    }
    Ok(())
}

fn strides(codelet: Entry) -> Result<Strides> {
    let mut strides = Strides::new();
    for entry in codelet.entries()? {
        strides.insert(entry.numeric_key(POSITIVE)? as usize, entry.nanoseconds()?);
    }
    Ok(strides)
}
