//! The roles that the types of a signature allow: which pointers are samples, plans, or structs that the caller fills.
//!
//! A *port* is a parameter, a member of a struct among those, or a block that the function allocates. Every port starts
//! as `Role::Held`, which here means undecided, and the search tries each role that its type allows.

use super::pointed;
use crate::analysis::sources::Sources;
use crate::ir::{Element, FunctionId, Integer, Pointee, Record, Scalar, Slot, Type};
use crate::spec::{Port, RESULT, Role, is_in_plan};

const MOST_INTERPRETATIONS: usize = 12;
const MOST_PORTS: usize = 64;
/// How many pointers are followed from a parameter.
const DEEPEST: usize = 2;
/// An element with more scalars than this, and other members too, is a struct that holds an array.
const LONGEST_ELEMENT: usize = 16;
/// A smaller array in a plan is no buffer of samples.
const LEAST_BUFFER_BYTES: usize = 64;

/// Each way to give the ports their roles, the likeliest first. Each has samples somewhere.
///
/// `can_make` tells whether some function could make what a port points to.
pub(super) fn interpretations(
    sources: &Sources,
    id: FunctionId,
    can_make: &dyn Fn(&[Port], usize) -> bool,
) -> Vec<Vec<Port>> {
    let mut search = Search {
        sources,
        id,
        can_make,
        found: Vec::new(),
    };
    search.assign(parameter_ports(sources, id), 0);
    search.found
}

/// A port for each parameter, as yet without a role.
pub(super) fn parameter_ports(sources: &Sources, id: FunctionId) -> Vec<Port> {
    let mut parameters = Vec::new();
    for (index, slot) in sources.signatures[&id].parameters.iter().enumerate() {
        let mut slot = slot.clone();
        // An address in an integer is a `void *` to all but the adapter's entry point.
        if sources.is_address(id, index) {
            slot.kind = Type::Pointer(Pointee {
                width: slot.kind.bytes(),
                void: true,
                ..Pointee::default()
            });
        }
        parameters.push(Port {
            slot,
            within: None,
            role: Role::Held,
        });
    }
    parameters
}

/// The struct that a port is or points to.
pub(super) fn record_of<'s>(
    sources: &Sources<'s>,
    id: FunctionId,
    ports: &[Port],
    port: usize,
) -> Option<&'s Record> {
    match ports[port].within {
        None if is_address(sources, id, ports, port) => {
            sources.record(id, sources.uses.struct_cast_to(id, port)?)
        }
        None => sources.record_of(id, port),
        Some(_) => sources.record(id, ports[port].slot.kind.record()?),
    }
}

/// Whether a port is a pointer that callers pass as an integer.
pub(super) fn is_address(sources: &Sources, id: FunctionId, ports: &[Port], port: usize) -> bool {
    ports[port].within.is_none()
        && ports[port].slot.kind.pointee().is_some()
        && sources.signatures[&id].parameters[port].kind.is_number()
}

/// The element that memory behind a `void *` is taken to have.
pub(super) fn untyped(scalar: Scalar) -> Element {
    Element {
        scalar,
        length: 1,
        members: vec![0],
    }
}

/// How many ports a call is given samples in.
pub(super) fn count_given_arrays(ports: &[Port]) -> usize {
    ports.iter().filter(|port| is_given_array(port)).count()
}

/// Whether the port has samples that the function does not allocate.
pub(super) fn is_given_array(port: &Port) -> bool {
    port.element().is_some() && !port.is_new()
}

/// How many ports lie between this one and a parameter.
fn depth(ports: &[Port], port: usize) -> usize {
    match ports[port].parent() {
        None | Some(RESULT) => 0,
        Some(parent) => 1 + depth(ports, parent),
    }
}

/// The element of what a pointer points to, if that can be an array of samples.
fn samples(pointee: &Pointee) -> Option<Element> {
    let element = pointee.element.as_ref()?;
    if element.length > LONGEST_ELEMENT && element.members.len() != element.length {
        return None;
    }
    Some(element.clone())
}

/// Adds a port for each member of the struct in `parent`, with the role that `role_of` gives its type.
fn add_members(ports: &mut Vec<Port>, parent: usize, record: &Record, role_of: fn(&Type) -> Role) {
    let holder = &ports[parent];
    let is_filled_by_caller = matches!(holder.role, Role::Record(_));
    let prefix = match holder.slot.kind {
        Type::Pointer(_) => format!("{}->", holder.slot.name),
        _ => format!("{}.", holder.slot.name),
    };

    for (offset, member) in &record.members {
        let mut slot = member.clone();
        slot.name.insert_str(0, &prefix);

        // To the caller, the pointer to the end of a `std::vector` is its length.
        if let Type::Pointer(pointee) = &member.kind
            && pointee.is_end
            && is_filled_by_caller
        {
            slot.kind = Type::Integer(Integer {
                c_name: "unsigned long long",
                bytes: 8,
                signed: false,
                named: Vec::new(),
                counts: Some(pointee.bytes),
            });
        }
        ports.push(Port {
            role: role_of(&slot.kind),
            slot,
            within: Some((parent, *offset)),
        });
    }
}

