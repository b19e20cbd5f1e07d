//! `facc_job` for a DFT, which fills the runtime's `facc_dft`.
//!
//! The struct is initialised for the first transform. The other modes then overwrite the members in which
//! their transforms differ from that one.

use super::{JOB_TYPE, constant_name, measured, transforms};
use crate::frontend::c::emit::emitter::Emitter;
use crate::frontend::c::emit::{job, syntax};
use crate::operator::dft::{Bins, Headroom, Kind, Order, Packing, Relative, Scale, Transform};
use crate::operator::{Dimension, SizeExpr};
use crate::spec::{Interface, Lane, Operand, Pitch, Precise, Spec};
use std::collections::BTreeSet;

/// The members of a `facc_dft` for one transform.
struct Members {
    /// The name and the value of each.
    values: Vec<(&'static str, String)>,
    /// The definitions of the constants that they point to.
    constants: Vec<String>,
}

impl Members {
    fn set(&mut self, member: &'static str, value: String) {
        self.values.push((member, value));
    }

    /// Defines a constant of the runtime's type `facc_<member>`, and points the member at it.
    fn point_to(&mut self, member: &'static str, name: &str, initialiser: &str) {
        let definition = format!("static const facc_{member} {name} = {initialiser};\n\n");
        self.constants.push(definition);
        self.set(member, format!("&{name}"));
    }
}

pub(super) fn function(emitter: &Emitter) -> String {
    let start = format!("FACC_INLINE {JOB_TYPE} facc_job{}", emitter.suffix);
    let mut text = syntax::open_function(&start, job::parameters(emitter));
    if job::has_spacing(&emitter.spec.interface) {
        text += &spacing(emitter);
    }
    if emitter.spec.interface.has_twins() {
        text += &job::twin_tables(emitter);
    }

    let transforms = transforms(emitter);
    let first = members(emitter, transforms[0]);
    text += &format!("    {JOB_TYPE} job = {{\n");
    for (member, value) in &first.values {
        text += &format!("        .{member} = {value},\n");
    }
    text += "    };\n";

    let mut constants: BTreeSet<String> = first.constants.iter().cloned().collect();
    for transform in &transforms[1..] {
        let own = members(emitter, transform);
        text += &overrides(emitter, transform, &own, &first);
        constants.extend(own.constants);
    }

    if let Some(gain) = emitter.gain() {
        let factor = emitter.by_mode(|mode| match mode.recipe.gain() {
            Some(_) => gain.into(),
            None => "1".into(),
        });
        text += &format!("    job.scale *= {factor};\n");
    }

    let constants: String = constants.into_iter().collect();
    format!("{constants}{text}    return job;\n}}\n")
}

/// A statement that turns the first transform's job into this one's, in the modes that have this one.
fn overrides(emitter: &Emitter, transform: &Transform, own: &Members, first: &Members) -> String {
    let mut modes = Vec::new();
    for (number, mode) in emitter.modes().enumerate() {
        if mode.dft() == transform {
            modes.push(format!("mode == {number}"));
        }
    }

    let mut text = syntax::chain("    if (", &modes, "||", ") {");
    for assignment in &own.values {
        if !first.values.contains(assignment) {
            let (member, value) = assignment;
            let cast = if value.starts_with('{') {
                "(facc_array)"
            } else {
                ""
            };
            text += &format!("        job.{member} = {cast}{value};\n");
        }
    }
    text + "    }\n"
}

fn members<'t>(emitter: &Emitter<'t>, transform: &'t Transform) -> Members {
    let interface = &emitter.spec.interface;
    let mut members = Members {
        values: vec![
            ("n", syntax::size(interface.size())),
            ("sign", transform.sign.to_string()),
            ("range", emitter.spec.domain.range.to_string()),
            ("scale", scale(emitter, transform.scale)),
            ("input", array(emitter, interface.input(), transform.input)),
            (
                "output",
                array(emitter, &interface.output, transform.output),
            ),
        ],
        constants: Vec::new(),
    };

