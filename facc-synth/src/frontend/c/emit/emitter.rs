//! The names and expressions that all the functions for one spec share.

use super::syntax::{self, Parameter};
use crate::backend::plan::AdapterPlan;
use crate::ir::Type;
use crate::operator::Dimension;
use crate::spec::{
    Array, Growth, Guard, Mode, Number, Pitch, Port, RESULT, Returns, Role, Rows, Spec,
};
use facc_core::text;

/// The adapter's own local names, and what `<stddef.h>` or a C23 compiler defines.
const RESERVED: &str = "points mode modes aliased result job trial passed round powers verdict \
    done made shape state pointers spacing row rows plane planes twins stride stride2 pitch pitch2 size_t ptrdiff_t \
    wchar_t NULL offsetof max_align_t bool true false nullptr unix linux";

/// Writes the part of an adapter that serves one spec.
pub(super) struct Emitter<'p> {
    pub plan: &'p AdapterPlan<'p>,
    pub spec: &'p Spec,
    /// The place of the spec in the plan.
    pub index: usize,
    /// Ends the names of this spec's functions and tables. It is empty for the first spec.
    pub suffix: String,
    /// The variable for each port.
    pub names: Vec<String>,
    /// For each value of the C variable `mode`, the indices of the spec's modes that it stands for.
    pub groups: Vec<Vec<usize>>,
}

fn is_reserved(name: &str) -> bool {
    RESERVED.split_ascii_whitespace().any(|word| word == name)
        || name.to_lowercase().starts_with("facc_")
}

/// Each port keeps the user's name for it, unless that would hide something that the adapter needs.
fn port_names(ports: &[Port], original: &str) -> Vec<String> {
    let mut names = Vec::new();
    for (index, port) in ports.iter().enumerate() {
        let path = match port.slot.name.strip_prefix('*') {
            Some(pointer) => format!("{pointer}_value"),
            None => port.slot.name.replace("->", "_"),
        };
        let own = text::identifier(&path.replace("(*", "new_").replace(')', ""));

        let numbered = (index..).map(|number| format!("arg{number}"));
        for name in [own.clone(), own + "_"].into_iter().chain(numbered) {
            if !is_reserved(&name) && name != original && !names.contains(&name) {
                names.push(name);
                break;
            }
        }
    }
    names
}

/// Whether some calls are compared with the original at run time.
fn has_trials(plan: &AdapterPlan, spec: &Spec) -> bool {
    let has_waves = spec.modes[0].recipe.has_waves();
    let checks_widths = plan
        .layout
        .as_ref()
        .is_some_and(|it| !it.checked_widths.is_empty());
    spec.domain.trials
        && (spec.domain.family.is_some() || !spec.extras().is_empty() || has_waves || checks_widths)
}

/// Whether the adapter need not tell two modes apart.
fn are_equivalent(plan: &AdapterPlan, spec: &Spec, a: usize, b: usize) -> bool {
    if !spec.modes[a].acts_like(&spec.modes[b]) {
        return false;
    }
    if !has_trials(plan, spec) {
        return true;
    }

    // A trial vouches for one setting of the flags only, so each setting needs a number of its own.
    let have_same_plans = match &spec.guard {
        Guard::Sealed(seal) => seal.keys[a] == seal.keys[b],
        _ => true,
    };
    have_same_plans && spec.modes[a].recipe.arguments == spec.modes[b].recipe.arguments
}

fn group_modes(plan: &AdapterPlan, spec: &Spec) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for mode in 0..spec.modes.len() {
        match groups
            .iter_mut()
            .find(|it| are_equivalent(plan, spec, it[0], mode))
        {
            Some(group) => group.push(mode),
            None => groups.push(vec![mode]),
        }
    }
    groups
}

/// What a mode writes to a member of a struct, if it writes to that one.
fn stored_value(mode: &Mode, port: usize) -> Option<Number> {
    let (_, value) = mode.stores.iter().find(|(stored, _)| *stored == port)?;
    Some(*value)
}

/// Whether the port is the function's return value.
pub(super) fn is_returned(port: &Port) -> bool {
    port.within == Some((RESULT, 0))
}

/// The type through which a member of a struct is read and written.
pub(super) fn field_type(port: &Port) -> String {
    if port.slot.kind.is_number() {
        port.slot.kind.declare("")
    } else {
        "void *".into()
    }
}

impl<'p> Emitter<'p> {
    pub fn new(plan: &'p AdapterPlan, index: usize) -> Emitter<'p> {
        let spec = &plan.specs[index];
        let suffix = match index {
            0 => String::new(),
            _ => (index + 1).to_string(),
        };
        Emitter {
            plan,
            spec,
            index,
            suffix,
            names: port_names(&spec.interface.ports, &plan.original),
            groups: group_modes(plan, spec),
        }
    }

    /// The mode for each value of the C variable `mode`.
    pub fn modes(&self) -> impl Iterator<Item = &'p Mode> {
        self.groups.iter().map(|group| &self.spec.modes[group[0]])
    }

