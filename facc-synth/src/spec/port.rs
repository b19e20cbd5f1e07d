//! A function's arguments as a flat list of ports: its parameters, the members that it uses of the
//! structs among them, and what it allocates.

use crate::ir::{Element, Slot};

/// Stands for the return value as the holder of a port.
pub(crate) const RESULT: usize = usize::MAX;

/// What a port is for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Role {
    /// A size or a flag.
    Number,
    /// A number that it writes and does not read.
    Stored,
    /// A pointer to samples.
    Samples(Element),
    /// A pointer to pointers to rows of samples, or one that `has_planes`.
    Rows(Element),
    /// A member that is itself an array of samples.
    Inline(Element),
    /// A struct of this many bytes that the caller fills.
    Record(usize),
    /// A plan, table or handle that other calls make.
    Made,
    /// A member of a plan, which is left as it was made.
    Held,
    /// A pointer to where it leaves a new block. If it `reads` that place, a null pointer must be there.
    Outlet {
        reads: bool,
    },
    /// A block that it allocates: of samples, or a struct of this many bytes.
    NewSamples(Element),
    NewRecord(usize),
    /// An optional pointer that is not given.
    Null,
    Unused,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Port {
    /// A member is named as C would reach it, such as `in->length`.
    pub slot: Slot,
    /// For all but parameters: the port that it lies in, and its offset there.
    pub within: Option<(usize, usize)>,
    pub role: Role,
}

impl Port {
    pub fn element(&self) -> Option<&Element> {
        match &self.role {
            Role::Samples(element)
            | Role::Rows(element)
            | Role::Inline(element)
            | Role::NewSamples(element) => Some(element),
            _ => None,
        }
    }

    /// Whether the caller passes a pointer to samples, or to their rows.
    pub fn points_to_samples(&self) -> bool {
        matches!(self.role, Role::Samples(_) | Role::Rows(_))
    }

    /// Whether it leads to its rows through a table of planes, as a `double ***` does.
    pub fn has_planes(&self) -> bool {
        let row = self.slot.kind.pointee().and_then(|it| it.inner.as_ref());
        matches!(self.role, Role::Rows(_)) && row.is_some_and(|it| it.inner.is_some())
    }

    /// Whether it points to one integer, which is then its only member.
    pub fn points_to_number(&self) -> bool {
        let pointee = self.slot.kind.pointee();
        matches!(self.role, Role::Record(_)) && pointee.is_some_and(|it| it.number.is_some())
    }

    /// Whether it points to plain integers.
    pub fn points_to_integers(&self) -> bool {
        let pointee = self.slot.kind.pointee();
        pointee.is_some_and(|it| it.integer && it.record.is_none())
    }

    /// The port that it lies in, unless it is a parameter.
    pub fn parent(&self) -> Option<usize> {
        Some(self.within?.0)
    }

    pub fn is_new(&self) -> bool {
        matches!(self.role, Role::NewSamples(_) | Role::NewRecord(_))
    }

    /// The name that a hint knows it by.
    pub fn subject(&self) -> &str {
        self.slot.name.rsplit(['>', '.']).next().unwrap_or_default()
    }
}

/// Whether the port lies in a plan, which the caller does not put together.
pub(crate) fn is_in_plan(ports: &[Port], port: usize) -> bool {
    match ports[port].parent() {
        None | Some(RESULT) => false,
        Some(parent) => ports[parent].role == Role::Made,
    }
}
