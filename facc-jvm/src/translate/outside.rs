//! Reads the objects that the method did not make. Whatever is assumed of one becomes part of its guard.

use super::value::{Kind, Origin, Value};
use super::{Purpose, Step, Translator, invalid, is_scala, refuse};
use crate::class::{Member, descriptor};
use crate::classpath::is_jdk;
use crate::kernel::{Binary, Comparison, Element, Expression, Input, Memory, Operand, Side, Type};
use crate::shape::{self, ABSENT, NULL, NodeId, PRESENT, Part, RECORD_ROW, SHARED_ROW};

/// The most objects and fields from outside that one method may read.
const MOST_NODES: usize = 1000;

impl Translator<'_> {
    pub(super) fn root(&mut self, step: shape::Step, ty: &str) -> Step<Value> {
        let node = self.tree.node(None, step, ty);
        self.outside(node, None)
    }

    /// What a step leads to from an object that must not be null.
    pub(super) fn child(&mut self, parent: &Value, step: shape::Step, ty: &str) -> Step<Value> {
        let node = node_of(parent)?;
        self.require(node)?;
        let child = self.tree.node(Some(node), step, ty);
        self.outside(child, row_of(parent))
    }

    fn outside(&mut self, node: NodeId, row: Option<Operand>) -> Step<Value> {
        if self.tree.nodes.len() > MOST_NODES {
            return Err(super::Stop::TooLarge);
        }
        if let Some(element) = descriptor::element(&self.tree.nodes[node].descriptor) {
            let number = self.read(node, row, Part::Number, element.loaded());
            return Ok(Value::Number(number));
        }

        let mut parts = vec![self.read(node, row, Part::Handle, Type::Int)];
        parts.extend(row);
        self.opened_early(Value::new(Kind::Outside(node), &parts))
    }

    /// An array in a row is opened where it is loaded, and not in each loop that uses it.
    pub(super) fn opened_early(&mut self, value: Value) -> Step<Value> {
        match value.kind() {
            Some(Kind::Outside(node))
                if row_of(&value).is_some() && self.tree.nodes[*node].element().is_some() =>
            {
                self.open(&value)
            }
            _ => Ok(value),
        }
    }

    fn read(&mut self, node: NodeId, row: Option<Operand>, part: Part, ty: Type) -> Operand {
        let cell = self.tree.cell(node, part);
        let Some(row) = row else {
            let side = self.tree.nodes[node].side;
            return Operand::Input(Input { side, cell, ty });
        };

        let load = Expression::Load(row, Operand::int(cell as i32));
        let loaded = self.emit(load, Type::Long);
        if let Operand::Variable(variable) = loaded {
            let row = self.tree.nodes[node].row;
            self.cell_loads.insert(variable, (row, cell));
        }
        self.bits(loaded, ty)
    }

    /// Guards a value, and gives its status. Only a value in the shared row can be anything but present.
    fn status(&mut self, node: NodeId) -> Operand {
        self.tree.nodes[node].is_guarded = true;
        if self.tree.nodes[node].row == SHARED_ROW {
            self.read(node, None, Part::Status, Type::Int)
        } else {
            Operand::int(PRESENT)
        }
    }

    /// From here on, the value is of its node's type, and not null.
    pub(super) fn require(&mut self, node: NodeId) -> Step<()> {
        let status = self.status(node);
        self.check_that(status, Comparison::Equal, Operand::int(PRESENT))
    }

    /// From here on, the value is of its node's type or null. This tells which.
    pub(super) fn is_outside_null(&mut self, node: NodeId) -> Step<Operand> {
        if self.is_scala_module(node) {
            return Ok(Operand::FALSE);
        }
        let status = self.status(node);
        self.check_that(status, Comparison::NotEqual, Operand::int(ABSENT))?;
        self.compare(Comparison::Equal, status, Operand::int(NULL))
    }

    /// Whether it is an `object` of Scala's library, which is always there.
    pub(super) fn is_scala_module(&self, node: NodeId) -> bool {
        matches!(&self.tree.nodes[node].step, shape::Step::Field { field, .. } if is_module(field))
    }

    /// Assumes that a value has a type. Returns false if no value can have both that and the type that it has so far.
    pub(super) fn assume(&mut self, node: NodeId, ty: &str) -> Step<bool> {
        let known = self.tree.nodes[node].descriptor.clone();
        if self.hierarchy.is_subtype(&known, ty)? {
            return Ok(true);
        }
        if self.has_exact_type(node)? {
            return Ok(false);
        }

        let has_elements = self.tree.elements_of(node).is_some();
        if has_elements || !self.hierarchy.is_subtype(ty, &known)? {
            let [known, ty] = [&known, ty].map(descriptor::source_name);
            return refuse(format!(
                "it takes one input both for a `{known}` and for a `{ty}`"
            ));
        }
        if let Some(class) = descriptor::class(ty.trim_start_matches('[')) {
            self.hierarchy.supertypes(class)?;
        }
        self.tree.nodes[node].descriptor = ty.into();
        Ok(true)
    }

    /// Whether the value can be of no subtype of its node's type.
    pub(super) fn has_exact_type(&self, node: NodeId) -> Step<bool> {
        let node = &self.tree.nodes[node];
        if node.is_exact {
            return Ok(true);
        }
        let Some(class) = descriptor::class(node.descriptor.trim_start_matches('[')) else {
            return Ok(true);
        };
        if is_jdk(class) {
            return Ok(class == "java/lang/String" || descriptor::boxed_in(class).is_some());
        }
        Ok(self.hierarchy.class(class)?.flags.is_final())
    }

    /// An array of numbers, or a string, as its address and length.
    pub(super) fn open(&mut self, value: &Value) -> Step<Value> {
        let node = node_of(value)?;
        self.require(node)?;
        self.opened(node, value).ok_or_else(invalid)
    }

    fn opened(&mut self, node: NodeId, value: &Value) -> Option<Value> {
        let element = self.tree.nodes[node].element()?;
        let origin = match &*self.tree.nodes[node].descriptor {
            descriptor::STRING => Origin::Text,
            _ => Origin::Foreign,
        };
        let [address, length] = self.extent(node, row_of(value), element);
        let parts = [address, length, value.part(0)];
        Some(Value::new(Kind::Array(origin), &parts))
    }

    fn extent(&mut self, node: NodeId, row: Option<Operand>, element: Element) -> [Operand; 2] {
        let memory = match self.tree.nodes[node].side {
            Side::Shared => Memory::Shared,
            Side::Record => Memory::Own,
        };
        [
            self.read(node, row, Part::Address, Type::Address(memory, element)),
            self.read(node, row, Part::Length, Type::Int),
        ]
    }

    /// Opens an array where no statement can be written, so the whole kernel requires it.
    pub(super) fn open_everywhere(&mut self, node: NodeId, value: &Value) -> Option<Value> {
        self.tree.nodes[node].element()?;
        if row_of(value).is_some() {
            return None;
        }
        self.always_required.insert(node);
        self.opened(node, value)
    }

    /// The same for a box.
    pub(super) fn unbox_everywhere(
        &mut self,
        node: NodeId,
        value: &Value,
        element: Element,
    ) -> Option<Value> {
        let ty = descriptor::of_class(descriptor::names_of(element).class);
        if row_of(value).is_some() || !self.assume(node, &ty).ok()? {
            return None;
        }
        self.always_required.insert(node);
        let number = self.read(node, None, Part::Number, element.loaded());
        Some(Value::new(Kind::Boxed(element), &[number]))
    }

    /// The number in a value whose type is a box.
    pub(super) fn read_box(&mut self, value: &Value, element: Element) -> Step<Operand> {
        let node = node_of(value)?;
        self.require(node)?;
        Ok(self.read(node, row_of(value), Part::Number, element.loaded()))
    }

    /// The length of an array of references.
    pub(super) fn outside_length(&mut self, array: &Value) -> Step<Operand> {
        let node = node_of(array)?;
        self.require(node)?;
        Ok(self.read(node, row_of(array), Part::Length, Type::Int))
    }

    /// An element of such an array, by an index that is in bounds.
    pub(super) fn outside_element(&mut self, array: &Value, index: Operand) -> Step<Value> {
        let node = node_of(array)?;
        let ty = self.tree.nodes[node].descriptor.clone();
        let component = ty.strip_prefix('[').ok_or_else(invalid)?;

        if self.purpose == Purpose::Transform {
            let Some(index) = index.integer() else {
                return refuse("it walks through an array of objects or of arrays");
            };
            return self.child(array, shape::Step::At(index as i32), component);
        }

        let child = self.tree.node(Some(node), shape::Step::Element, component);
        let child_row = self.tree.nodes[child].row;
        let stand_in = self.new_variable(Type::Int);
        let width = *self.row_widths.entry(child_row).or_insert(stand_in);

        let [address, _] = self.extent(node, row_of(array), Element::Long);
        let start = self.binary(Binary::Multiply, index, width.into())?;
        let row = self.emit(Expression::Offset(address, start), address.ty());
        self.outside(child, Some(row))
    }

    /// The JVM initialises a class when it is first used. A kernel gives up unless that has happened.
    pub(super) fn initialise(&mut self, class: &str) -> Step<()> {
        if is_scala(class) {
            return Ok(());
        }

        let mut has_initialiser = false;
        for name in self.hierarchy.supertypes(class)?.iter() {
            if !is_jdk(name) && !is_scala(name) {
                let ancestor = self.hierarchy.class(name)?;
                has_initialiser |= ancestor.method_index("<clinit>", "()V").is_some();
            }
        }
        if has_initialiser {
            let node = self.class_node(class);
            self.require(node)?;
        }
        Ok(())
    }

    fn class_node(&mut self, class: &str) -> NodeId {
        let step = shape::Step::Class(class.into());
        self.tree.node(None, step, descriptor::OBJECT)
    }

    pub(super) fn get_static(&mut self, wanted: &Member) -> Step<Value> {
        if let (Some(element), "TYPE") = (descriptor::boxed_in(&wanted.owner), &*wanted.name) {
            let ty = descriptor::names_of(element).descriptor;
            return Ok(Value::new(Kind::Class(ty.into()), &[]));
        }
        if (&*wanted.owner, &*wanted.name) == ("java/lang/Void", "TYPE") {
            return Ok(Value::new(Kind::Class("V".into()), &[]));
        }
        if is_jdk(&wanted.owner) {
            return refuse(format!("it uses `{wanted}`, which FACC does not translate"));
        }

        let (class, index) = self.hierarchy.field(wanted)?;
        let field = &class.fields[index];
        let ty = &field.member.descriptor;
        if !field.flags.is_static() {
            return Err(invalid());
        }
        if field.flags.is_volatile() {
            return refuse(format!("it reads `{wanted}`, which is volatile or lazy"));
        }
        if let Some(constant) = field.constant {
            self.initialise(&class.name)?;
            return self.as_declared(Value::Number(constant), ty);
        }

        let parent = self.class_node(&class.name);
        if !is_module(&field.member) {
            self.require(parent)?;
        }
        let step = shape::Step::Field {
            field: field.member.clone(),
            is_final: field.flags.is_final(),
        };
        let node = self.tree.node(Some(parent), step, ty);
        self.outside(node, None)
    }

    /// Notes which cells the finished kernel reads.
    pub(super) fn find_used_cells(&mut self) {
        for input in self.kernel.inputs() {
            let row = match input.side {
                Side::Shared => SHARED_ROW,
                Side::Record => RECORD_ROW,
            };
            self.tree.used.insert((row, input.cell));
        }
        for statement in self.kernel.statements() {
            for target in statement.targets() {
                self.tree.used.extend(self.cell_loads.get(&target));
            }
        }

        // The guards of an array's elements are run as its rows are packed.
        for node in 0..self.tree.nodes.len() {
            if let Some(child) = self.tree.elements_of(node)
                && self.tree.is_needed(child)
            {
                let cell = self.tree.cell(node, Part::Address);
                self.tree.used.insert((self.tree.nodes[node].row, cell));
            }
        }
    }
}

fn is_module(field: &Member) -> bool {
    is_scala(&field.owner) && &*field.name == "MODULE$"
}

pub fn node_of(value: &Value) -> Step<NodeId> {
    match value.kind() {
        Some(Kind::Outside(node)) => Ok(*node),
        _ => Err(invalid()),
    }
}

pub fn row_of(value: &Value) -> Option<Operand> {
    (value.parts().len() == 2).then(|| value.part(1))
}