fn undecided(_: &Type) -> Role {
    Role::Held
}

/// The role of a member of a plan, if the plan is taken to hold the buffers.
fn role_in_plan_with_buffers(kind: &Type) -> Role {
    match kind {
        Type::Pointer(pointee) => match samples(pointee) {
            Some(element) if element.scalar.is_float() => Role::Samples(element),
            _ => Role::Held,
        },
        Type::Array(pointee, LEAST_BUFFER_BYTES..) => {
            pointee.floats().cloned().map_or(Role::Held, Role::Inline)
        }
        _ => Role::Held,
    }
}

/// The role of a member of a struct that the function allocates.
fn role_in_new_record(kind: &Type) -> Role {
    match kind.pointee().and_then(samples) {
        Some(element) => Role::NewSamples(element),
        None => Role::Stored,
    }
}

/// What a port may be taken for.
enum Choice {
    Plain(Role),
    /// A plan whose members are the arrays of samples.
    PlanWithBuffers,
}

struct Search<'a, 's> {
    sources: &'a Sources<'s>,
    id: FunctionId,
    can_make: &'a dyn Fn(&[Port], usize) -> bool,
    found: Vec<Vec<Port>>,
}

impl Search<'_, '_> {
    /// Gives a role to each port from `next` on, in every way.
    fn assign(&mut self, mut ports: Vec<Port>, next: usize) {
        if self.found.len() == MOST_INTERPRETATIONS || ports.len() > MOST_PORTS {
            return;
        }
        let Some(port) = ports.get(next) else {
            if count_given_arrays(&ports) > 0 {
                let result = self.sources.signatures[&self.id].result.clone();
                self.add_block(&mut ports, result, RESULT);
                self.found.push(ports);
            }
            return;
        };
        if is_in_plan(&ports, next) || port.role != Role::Held {
            return self.assign(ports, next + 1);
        }

        // A member gets only its likeliest role, or the combinations would be too many.
        let mut choices = self.choices(&ports, next);
        if port.within.is_some() {
            choices.truncate(1);
        }
        for choice in choices {
            let mut chosen = ports.clone();
            self.apply(&mut chosen, next, choice);
            self.assign(chosen, next + 1);
        }
    }

    /// Gives a port its role, and adds the ports that lie in it then.
    fn apply(&self, ports: &mut Vec<Port>, index: usize, choice: Choice) {
        let record = record_of(self.sources, self.id, ports, index);
        let Choice::Plain(role) = choice else {
            ports[index].role = Role::Made;
            if let Some(record) = record {
                add_members(ports, index, record, role_in_plan_with_buffers);
            }
            return;
        };
        ports[index].role = role.clone();

        let slot = &ports[index].slot;
        match (role, &slot.kind, record) {
            (Role::Record(_), _, Some(record)) | (Role::Made, Type::Struct(_), Some(record)) => {
                add_members(ports, index, record, undecided)
            }
            (Role::Record(_), _, None) => {
                ports.extend(pointed::number(self.sources, self.id, ports, index));
            }
            (Role::Outlet { .. }, Type::Pointer(pointee), _) => {
                let block = Slot {
                    name: format!("(*{})", slot.name),
                    spelling: slot.spelling.clone(),
                    kind: Type::Pointer(*pointee.inner.clone().unwrap_or_default()),
                };
                self.add_block(ports, block, index);
            }
            _ => {}
        }
    }

    /// What a port may be taken for, the likeliest first.
    fn choices(&self, ports: &[Port], index: usize) -> Vec<Choice> {
        let port = &ports[index];
        let mut roles = Vec::new();
        match &port.slot.kind {
            Type::Integer(_) | Type::Float(_) => roles.push(Role::Number),
            Type::Array(pointee, _) => {
                roles.push(pointee.element.clone().map_or(Role::Held, Role::Inline))
            }
            // A pointer to a pointer receives a new block, or leads to rows or to planes of them.
            Type::Pointer(Pointee {
                inner: Some(inner), ..
            }) => {
                if port.within.is_none() {
                    roles.push(Role::Outlet { reads: true });
                }
                let row = inner.inner.as_ref().unwrap_or(inner);
                roles.extend(samples(row).map(Role::Rows));
                if roles.len() < 2 {
                    roles.push(Role::Held);
                }
            }
            Type::Pointer(pointee) => return self.object_choices(ports, index, pointee),
            _ => return self.object_choices(ports, index, &Pointee::default()),
        }
        roles.into_iter().map(Choice::Plain).collect()
    }