    if let Some(packing) = &transform.packing {
        let spectrum = match transform.sign {
            ..0 => &interface.output,
            _ => interface.input(),
        };
        let name = constant_name(emitter, "packing", transform, |it| &it.packing);
        members.point_to("packing", &name, &packing_initialiser(packing, spectrum));
    }
    if let Some(headroom) = transform.headroom {
        let name = constant_name(emitter, "headroom", transform, |it| it.headroom);
        members.point_to(
            "headroom",
            &name,
            &headroom_initialiser(interface, headroom),
        );
    }
    if transform.has_order(Order::Listed) {
        let function = measured::order_function(emitter, transform);
        members.set("list", format!("{function}(points)"));
    }
    if let Some(condition) = precise_condition(emitter) {
        members.set("precise", condition);
    }
    if job::has_spacing(interface) {
        members.set("rows", "spacing".into());
    }
    if has_only_powers_of_two(emitter.spec) {
        members.set("only_powers_of_two", "1".into());
    }

    add_relative(emitter, transform, &mut members);
    members
}

/// Whether every length that the adapter can transform is a power of two, along the columns of a grid too.
fn has_only_powers_of_two(spec: &Spec) -> bool {
    let Spec {
        interface, domain, ..
    } = spec;
    let has_other_sides = interface.is_grid()
        && [Dimension::Rows, Dimension::Planes]
            .iter()
            .any(|side| spec.extras().contains(side));
    let is_power =
        |&points: &usize| points.is_power_of_two() && interface.size().at(points).is_power_of_two();

    !has_other_sides
        && domain.sizes.iter().all(is_power)
        && domain
            .family
            .as_ref()
            .is_none_or(|family| family.powers_of_two)
}

/// Adds the members for a transform that is not simply a DFT. If any mode has one of them, all modes set it,
/// so that none inherits the first transform's.
fn add_relative<'t>(emitter: &Emitter<'t>, transform: &'t Transform, members: &mut Members) {
    if let Some(relative) = &transform.relative {
        let name = constant_name(emitter, "relative", transform, |it| {
            it.relative.as_ref().map(relative_initialiser)
        });
        members.point_to("relative", &name, &relative_initialiser(relative));
    } else if emitter.modes().any(|mode| mode.dft().relative.is_some()) {
        members.set("relative", "NULL".into());
    }

    if emitter.modes().any(|mode| mode.dft().kind().overlap() > 0) {
        members.set("overlap", transform.kind().overlap().to_string());
    }

    if transform.window().is_some() {
        let function = measured::window_function(emitter, transform);
        members.set("window", format!("{function}(points)"));
    } else if emitter.modes().any(|mode| mode.dft().window().is_some()) {
        members.set("window", "NULL".into());
    }
}

fn scale(emitter: &Emitter, scale: Scale) -> String {
    let interface = &emitter.spec.interface;
    let total = if interface.is_grid() {
        format!("({} * {})", emitter.length(), emitter.rows())
    } else if interface.is_real() {
        format!("({})", syntax::size(interface.signal.length()))
    } else {
        "points".into()
    };
    let power = if scale.half_powers % 2 == 0 {
        format!("(double){total}")
    } else {
        format!("facc_root({total})")
    };

    let factor = scale.factor;
    match scale.half_powers {
        0 => format!("{factor:?}"),
        ..0 => format!("{factor:?} / {power}"),
        _ => format!("{factor:?} * {power}"),
    }
}

/// The initialiser of a `facc_array`.
fn array(emitter: &Emitter, operand: &Operand, order: Order) -> String {
    let re = lane_start(emitter, operand, operand.re);
    let im = match operand.im {
        Some(lane) => lane_start(emitter, operand, lane),
        None => "NULL".into(),
    };
    let step = syntax::product(SizeExpr::constant(operand.step), operand.stride);
    let scalar = syntax::scalar(emitter.spec.interface.scalar(operand));
    let order = match order {
        Order::Natural => "FACC_NATURAL",
        Order::BitReversed => "FACC_BIT_REVERSED",
        Order::Listed => "FACC_LISTED",
        Order::PartReversed(0) => "FACC_RE_REVERSED",
        Order::PartReversed(_) => "FACC_IM_REVERSED",
    };
    format!("{{{re}, {im}, {step}, {scalar}, {order}}}")
}

