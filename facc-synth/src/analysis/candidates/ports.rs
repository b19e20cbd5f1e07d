//! The ways in which a signature can be read: which pointers are samples, plans, or structs that the caller fills.

use crate::analysis::sources::Sources;
use crate::analysis::{Assumptions, Effects, Holds, Input, Integers};
use crate::ir::{Element, FunctionId, Integer, Pointee, Record, Scalar, Slot, Type};
use crate::spec::{Port, RESULT, Role, is_in_plan};
use facc_core::reason::Reason;

const MOST_READINGS: usize = 12;
const MOST_PORTS: usize = 64;
/// How many pointers are followed from a parameter.
const DEEPEST: usize = 2;

/// What untyped memory is taken for at first.
pub(super) fn untyped(scalar: Scalar) -> Element {
    Element {
        scalar,
        length: 1,
        members: vec![0],
    }
}

struct Reader<'a, 's> {
    sources: &'a Sources<'s>,
    id: FunctionId,
    /// Whether some function could make what this port points to.
    can_make: &'a dyn Fn(&[Port], usize) -> bool,
    found: Vec<Vec<Port>>,
}

/// The likeliest first. Each has samples somewhere.
pub(super) fn interpretations(
    sources: &Sources,
    id: FunctionId,
    can_make: &dyn Fn(&[Port], usize) -> bool,
) -> Vec<Vec<Port>> {
    let signature = sources.signatures[&id];
    let ports = signature.parameters.iter().map(|slot| Port {
        slot: slot.clone(),
        within: None,
        role: Role::Held,
    });
    let mut reader = Reader {
        sources,
        id,
        can_make,
        found: Vec::new(),
    };
    reader.extend(ports.collect(), 0);
    reader.found
}

/// The struct that a port is or points to.
pub(super) fn record_of<'s>(
    sources: &Sources<'s>,
    id: FunctionId,
    ports: &[Port],
    port: usize,
) -> Option<&'s Record> {
    match ports[port].within {
        None => sources.record_of(id, port),
        Some(_) => sources.record(id, ports[port].slot.kind.record()?),
    }
}

fn depth(ports: &[Port], port: usize) -> usize {
    ports[port]
        .within
        .filter(|(parent, _)| *parent != RESULT)
        .map_or(0, |(parent, _)| 1 + depth(ports, parent))
}

/// The element of an array that is worth calling one: a struct that holds a long array is not.
fn samples(pointee: &Pointee) -> Option<&Element> {
    pointee
        .element
        .as_ref()
        .filter(|element| element.length <= 16 || element.members.len() == element.length)
}

fn add_members(
    ports: &mut Vec<Port>,
    parent: usize,
    record: &Record,
    role: impl Fn(&Type) -> Role,
) {
    let holder = &ports[parent].slot;
    let prefix = format!(
        "{}{}",
        holder.name,
        if holder.kind.pointee().is_some() {
            "->"
        } else {
            "."
        }
    );
    for (offset, slot) in &record.members {
        let mut slot = Slot {
            name: format!("{prefix}{}", slot.name),
            ..slot.clone()
        };
        if let Some(end) = slot
            .kind
            .pointee()
            .filter(|pointee| pointee.is_end && matches!(ports[parent].role, Role::Record(_)))
        {
            slot.kind = Type::Integer(Integer {
                c_name: "unsigned long long",
                bytes: 8,
                signed: false,
                named: Vec::new(),
                counts: Some(end.bytes),
            });
        }
        ports.push(Port {
            role: role(&slot.kind),
            slot,
            within: Some((parent, *offset)),
        });
    }
}

/// The role of a member of a plan, if the plan is taken to hold the buffers.
fn buffer(kind: &Type) -> Role {
    match kind {
        Type::Pointer(pointee) => samples(pointee)
            .filter(|e| e.scalar.is_float())
            .cloned()
            .map_or(Role::Held, Role::Samples),
        Type::Array(pointee, 64..) => pointee.floats().cloned().map_or(Role::Held, Role::Inline),
        _ => Role::Held,
    }
}