    /// Whether the adapter has a variable `mode`.
    pub fn has_modes(&self) -> bool {
        self.groups.len() > 1
    }

    /// The variable that holds the gain, if some mode takes one.
    pub fn gain(&self) -> Option<&str> {
        let port = self.modes().find_map(|mode| mode.recipe.gain())?;
        Some(&self.names[port])
    }

    pub fn has_trials(&self) -> bool {
        has_trials(self.plan, self.spec)
    }

    /// Whether the guard compares plans or tables. The state that matches then gives the size and the mode.
    pub fn compares_tables(&self) -> bool {
        self.spec.states().is_some()
    }

    pub fn ports(&self) -> impl Iterator<Item = (usize, &'p Port)> + use<'p> {
        self.spec.interface.ports.iter().enumerate()
    }

    /// The ports whose values come from the caller: the parameters, and the members that are read.
    pub fn given_ports(&self) -> Vec<usize> {
        let mut given = Vec::new();
        for (index, port) in self.ports() {
            let is_unread = matches!(port.role, Role::Stored | Role::Held | Role::Unused);
            if port.within.is_none() || !is_unread && !port.is_new() {
                given.push(index);
            }
        }
        given
    }

    /// The variable that points to an array.
    pub fn array(&self, array: usize) -> &str {
        &self.names[self.spec.interface.arrays[array].port]
    }

    /// An expression for the table of an array whose rows each have a pointer.
    pub fn row_table(&self, array: usize) -> String {
        let name = self.array(array);
        if self.spec.interface.port(array).has_planes() {
            return format!("(*(void *const *){name})");
        }
        name.into()
    }

    /// How many entries a table of planes has.
    pub fn plane_count(&self) -> String {
        match self.spec.interface.rows {
            Rows::Volume => self.planes(),
            _ => "1".into(),
        }
    }

    pub fn result(&self) -> &'p Type {
        &self.plan.signature.result.kind
    }

    pub fn has_result(&self) -> bool {
        *self.result() != Type::Void
    }

    /// Declares a port's variable. A struct that is passed by value, and an array inside a struct, are
    /// handed on by their address.
    pub fn declare(&self, port: usize) -> String {
        match &self.spec.interface.ports[port].slot.kind {
            Type::Struct(_) | Type::Array(..) => format!("void *{}", self.names[port]),
            kind => kind.declare(&self.names[port]),
        }
    }

    /// A port's variable, handed from one of the adapter's functions to another.
    pub fn parameter(&self, port: usize) -> Parameter {
        Parameter {
            declaration: self.declare(port),
            argument: self.names[port].clone(),
        }
    }

    /// Whether a parameter is an integer that the adapter treats as the pointer that it holds.
    pub fn is_address(&self, port: usize) -> bool {
        self.plan.signature.parameters[port].kind.is_number()
            && !self.spec.interface.ports[port].slot.kind.is_number()
    }

    /// The pointer through which the return value is handed back, unless there is none.
    pub fn result_parameter(&self) -> Option<Parameter> {
        if !self.has_result() {
            return None;
        }
        Some(Parameter {
            declaration: self.result().declare("*result"),
            argument: "result".into(),
        })
    }

    /// The parameters as the original declares them.
    pub fn original_parameters(&self) -> Vec<String> {
        let named = self.plan.signature.parameters.iter().zip(&self.names);
        named.map(|(slot, name)| slot.kind.declare(name)).collect()
    }

    /// The name by which the adapter calls the original, whose own name a local variable might hide.
    pub fn original_name(&self) -> &str {
        if self.plan.signature.public && is_reserved(&self.plan.original) {
            "facc_original"
        } else {
            &self.plan.original
        }
    }

    /// A call of the original, from a function that has its parameters as `original_parameters` declares them.
    pub fn forwarded_call(&self, callee: &str) -> String {
        let names = &self.names[..self.plan.signature.parameters.len()];
        format!("{callee}({})", names.join(", "))
    }

    /// A call of the original, from a function that has the addresses of its structs.
    pub fn original_call(&self) -> String {
        let mut arguments = Vec::new();
        for (port, slot) in self.plan.signature.parameters.iter().enumerate() {
            let name = &self.names[port];
            arguments.push(match slot.kind {
                _ if self.is_address(port) => format!("(size_t){name}"),
                Type::Struct(_) => format!("*({} *){name}", slot.kind.declare("")),
                _ => name.clone(),
            });
        }
        format!("{}({})", self.original_name(), arguments.join(", "))
    }

    /// A port that is a member, as it lies in its struct.
    pub fn field(&self, port: usize) -> String {
        let member = &self.spec.interface.ports[port];
        let parent = &self.names[member.parent().unwrap_or_default()];
        let offset = self.member_offset(port);
        match member.slot.kind.counts() {
            Some(bytes) => format!("FACC_LENGTH({parent}, {offset}, {bytes})"),
            None => format!("FACC_FIELD({}, {parent}, {offset})", field_type(member)),
        }
    }

