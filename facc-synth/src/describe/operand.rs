//! Where an input or output lies, such as "`re` and `im` (split float, at a stride of `step`)".

use super::arguments::Arguments;
use crate::operator::Dimension;
use crate::spec::{Interface, Operand, Pitch};

fn array_name(interface: &Interface, array: usize) -> String {
    let port = interface.port(array);
    let name = &port.slot.name;
    if !port.is_new() {
        format!("`{name}`")
    } else if name == "result" {
        "a new block".into()
    } else {
        format!("a new `{name}`")
    }
}

/// How the parts of a sample lie, and of what type they are.
fn arrangement(interface: &Interface, operand: &Operand) -> String {
    let scalar = interface.scalar(operand).c_name();
    let re = operand.re;
    let Some(im) = operand.im else {
        return match operand.step {
            1 => scalar.into(),
            _ => format!("the real parts, {scalar}"),
        };
    };
    if re.array != im.array {
        return format!("split {scalar}");
    }

    let (re, im) = (re.offset.fixed, im.offset.fixed);
    match operand.step {
        1 => format!("{scalar}, one half for each part"),
        2 if re > im => format!("interleaved {scalar}, parts swapped"),
        2 => format!("interleaved {scalar}"),
        step => format!("{scalar}s {re} and {im} of each {step}"),
    }
}

pub(super) fn describe(interface: &Interface, operand: &Operand, arguments: &Arguments) -> String {
    let mut arrays = array_name(interface, operand.re.array);
    if let Some(im) = operand.im
        && im.array != operand.re.array
    {
        arrays += &format!(" and {}", array_name(interface, im.array));
    }

    let mut details = arrangement(interface, operand);
    if operand.step <= 2 && operand.lanes().all(|lane| lane.offset.fixed > 0) {
        details += ", counting from one";
    }
    if let Some(dimension) = operand.stride
        && let Some(stride) = arguments.size(dimension)
    {
        details += &format!(", at a stride of {stride}");
    }
    match operand.pitch {
        Pitch::Pointed => details += ", by row pointers",
        Pitch::Spaced(_, Some(dimension @ Dimension::Pitch(_))) => {
            if let Some(pitch) = arguments.size(dimension) {
                details += &format!(", rows {pitch} apart");
            }
        }
        Pitch::Twins([re, im]) => {
            details += &format!(", and likewise {}", array_name(interface, re));
            if im != re {
                details += &format!(" and {}", array_name(interface, im));
            }
        }
        Pitch::Spaced(..) => {}
    }

    format!("{arrays} ({details})")
}
