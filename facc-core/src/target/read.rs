//! Reads a target description, and refuses whatever it does not know.

use super::description::{Aliasing, Call, Code, Cost, Description, Element, Scaling, Spectrum};
use super::fields::{Fields, Result};
use crate::config::MAX_POINTS;
use std::path::Path;
use toml::de::DeTable;

const VERSION: i64 = 1;
const CALL: &str = "call element layout spectrum sign scale shift sizes alignment aliasing keeps_input may_fail bits accuracy cost";
const SHORTEST: usize = 8;

pub(super) fn description(text: &str, path: &Path) -> Result<Description> {
    let table = DeTable::parse(text).map_err(|error| {
        let line = text
            .bytes()
            .take(error.span().map_or(0, |span| span.start))
            .filter(|byte| *byte == b'\n')
            .count()
            + 1;
        format!("line {line} is not TOML: {}", error.message())
    })?;
    let root = Fields::new(table.get_ref(), String::new());
    match root.whole("version", None, 1..=i32::MAX.into())? {
        VERSION => root.only(
            "version name devices header sources includes defines memory instruction_ns model defaults transform",
        )?,
        newer => return Err(root.fault("version", &format!("is {newer}, and this FACC reads {VERSION}: update FACC"))),
    }
    let folder = path.parent().unwrap_or(path);
    let (mut device, fields) = (code(&root, folder)?, root.table("model")?);
    fields.only("sources includes defines")?;
    device.includes.push(Path::new(".").join(folder));
    let mut model = code(&fields, folder)?;
    if fields.get("sources").is_none() {
        model.sources.clone_from(&device.sources);
    }
    model.includes.extend(device.includes.clone());
    model.defines.extend(device.defines.clone());

    let defaults = root.table("defaults")?;
    defaults.only(CALL)?;
    let calls = root
        .tables("transform")?
        .into_iter()
        .map(|fields| call(&fields.or(&defaults)))
        .collect::<Result<Vec<_>>>()?;
    if calls.is_empty() {
        return Err(root.fault(
            "transform",
            "is missing: describe each call under [[transform]]",
        ));
    }
    let header = root.text("header")?;
    if header.contains(['"', '\n', '\r']) {
        return Err(root.fault(
            "header",
            "must be a file's name, as it would stand between the quotes of an #include",
        ));
    }
    Ok(Description {
        path: path.to_owned(),
        name: root.text("name")?.into(),
        devices: root.texts("devices")?,
        header: header.into(),
        device,
        model,
        memory: root.whole("memory", Some(32768), 0..=1 << 30)? as usize,
        instruction_ns: root.amount("instruction_ns", Some(1.0))?,
        calls,
    })
}

fn code(fields: &Fields, folder: &Path) -> Result<Code> {
    let paths = |key: &str| {
        Ok::<_, String>(
            fields
                .texts(key)?
                .iter()
                .map(|name| folder.join(name))
                .collect(),
        )
    };
    Ok(Code {
        sources: paths("sources")?,
        includes: paths("includes")?,
        defines: fields.texts("defines")?,
    })
}

fn sizes(fields: &Fields) -> Result<Vec<usize>> {
    let mut sizes = match fields.get("sizes").and_then(|value| value.as_table()) {
        Some(_) => {
            let range = fields.table("sizes")?;
            range.only("from to")?;
            let [from, to] = ["from", "to"].map(|key| range.whole(key, None, 1..=1 << 30));
            let range = from? as usize..=to? as usize;
            (0..=MAX_POINTS.ilog2())
                .map(|bits| 1 << bits)
                .filter(|size| range.contains(size))
                .collect()
        }
        None => fields.wholes("sizes", 1..=MAX_POINTS)?,
    };
    sizes.retain(|size| *size >= SHORTEST);
    sizes.sort();
    sizes.dedup();
    let problem = format!(
        "must give a length from {SHORTEST}: a list, or powers of two as {{ from = 16, to = 512 }}"
    );
    if sizes.is_empty() {
        Err(fields.fault("sizes", &problem))
    } else {
        Ok(sizes)
    }
}

fn call(fields: &Fields) -> Result<Call> {
    use Aliasing::*;
    use Element::*;
    use Scaling::*;
    use Spectrum::*;
    fields.only(CALL)?;
    let element = fields.choice(
        "element",
        None,
        &[("f32", F32), ("f64", F64), ("i16", I16), ("i32", I32)],
    )?;
    let cost = fields.table("cost")?;
    cost.only("call_ns point_ns butterfly_ns")?;
    let [call, point, butterfly] =
        ["call_ns", "point_ns", "butterfly_ns"].map(|key| cost.amount(key, Some(0.0)));
    let call = Call {
        body: fields.text("call")?.replace("\r\n", "\n"),
        element,
        split: fields.choice(
            "layout",
            Some(false),
            &[("interleaved", false), ("split", true)],
        )?,
        spectrum: fields.choice(
            "spectrum",
            Some(Complex),
            &[("full", Full), ("half", Half), ("packed", Packed)],
        )?,
        sign: fields.whole("sign", None, -1..=1)? as i32,
        scale: fields.choice(
            "scale",
            None,
            &[
                ("1", One),
                ("1/n", ByLength),
                ("1/sqrt(n)", ByRoot),
                ("given", Given),
            ],
        )?,
        shifts: fields.switch("shift", false)?,
        sizes: sizes(fields)?,
        alignment: fields.whole("alignment", Some(element.bytes() as i64), 1..=64)? as usize,
        aliasing: fields.choice(
            "aliasing",
            None,
            &[("either", Either), ("apart", Apart), ("in-place", InPlace)],
        )?,
        keeps_input: fields.switch("keeps_input", true)?,
        may_fail: fields.switch("may_fail", true)?,
        bits: fields.whole("bits", Some(8 * element.bytes().min(4) as i64), 8..=32)? as u32,
        accuracy: fields.amount("accuracy", None)?,
        cost: Cost {
            call: call?,
            point: point?,
            butterfly: butterfly?,
        },
    };
    let is_real = call.spectrum != Complex;
    let faults = [
        (call.sign == 0, "sign", "must be -1 or 1"),
        (
            !call.alignment.is_power_of_two(),
            "alignment",
            "must be a power of two",
        ),
        (
            call.scale == Given && !element.is_float(),
            "scale",
            "can be \"given\" only for floats; integers have `shift`",
        ),
        (
            call.shifts && element.is_float(),
            "shift",
            "is for integers; floats have `scale = \"given\"`",
        ),
        (
            is_real && call.split,
            "layout",
            "must be \"interleaved\" for real samples",
        ),
        (
            is_real && call.sizes.iter().any(|size| size % 2 == 1),
            "sizes",
            "must be even for real samples",
        ),
        (
            call.spectrum == Full && call.sign > 0,
            "spectrum",
            "must be \"half\" or \"packed\" for an inverse",
        ),
    ];
    faults
        .iter()
        .find(|fault| fault.0)
        .map_or(
            Ok(call),
            |(_, key, problem)| Err(fields.fault(key, problem)),
        )
}