    /// One expression from its value in each mode, such as `mode == 1 ? -1 : 0`.
    pub fn by_mode(&self, value_in: impl Fn(&'p Mode) -> String) -> String {
        let values: Vec<String> = self.modes().map(value_in).collect();

        let mut text = String::new();
        for (index, value) in values.iter().enumerate() {
            if *value != values[0] {
                text += &format!("mode == {index} ? {value} : ");
            }
        }
        text + &values[0]
    }

    /// The value that a call returns.
    pub fn returned(&self) -> String {
        self.by_mode(|mode| match (mode.returns, self.result()) {
            (Returns::Number(value), kind) => syntax::number(value, kind),
            (Returns::Parameter(port), Type::Pointer(_)) => format!("(void *){}", self.names[port]),
            (Returns::Parameter(port), _) => self.names[port].clone(),
            (Returns::Block, _) => match self.spec.interface.ports.iter().position(is_returned) {
                Some(block) => format!("(void *){}", self.names[block]),
                None => "(void *)NULL".into(),
            },
        })
    }

    /// Whether some mode writes to this member of a struct.
    pub fn is_stored(&self, port: usize) -> bool {
        self.modes().any(|mode| stored_value(mode, port).is_some())
    }

    /// Each member that some mode writes, with its value after the call.
    pub fn stores(&self) -> Vec<(usize, String)> {
        let mut stores = Vec::new();
        for (index, port) in self.ports() {
            if !self.is_stored(index) {
                continue;
            }
            let value = self.by_mode(|mode| match stored_value(mode, index) {
                Some(value) => syntax::number(value, &port.slot.kind),
                None if port.role == Role::Number => self.names[index].clone(),
                None => self.field(index),
            });
            stores.push((index, value));
        }
        stores
    }

    /// The number of samples in a row, as a factor.
    pub fn length(&self) -> String {
        let length = syntax::size(self.spec.interface.signal.length());
        if length == "points" {
            return length;
        }
        format!("({length})")
    }

    /// The number of rows in a plane.
    pub fn height(&self) -> String {
        if self.spec.extras().contains(&Dimension::Rows) {
            "rows".into()
        } else if self.spec.interface.is_square() {
            self.length()
        } else if self.spec.interface.has_twins() {
            "2".into()
        } else {
            "1".into()
        }
    }

    /// The number of planes as the runtime counts them. A batch has none.
    pub fn planes(&self) -> String {
        match self.spec.interface.rows {
            Rows::One | Rows::Batch => "0".into(),
            Rows::Grid { .. } => "1".into(),
            Rows::Volume if self.spec.extras().contains(&Dimension::Planes) => "planes".into(),
            Rows::Volume => self.length(),
        }
    }

    /// The number of rows in all.
    pub fn rows(&self) -> String {
        match self.spec.interface.rows {
            Rows::Volume => format!("({} * {})", self.planes(), self.height()),
            _ => self.height(),
        }
    }

    /// How many bytes of an array a call can touch. This is `Interface::reach` in C.
    pub fn bytes(&self, array: usize) -> String {
        let interface = &self.spec.interface;
        let width = interface.arrays[array].scalar.bytes();
        let mut sum = syntax::size(interface.arrays[array].extent.times(width));
        let Some(operand) = interface.operand_in(array) else {
            return self.work_bytes(&interface.arrays[array]);
        };

        if let Some(stride) = operand.stride {
            let count = syntax::size(operand.count);
            let stride = syntax::variable(stride);
            let step = operand.step * width;
            sum += &format!(" + ({count} - 1) * ({stride} - 1) * {step}");
        }
        if let Pitch::Spaced(unit, factor) = operand.pitch
            && self.rows() != "1"
        {
            let pitch = syntax::product(unit.times(width), factor);
            sum += &format!(" + ({} - 1) * {pitch}", self.rows());
        }
        sum
    }

    /// The same for an array that holds no operand. This is `Growth::at` in C.
    fn work_bytes(&self, array: &Array) -> String {
        let bytes = array.extent.times(array.scalar.bytes());
        let mut column = self.height();
        if self.spec.interface.rows == Rows::Volume {
            column = format!("facc_max({column}, {})", self.planes());
        }

        match array.growth {
            Growth::Points => syntax::size(bytes),
            Growth::Column => syntax::size_at(bytes, &column),
            Growth::Longest => syntax::size_at(bytes, &format!("facc_max({column}, points)")),
            Growth::EachRow => format!("{} * {}", syntax::product(bytes, None), self.rows()),
        }
    }

    /// Each output array that a call may also pass as an input, with that input array.
    pub fn aliases(&self) -> Vec<(usize, usize)> {
        if self.spec.domain.aliased {
            self.spec.interface.aliases()
        } else {
            Vec::new()
        }
    }
}