impl Reader<'_, '_> {
    /// Gives a role to each port from `next` on.
    fn extend(&mut self, ports: Vec<Port>, next: usize) {
        if self.found.len() == MOST_READINGS || ports.len() > MOST_PORTS {
            return;
        }
        let Some(port) = ports.get(next) else {
            return self.finish(ports);
        };
        if is_in_plan(&ports, next) || port.role != Role::Held {
            return self.extend(ports, next + 1);
        }
        let mut options = self.options(&ports, next);
        options.truncate(if port.within.is_some() {
            1
        } else {
            options.len()
        });
        for (role, holds_buffers) in options {
            let mut ports = ports.clone();
            ports[next].role = role.clone();
            let is_by_value = matches!(ports[next].slot.kind, Type::Struct(_));
            match (role, record_of(self.sources, self.id, &ports, next)) {
                (Role::Record(_), Some(record)) => {
                    add_members(&mut ports, next, record, |_| Role::Held)
                }
                (Role::Made, Some(record)) if holds_buffers => {
                    add_members(&mut ports, next, record, buffer)
                }
                (Role::Made, Some(record)) if is_by_value => {
                    add_members(&mut ports, next, record, |_| Role::Held)
                }
                (Role::Outlet { .. }, _) => {
                    let Port { slot, .. } = ports[next].clone();
                    let inner = slot
                        .kind
                        .pointee()
                        .and_then(|pointee| pointee.inner.as_deref())
                        .cloned()
                        .unwrap_or_default();
                    self.add_block(
                        &mut ports,
                        Slot {
                            name: format!("(*{})", slot.name),
                            kind: Type::Pointer(inner),
                            ..slot
                        },
                        next,
                    );
                }
                _ => {}
            }
            self.extend(ports, next + 1);
        }
    }

    /// Each role that a port may have, and for a plan, whether it holds the buffers.
    fn options(&self, ports: &[Port], index: usize) -> Vec<(Role, bool)> {
        let (port, record) = (
            &ports[index],
            record_of(self.sources, self.id, ports, index),
        );
        let plain = |role: Role| (role, false);
        let pointee = match &port.slot.kind {
            Type::Integer(_) | Type::Float(_) => return vec![plain(Role::Number)],
            Type::Array(pointee, _) => {
                return vec![plain(
                    pointee.element.clone().map_or(Role::Held, Role::Inline),
                )];
            }
            Type::Pointer(pointee) => pointee.clone(),
            _ => Pointee::default(),
        };
        if let Some(inner) = &pointee.inner {
            let outlet = port
                .within
                .is_none()
                .then_some(Role::Outlet { reads: true });
            return outlet
                .into_iter()
                .chain(samples(inner).cloned().map(Role::Rows))
                .chain([Role::Held])
                .take(2)
                .map(plain)
                .collect();
        }
        let kinds = || {
            record
                .into_iter()
                .flat_map(|record| &record.members)
                .map(|(_, slot)| &slot.kind)
        };
        let is_pair = pointee
            .element
            .as_ref()
            .is_some_and(|element| element.length == 2 && element.scalar != Scalar::I32);
        let is_struct =
            !is_pair && kinds().any(|kind| matches!(kind, Type::Integer(_) | Type::Pointer(_)));
        let element = samples(&pointee)
            .cloned()
            .or((pointee.void && !is_struct).then(|| untyped(Scalar::F32)));
        let mut options = Vec::new();
        let is_made = (is_struct || element.is_none()) && (self.can_make)(ports, index);
        options.extend(is_made.then(|| plain(Role::Made)));
        options.extend(element.map(Role::Samples).map(plain));
        let filled = record.filter(|_| is_struct && depth(ports, index) < DEEPEST);
        options.extend(filled.map(|record| plain(Role::Record(record.bytes))));
        let has_buffers = port.within.is_none() && kinds().any(|kind| buffer(kind) != Role::Held);
        options.extend((is_made && has_buffers).then_some((Role::Made, true)));
        if options.is_empty() {
            options.push(plain(if pointee.integer {
                Role::Made
            } else {
                Role::Held
            }));
        }
        options
    }

    /// Adds a block that the function may allocate, with its members if it is a struct.
    fn add_block(&self, ports: &mut Vec<Port>, slot: Slot, holder: usize) {
        let Some(pointee) = slot.kind.pointee() else {
            return;
        };
        let given = ports
            .iter()
            .find_map(Port::element)
            .cloned()
            .filter(|_| pointee.void);
        let is_plain = |record: &&Record| {
            record
                .members
                .iter()
                .all(|(_, slot)| slot.kind.is_number() || slot.kind.pointee().is_some())
        };
        let record = pointee
            .record
            .as_ref()
            .and_then(|name| self.sources.record(self.id, name))
            .filter(is_plain);
        let role = samples(pointee)
            .cloned()
            .or(given)
            .map(Role::NewSamples)
            .or(record.map(|record| Role::NewRecord(record.bytes)));
        let Some(role) = role else { return };
        let (parent, record) = (
            ports.len(),
            record.filter(|_| matches!(role, Role::NewRecord(_))),
        );
        ports.push(Port {
            slot,
            within: Some((holder, 0)),
            role,
        });
        let member = |kind: &Type| {
            kind.pointee()
                .and_then(samples)
                .cloned()
                .map_or(Role::Stored, Role::NewSamples)
        };
        record
            .into_iter()
            .for_each(|record| add_members(ports, parent, record, member));
    }

