//! Reads a target description, and refuses whatever it does not know.

use super::description::{Aliasing, Call, Code, Cost, Description, Element, Scaling, Spectrum};
use super::fields::{Fields, Result};
use crate::config::MAX_POINTS;
use std::path::{Path, PathBuf};
use toml::de::DeTable;

const VERSION: i64 = 1;
const SHORTEST: usize = 8;

const ROOT_FIELDS: &str = "version name devices header sources includes defines memory instruction_ns model defaults transform";
const CALL_FIELDS: &str = "call element layout spectrum sign scale shift sizes alignment aliasing keeps_input may_fail bits accuracy cost";

const ELEMENTS: [(&str, Element); 4] = [
    ("f32", Element::F32),
    ("f64", Element::F64),
    ("i16", Element::I16),
    ("i32", Element::I32),
];
/// The value is whether real and imaginary parts lie apart.
const LAYOUTS: [(&str, bool); 2] = [("interleaved", false), ("split", true)];
const SPECTRA: [(&str, Spectrum); 3] = [
    ("full", Spectrum::Full),
    ("half", Spectrum::Half),
    ("packed", Spectrum::Packed),
];
const SCALINGS: [(&str, Scaling); 4] = [
    ("1", Scaling::One),
    ("1/n", Scaling::ByLength),
    ("1/sqrt(n)", Scaling::ByRoot),
    ("given", Scaling::Given),
];
const ALIASINGS: [(&str, Aliasing); 3] = [
    ("either", Aliasing::Either),
    ("apart", Aliasing::Apart),
    ("in-place", Aliasing::InPlace),
];

/// Reads the `text` of the file at `path`. The files that it names are relative to that file's folder.
pub(super) fn description(text: &str, path: &Path) -> Result<Description> {
    let table = DeTable::parse(text).map_err(|error| syntax_error(text, &error))?;
    let root = Fields::new(table.get_ref(), String::new());

    // A later version may have other fields, so the version is checked before them.
    let version = root.integer("version", None, 1..=i32::MAX.into())?;
    if version != VERSION {
        let problem = format!("is {version}, and this FACC reads {VERSION}: update FACC");
        return Err(root.fault("version", &problem));
    }
    root.allow_only(ROOT_FIELDS)?;

    let folder = path.parent().unwrap_or(path);
    let mut device = code(&root, folder)?;
    device.includes.push(Path::new(".").join(folder));
    let model = model(&root.table("model")?, &device, folder)?;
    let calls = calls(&root)?;

    let header = root.text("header")?;
    if header.contains(['"', '\n', '\r']) {
        let problem = "must be a file's name, as it would stand between the quotes of an #include";
        return Err(root.fault("header", problem));
    }

    Ok(Description {
        path: path.to_owned(),
        name: root.text("name")?.into(),
        devices: root.texts("devices")?,
        header: header.into(),
        device,
        model,
        memory: root.integer("memory", Some(32768), 0..=1 << 30)? as usize,
        instruction_ns: root.non_negative("instruction_ns", Some(1.0))?,
        calls,
    })
}

fn syntax_error(text: &str, error: &toml::de::Error) -> String {
    let offset = error.span().unwrap_or_default().start;
    let line = 1 + text
        .bytes()
        .take(offset)
        .filter(|byte| *byte == b'\n')
        .count();
    format!("line {line} is not TOML: {}", error.message())
}

fn paths(fields: &Fields, key: &str, folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(fields
        .texts(key)?
        .iter()
        .map(|name| folder.join(name))
        .collect())
}

fn code(fields: &Fields, folder: &Path) -> Result<Code> {
    Ok(Code {
        sources: paths(fields, "sources", folder)?,
        includes: paths(fields, "includes", folder)?,
        defines: fields.texts("defines")?,
    })
}

/// The model inherits the device's includes and defines, and its sources unless it names its own.
fn model(fields: &Fields, device: &Code, folder: &Path) -> Result<Code> {
    fields.allow_only("sources includes defines")?;

    let mut model = code(fields, folder)?;
    if fields.get("sources").is_none() {
        model.sources.clone_from(&device.sources);
    }
    model.includes.extend_from_slice(&device.includes);
    model.defines.extend_from_slice(&device.defines);
    Ok(model)
}