    /// The choices for a plain pointer, or for a struct that is passed by value.
    fn object_choices(&self, ports: &[Port], index: usize, pointee: &Pointee) -> Vec<Choice> {
        let record = record_of(self.sources, self.id, ports, index);
        let mut has_words = false;
        let mut has_buffers = false;
        for (_, member) in record.iter().flat_map(|record| &record.members) {
            has_words |= matches!(member.kind, Type::Integer(_) | Type::Pointer(_));
            has_buffers |= role_in_plan_with_buffers(&member.kind) != Role::Held;
        }

        // Two shorts are a complex number, while two ints may as well be sizes.
        let is_pair =
            matches!(&pointee.element, Some(it) if it.length == 2 && it.scalar != Scalar::I32);
        let is_struct = has_words && !is_pair;
        let mut element = samples(pointee);
        if element.is_none() && pointee.void && !is_struct {
            element = Some(untyped(Scalar::F32));
        }
        let is_made = (is_struct || element.is_none()) && (self.can_make)(ports, index);

        let mut choices = Vec::new();
        if is_made {
            choices.push(Choice::Plain(Role::Made));
        }
        if pointed::number(self.sources, self.id, ports, index).is_some() {
            choices.push(Choice::Plain(Role::Record(pointee.bytes)));
        } else if let Some(element) = element {
            choices.push(Choice::Plain(Role::Samples(element)));
        }
        if let Some(record) = record
            && is_struct
            && depth(ports, index) < DEEPEST
        {
            choices.push(Choice::Plain(Role::Record(record.bytes)));
        }
        if is_made && has_buffers && ports[index].within.is_none() {
            choices.push(Choice::PlanWithBuffers);
        }

        // An array of integers may be a table that the function fills at its first call.
        if choices.is_empty() && pointee.integer {
            choices.push(Choice::Plain(Role::Made));
        } else if choices.is_empty() {
            choices.push(Choice::Plain(Role::Held));
        }
        choices
    }

    /// Adds a block that the function may allocate and leave in `holder`, with its members if it is a struct.
    fn add_block(&self, ports: &mut Vec<Port>, slot: Slot, holder: usize) {
        if slot.kind.is_vector() {
            return add_vector(ports, slot);
        }
        let Some(pointee) = slot.kind.pointee() else {
            return;
        };
        let within = Some((holder, 0));

        // An untyped block is taken to hold samples like those that the function is given.
        let mut element = samples(pointee);
        if element.is_none() && pointee.void {
            element = ports.iter().find_map(Port::element).cloned();
        }
        if let Some(element) = element {
            let role = Role::NewSamples(element);
            ports.push(Port { slot, within, role });
            return;
        }

        if let Some(name) = &pointee.record
            && let Some(record) = self.sources.record(self.id, name)
            && has_only_numbers_and_pointers(record)
        {
            let block = ports.len();
            let role = Role::NewRecord(record.bytes);
            ports.push(Port { slot, within, role });
            add_members(ports, block, record, role_in_new_record);
        }
    }
}

/// The element of a `std::vector` of floats that is returned by value.
pub(super) fn vector_element(kind: &Type) -> Option<Element> {
    match kind {
        Type::Struct(vector) if vector.is_vector() => {
            samples(vector.members[0].1.kind.pointee()?).filter(|it| it.scalar.is_float())
        }
        _ => None,
    }
}

/// Adds a returned `std::vector` and its block. Its other two pointers get no ports, since they must point to the end
/// of that block.
fn add_vector(ports: &mut Vec<Port>, slot: Slot) {
    let (Type::Struct(vector), Some(element)) = (&slot.kind, vector_element(&slot.kind)) else {
        return;
    };
    let block = Port {
        slot: Slot {
            name: "std::vector".into(),
            ..vector.members[0].1.clone()
        },
        within: Some((ports.len(), 0)),
        role: Role::NewSamples(element),
    };
    ports.push(Port {
        role: Role::NewRecord(vector.bytes),
        within: Some((RESULT, 0)),
        slot,
    });
    ports.push(block);
}

fn has_only_numbers_and_pointers(record: &Record) -> bool {
    let mut members = record.members.iter();
    members.all(|(_, slot)| slot.kind.is_number() || slot.kind.pointee().is_some())
}