    fn finish(&mut self, mut ports: Vec<Port>) {
        if ports
            .iter()
            .any(|port| port.element().is_some() && !port.is_new())
        {
            self.add_block(
                &mut ports,
                self.sources.signatures[&self.id].result.clone(),
                RESULT,
            );
            self.found.push(ports);
        }
    }
}

pub(super) fn assumptions(ports: &[Port]) -> Assumptions {
    let input = |(index, port): (usize, &Port)| {
        let receives = || {
            ports.iter().any(|other| {
                other.is_new() && other.within.is_some_and(|(parent, _)| parent == index)
            })
        };
        let holds = match (&port.role, &port.slot.kind) {
            (_, Type::Struct(record)) => Holds::Struct(record.bytes),
            (_, kind) if kind.counts().is_some() => Holds::End,
            (Role::Samples(_), _) => Holds::Samples,
            (Role::Rows(_), _) => Holds::Rows,
            (Role::Inline(_), _) => Holds::Inline,
            (Role::Null | Role::NewSamples(_) | Role::NewRecord(_), _) => Holds::Exactly(0),
            (Role::Outlet { .. } | Role::Record(_), _) if receives() => Holds::Outlet,
            (_, Type::Pointer(_)) => Holds::Object,
            _ => Holds::Number,
        };
        // An array at the end of a struct may be longer than its type says.
        let bytes = if matches!(port.slot.kind, Type::Array(_, 0)) {
            1 << 32
        } else {
            port.slot.kind.bytes()
        };
        let within = port
            .within
            .map(|(parent, offset)| (parent, offset as u64..(offset + bytes) as u64));
        Input {
            holds,
            optional: is_in_plan(ports, index) || matches!(port.role, Role::Held | Role::Unused),
            within,
        }
    };
    let scalars = || ports.iter().filter_map(|port| Some(port.element()?.scalar));
    let whole = scalars().find(|scalar| !scalar.is_float());
    let integers = match whole {
        None => Integers::Nothing,
        Some(_) if scalars().any(Scalar::is_float) => Integers::Converted,
        Some(_) => Integers::FixedPoint,
    };
    let sample_bytes = whole.map_or(0, |scalar| scalar.bytes() as u64);
    Assumptions {
        inputs: ports.iter().enumerate().map(input).collect(),
        integers,
        sample_bytes,
        ..Assumptions::default()
    }
}

/// Gives each port the role that the code's use of it leaves. Fails if the reading cannot be right.
pub(super) fn settle(ports: &mut [Port], effects: &Effects) -> Result<(), Reason> {
    for index in 0..ports.len() {
        let (access, port) = (effects.inputs[index], &ports[index]);
        let parent = port.within.and_then(|(parent, _)| ports.get(parent));
        let is_touched =
            access.read || access.written || access.returned || access.loaded || access.stored;
        let outlet = ports
            .iter()
            .position(|other| other.within == Some((index, 0)))
            .map(|block| effects.inputs[block]);
        let refuse = || {
            Reason::Signature(format!(
                "`{}`, a `{}`, is no number, array of samples or plan",
                port.slot.name, port.slot.spelling
            ))
        };
        ports[index].role = match (&port.role, parent.map(|parent| &parent.role)) {
            (_, Some(Role::Unused)) => Role::Unused,
            _ if access.stored && port.slot.kind.counts().is_some() => {
                return Err(Reason::Signature("it may resize a vector".into()));
            }
            (role, Some(Role::NewRecord(_) | Role::Outlet { .. })) => role.clone(),
            (Role::Outlet { .. }, _) => Role::Outlet {
                reads: outlet
                    .filter(|block| block.stored)
                    .ok_or_else(refuse)?
                    .loaded,
            },
            (Role::Held, Some(Role::Made)) if is_touched => Role::Held,
            (Role::Held, _)
                if is_touched || port.slot.kind.pointee().is_none() && port.within.is_none() =>
            {
                return Err(refuse());
            }
            (Role::Held, _) => Role::Unused,
            (Role::Number, Some(_)) if access.stored && !access.loaded => Role::Stored,
            (Role::Samples(element), Some(Role::Record(_))) if access.stored && !access.loaded => {
                Role::NewSamples(element.clone())
            }
            (role, Some(_)) if !is_touched && !port.is_new() && *role != Role::Unused => {
                Role::Unused
            }
            (role, _) => role.clone(),
        };
    }
    Ok(())
}