/// Where each row has a pointer, the lane's offset goes into `spacing` instead.
fn lane_start(emitter: &Emitter, operand: &Operand, lane: Lane) -> String {
    if let Pitch::Twins(_) = operand.pitch {
        return format!("twins[{}]", lane.array);
    }

    if operand.pitch == Pitch::Pointed {
        return emitter.row_table(lane.array);
    }
    let array = emitter.array(lane.array);
    if lane.offset == SizeExpr::default() {
        return array.into();
    }
    format!("{array} + {}", syntax::size(lane.offset))
}

/// A statement that fills the `facc_rows`.
fn spacing(emitter: &Emitter) -> String {
    let interface = &emitter.spec.interface;
    let mut members = format!("{}, {}", emitter.rows(), emitter.planes());
    for operand in interface.operands() {
        members += &match operand.pitch {
            Pitch::Spaced(unit, factor) => format!(", {{{}, 0, 0}}", syntax::product(unit, factor)),
            Pitch::Pointed | Pitch::Twins(_) => {
                let re = syntax::size(operand.re.offset);
                let im = syntax::size(operand.im.unwrap_or(operand.re).offset);
                format!(", {{0, {re}, {im}}}")
            }
        };
    }
    format!("    *spacing = (facc_rows){{{members}}};\n")
}

/// An expression that is true when `float`s are to be transformed in `double`. `None` if they never are.
fn precise_condition(emitter: &Emitter) -> Option<String> {
    let domain = &emitter.spec.domain;
    let mut terms = Vec::new();
    match domain.precise {
        Precise::Always => return Some("1".into()),
        Precise::BetweenPowers => terms.push("!facc_power_of_two(points)".into()),
        Precise::Never => {}
    }
    if domain.is_precise_elsewhere && domain.family.is_some() {
        terms.push(format!("!facc_verified{}(points)", emitter.suffix));
    }

    if terms.is_empty() {
        return None;
    }
    Some(terms.join(" || "))
}

fn packing_initialiser(packing: &Packing, spectrum: &Operand) -> String {
    let mut slots = Vec::new();
    for run in &packing.runs {
        if packing.skipped.contains(run) {
            continue;
        }
        let bins = match run.bins {
            Bins::First => "FACC_FIRST",
            Bins::Inner => "FACC_INNER",
            Bins::Last => "FACC_LAST",
        };
        let part = ["FACC_RE", "FACC_IM"][run.part];
        slots.push(format!(
            "    {{{}, {{{}, {}}}, {}, {bins}, {part}, {:?}}},\n",
            run.array, run.per_point, run.fixed, run.step, run.gain
        ));
    }

    let SizeExpr { per_point, fixed } = spectrum.count;
    let count = slots.len();
    let slots = slots.concat();
    format!("{{{{{per_point}, {fixed}}}, {count}, {{\n{slots}}}}}")
}

/// The runtime has the limits as values of the samples, not as fractions of full scale.
fn headroom_initialiser(interface: &Interface, headroom: Headroom) -> String {
    let input = (headroom.input * interface.input_scalar().full_scale()).floor();
    let output = (headroom.output * interface.output_scalar().full_scale()).floor();
    format!("{{{input}, {output}}}")
}

fn relative_initialiser(relative: &Relative) -> String {
    let kind = match relative.kind {
        Kind::Dct(form) => format!("FACC_DCT{form}"),
        Kind::Dst(form) => format!("FACC_DST{form}"),
        Kind::RotatedDst(form) => format!("FACC_ROTATED_DST{form}"),
        Kind::Dft => "FACC_DFT".into(),
        Kind::Hartley => "FACC_HARTLEY".into(),
        Kind::Mdct | Kind::LowMdct(_) => "FACC_MDCT".into(),
        Kind::Imdct | Kind::LowImdct(_) => "FACC_IMDCT".into(),
    };
    let side = match &relative.window {
        Some(window) => window.side,
        None => 0,
    };

    let Relative { edges, shifts, .. } = relative;
    format!(
        "{{{kind}, {{{:?}, {:?}}}, {{{}, {}}}, {side}}}",
        edges[0], edges[1], shifts[0], shifts[1]
    )
}