fn calls(root: &Fields) -> Result<Vec<Call>> {
    let defaults = root.table("defaults")?;
    defaults.allow_only(CALL_FIELDS)?;

    let mut calls = Vec::new();
    for fields in root.tables("transform")? {
        calls.push(call(&fields.or(&defaults))?);
    }
    if calls.is_empty() {
        return Err(root.fault(
            "transform",
            "is missing: describe each call under [[transform]]",
        ));
    }
    Ok(calls)
}

fn call(fields: &Fields) -> Result<Call> {
    fields.allow_only(CALL_FIELDS)?;
    let element = fields.choice("element", None, &ELEMENTS)?;
    let bytes = element.bytes() as i64;
    let cost = fields.table("cost")?;
    cost.allow_only("call_ns point_ns butterfly_ns")?;

    let call = Call {
        body: fields.text("call")?.replace("\r\n", "\n"),
        element,
        split: fields.choice("layout", Some(false), &LAYOUTS)?,
        spectrum: fields.choice("spectrum", Some(Spectrum::Complex), &SPECTRA)?,
        sign: fields.integer("sign", None, -1..=1)? as i32,
        scale: fields.choice("scale", None, &SCALINGS)?,
        shifts: fields.boolean("shift", Some(false))?,
        sizes: sizes(fields)?,
        alignment: fields.integer("alignment", Some(bytes), 1..=64)? as usize,
        aliasing: fields.choice("aliasing", None, &ALIASINGS)?,
        keeps_input: fields.boolean("keeps_input", Some(true))?,
        may_fail: fields.boolean("may_fail", Some(true))?,
        bits: fields.integer("bits", Some(8 * bytes.min(4)), 8..=32)? as u32,
        accuracy: fields.non_negative("accuracy", None)?,
        cost: Cost {
            call: cost.non_negative("call_ns", Some(0.0))?,
            point: cost.non_negative("point_ns", Some(0.0))?,
            butterfly: cost.non_negative("butterfly_ns", Some(0.0))?,
        },
    };
    match contradiction(&call) {
        Some((key, problem)) => Err(fields.fault(key, problem)),
        None => Ok(call),
    }
}

/// `sizes` is a list, or a range that stands for the powers of two in it.
fn sizes(fields: &Fields) -> Result<Vec<usize>> {
    let mut sizes = match fields.get("sizes") {
        Some(value) if value.as_table().is_some() => powers_of_two(&fields.table("sizes")?)?,
        _ => fields.integers("sizes", 1..=MAX_POINTS)?,
    };
    sizes.retain(|size| *size >= SHORTEST);
    sizes.sort();
    sizes.dedup();

    if sizes.is_empty() {
        let problem = format!(
            "must give a length from {SHORTEST}: a list, or powers of two as {{ from = 16, to = 512 }}"
        );
        return Err(fields.fault("sizes", &problem));
    }
    Ok(sizes)
}

fn powers_of_two(range: &Fields) -> Result<Vec<usize>> {
    range.allow_only("from to")?;
    let from = range.integer("from", None, 1..=1 << 30)? as usize;
    let to = range.integer("to", None, 1..=1 << 30)? as usize;

    let mut sizes = Vec::new();
    for exponent in 0..=MAX_POINTS.ilog2() {
        if (from..=to).contains(&(1 << exponent)) {
            sizes.push(1 << exponent);
        }
    }
    Ok(sizes)
}

/// The first field whose value is of the right kind, but impossible or at odds with another, and what it must be.
fn contradiction(call: &Call) -> Option<(&'static str, &'static str)> {
    let is_real = call.spectrum != Spectrum::Complex;
    let is_float = call.element.is_float();

    if call.sign == 0 {
        Some(("sign", "must be -1 or 1"))
    } else if !call.alignment.is_power_of_two() {
        Some(("alignment", "must be a power of two"))
    } else if call.scale == Scaling::Given && !is_float {
        Some((
            "scale",
            "can be \"given\" only for floats; integers have `shift`",
        ))
    } else if call.shifts && is_float {
        Some(("shift", "is for integers; floats have `scale = \"given\"`"))
    } else if is_real && call.split {
        Some(("layout", "must be \"interleaved\" for real samples"))
    } else if is_real && call.sizes.iter().any(|size| size % 2 == 1) {
        Some(("sizes", "must be even for real samples"))
    } else if call.spectrum == Spectrum::Full && call.sign > 0 {
        Some(("spectrum", "must be \"half\" or \"packed\" for an inverse"))
    } else {
        None
    }
}
