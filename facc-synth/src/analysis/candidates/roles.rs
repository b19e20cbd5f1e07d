//! Tells the analysis what the ports' roles mean, and corrects the roles by what the analysis finds.

use crate::analysis::{Assumptions, Effects, Holds, Input, Integers};
use crate::ir::Type;
use crate::spec::{Port, Role, is_in_plan};
use facc_core::reason::Reason;

/// An array of no length at the end of a struct is taken to have this many bytes.
const FLEXIBLE_ARRAY_BYTES: usize = 1 << 32;

/// What the analysis may assume of a call whose ports have these roles.
pub(super) fn assumptions(ports: &[Port]) -> Assumptions {
    let mut given = Assumptions {
        is_transform: true,
        ..Assumptions::default()
    };
    for index in 0..ports.len() {
        given.inputs.push(input(ports, index));
        if let (Role::Samples(_), Some(parent)) = (&ports[index].role, ports[index].parent())
            && ports.get(parent).is_some_and(|it| it.slot.kind.is_copy())
        {
            given.copied.insert(parent);
        }
        if ports[index].has_planes() {
            given.planes.insert(index);
        }
    }

    let elements = ports.iter().filter_map(Port::element);
    let (floats, integers): (Vec<_>, Vec<_>) = elements.partition(|it| it.scalar.is_float());
    if let Some(integer) = integers.first() {
        given.sample_bytes = integer.scalar.bytes() as u64;
        given.integers = if floats.is_empty() {
            Integers::FixedPoint
        } else {
            Integers::Converted
        };
    }
    given
}

fn input(ports: &[Port], index: usize) -> Input {
    let port = &ports[index];
    let mut members = ports.iter().filter(|other| other.parent() == Some(index));
    let receives_block = members.any(Port::is_new);

    let holds = match (&port.role, &port.slot.kind) {
        (Role::NewRecord(_), Type::Struct(_)) => Holds::Exactly(0),
        (_, Type::Struct(record)) => Holds::Struct(record.bytes),
        (_, kind) if kind.counts().is_some() => Holds::End,
        (Role::Samples(_), _) => Holds::Samples,
        (Role::Rows(_), _) => Holds::Rows,
        (Role::Inline(_), _) => Holds::Inline,
        (Role::Null | Role::NewSamples(_) | Role::NewRecord(_), _) => Holds::Exactly(0),
        (Role::Outlet { .. } | Role::Record(_), _) if receives_block => Holds::Outlet,
        (_, Type::Pointer(_)) => Holds::Object,
        _ => Holds::Number,
    };

    let bytes = match &port.slot.kind {
        Type::Array(_, 0) => FLEXIBLE_ARRAY_BYTES,
        kind => kind.bytes(),
    };
    Input {
        holds,
        optional: is_in_plan(ports, index) || matches!(port.role, Role::Held | Role::Unused),
        within: port
            .within
            .map(|(parent, offset)| (parent, offset as u64..(offset + bytes) as u64)),
    }
}

/// Gives each port the role that the code's use of it leaves. Fails if the interpretation cannot be right.
pub(super) fn settle(ports: &mut [Port], effects: &Effects) -> Result<(), Reason> {
    // A parent comes before its members, so they see its settled role.
    for index in 0..ports.len() {
        ports[index].role = settled_role(ports, index, effects)?;
    }
    Ok(())
}

fn settled_role(ports: &[Port], index: usize, effects: &Effects) -> Result<Role, Reason> {
    let port = &ports[index];
    let parent = port.parent().and_then(|parent| ports.get(parent));
    let access = effects.inputs[index];
    let is_touched =
        access.read || access.written || access.returned || access.loaded || access.stored;
    let is_only_stored = access.stored && !access.loaded;
    let is_passed_by_value = port.within.is_none() && port.slot.kind.pointee().is_none();

    Ok(match (&port.role, parent.map(|parent| &parent.role)) {
        (_, Some(Role::Unused)) => Role::Unused,
        _ if access.stored && port.slot.kind.counts().is_some() => {
            return Err(Reason::Signature("it may resize a vector".into()));
        }
        (role, Some(Role::NewRecord(_) | Role::Outlet { .. })) => role.clone(),
        // A pointer to a pointer is an outlet only if the function stores a block there.
        (Role::Outlet { .. }, _) => {
            match ports.iter().position(|it| it.within == Some((index, 0))) {
                Some(block) if effects.inputs[block].stored => Role::Outlet {
                    reads: effects.inputs[block].loaded,
                },
                _ => return Err(has_no_role(port)),
            }
        }
        // A method that ignores its object needs no constructor.
        (Role::Made, None) if !is_touched && is_plain_object(ports, index) => {
            Role::Record(port.slot.kind.pointee().map_or(0, |object| object.bytes))
        }
        (Role::Held, Some(Role::Made)) if is_touched => Role::Held,
        // The experiments have nothing to pass for a port that got no role, so it must not matter.
        (Role::Held, _) if is_touched || is_passed_by_value => return Err(has_no_role(port)),
        (Role::Held, _) => Role::Unused,
        // A member that is only stored to is a result.
        (Role::Number, Some(_)) if is_only_stored => Role::Stored,
        (Role::Samples(element), Some(Role::Record(_))) if is_only_stored => {
            Role::NewSamples(element.clone())
        }
        (_, Some(_)) if !is_touched && !port.is_new() => Role::Unused,
        (role, _) => role.clone(),
    })
}

/// Whether a port is the object of a method, and none of its members are ports.
fn is_plain_object(ports: &[Port], index: usize) -> bool {
    ports[index].slot.name == "this" && ports.iter().all(|it| it.parent() != Some(index))
}

fn has_no_role(port: &Port) -> Reason {
    Reason::NoArgument(format!(
        "FACC has nothing to pass for `{}`, a `{}`",
        port.slot.name, port.slot.spelling
    ))
}
