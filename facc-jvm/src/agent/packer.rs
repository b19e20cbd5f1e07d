//! Generates the Java that packs one route's inputs and makes its results. It names no class of the user's but in strings.

use super::quoted;
use crate::c::Text;
use crate::class::{Member, descriptor};
use crate::kernel::{ArraySlot, Content, Element, Side};
use crate::shape::{Built, NULL, NodeId, PRESENT, Part, Step, Tree};

/// Prints a subclass of `Packer`.
pub fn print(out: &mut Text, class: &str, tree: &Tree, result: &Built) {
    let mut printer = Printer {
        out,
        tree,
        members: Vec::new(),
        results: 0,
    };
    printer.out.line(format!(
        "private static final class {class} extends Packer {{"
    ));
    printer.methods(result);

    let Printer { out, members, .. } = printer;
    for (index, (ty, _)) in members.iter().enumerate() {
        out.line(format!("private final {ty} m{index};"));
    }
    out.line(format!(
        "{class}(ClassLoader loader) throws ReflectiveOperationException {{"
    ));
    out.line("super(loader);");
    for (index, (_, value)) in members.iter().enumerate() {
        out.line(format!("m{index} = {value};"));
    }
    out.line("}");
    out.line("}");
}

struct Printer<'p> {
    out: &'p mut Text,
    tree: &'p Tree,
    /// The type and the value of each field of the class.
    members: Vec<(&'static str, String)>,
    /// Counts the variables for parts of the result.
    results: usize,
}

/// Where a node's cells go.
#[derive(Clone)]
struct Row {
    /// The variable with the row's start.
    start: String,
    /// The statement for a value that fails its guard. There is none in the shared row, where each has a status.
    failure: Option<String>,
}

impl Row {
    fn cell(&self, cell: u32) -> String {
        format!("{} + {}", self.start, 8 * cell)
    }
}

impl Printer<'_> {
    fn member(&mut self, ty: &'static str, value: String) -> String {
        let member = (ty, value);
        let known = self.members.iter().position(|one| *one == member);
        if known.is_none() {
            self.members.push(member);
        }
        format!("m{}", known.unwrap_or(self.members.len() - 1))
    }

    fn class(&mut self, ty: &str) -> String {
        let name = descriptor::class(ty).unwrap_or(ty).replace('/', ".");
        self.member("Class<?>", format!("type({})", quoted(&name)))
    }

    fn slot(&mut self, field: &Member) -> String {
        let (owner, name) = (quoted(&field.owner.replace('/', ".")), quoted(&field.name));
        self.member("Slot", format!("slot({owner}, {name})"))
    }

    fn methods(&mut self, result: &Built) {
        self.out.line("@Override");
        self.out
            .line("void shared(Object[] arguments, Buffer out, Reads reads) {");
        let width = self.tree.width(crate::shape::SHARED_ROW);
        self.out.line(format!("long row = out.cells({width});"));
        self.roots(Side::Shared, None);
        self.out.line("}");

        self.out.line("@Override");
        self.out
            .line("boolean record(Object record, Buffer out, long row) {");
        self.roots(Side::Record, Some("return false;".into()));
        self.out.line("return true;");
        self.out.line("}");

        self.out.line("@Override");
        self.out
            .line("Object result(Buffer in, long row, Buffer records, Buffer shared) {");
        let value = self.build(result, "row");
        self.out.line(format!("return {value};"));
        self.out.line("}");
    }

    fn roots(&mut self, side: Side, failure: Option<String>) {
        let start = "row".into();
        let row = Row { start, failure };
        for (id, node) in self.tree.nodes.iter().enumerate() {
            if node.parent.is_none() && node.side == side {
                self.visit(id, &row);
            }
        }
    }

    fn set(&mut self, id: NodeId, part: Part, row: &Row, value: impl std::fmt::Display) {
        if let Some(cell) = self.tree.used_cell(id, part) {
            self.out
                .line(format!("out.set({}, {value});", row.cell(cell)));
        }
    }

    /// Has `reads` note a shared array or field that can change.
    fn note(&mut self, id: NodeId, method: &str, arguments: &str) {
        if self.tree.nodes[id].side == Side::Shared {
            let is_static = matches!(self.tree.root(id).step, Step::Class(_));
            self.out.line(format!(
                "if (reads != null) reads.{method}({arguments}, {is_static});"
            ));
        }
    }

    fn visit(&mut self, id: NodeId, row: &Row) {
        if !self.tree.is_needed(id) {
            return;
        }
        let node = &self.tree.nodes[id];
        if let Step::Class(name) = &node.step {
            let class = self.class(&descriptor::of_class(name));
            self.out
                .line(format!("if (Memory.isInitialised({class})) {{"));
            self.contents(id, row);
            return self.out.line("}");
        }

        let value = self.reach(id);
        if descriptor::element(&node.descriptor).is_some() {
            return self.set(id, Part::Number, row, value);
        }
        self.out.line(format!("Object n{id} = {value};"));
        let sign = if node.side == Side::Shared { "-" } else { "" };
        self.set(id, Part::Handle, row, format!("{sign}out.handle(n{id})"));

        let parts = [Part::Status, Part::Number, Part::Length];
        let is_looked_at = node.is_guarded
            || parts
                .iter()
                .any(|part| self.tree.used_cell(id, *part).is_some())
            || node
                .children
                .iter()
                .any(|child| self.tree.is_needed(*child));
        if !is_looked_at {
            return;
        }

        let guard = self.guard(id);
        if let Some(failure) = &row.failure {
            self.out.line(format!("if (!({guard})) {failure}"));
            return self.contents(id, row);
        }
        self.out.line(format!("guard{id}: if ({guard}) {{"));
        self.contents(id, row);
        self.out.line(format!("}} else if (n{id} == null) {{"));
        self.set(id, Part::Status, row, NULL);
        self.out.line("}");
    }

    /// The expression for a value, or for the bits of a primitive.
    fn reach(&mut self, id: NodeId) -> String {
        let node = &self.tree.nodes[id];
        let parent = node.parent.unwrap_or(id);
        match &node.step {
            Step::Record => "record".into(),
            Step::Argument(index) => format!("arguments[{index}]"),
            Step::Text(text) => quoted(text),
            Step::Element => format!("((Object[]) n{parent})[at{id}]"),
            Step::At(index @ 0..) => {
                format!(
                    "{index} < ((Object[]) n{parent}).length ? ((Object[]) n{parent})[{index}] : null"
                )
            }
            Step::At(_) | Step::Class(_) => "null".into(),
            Step::PairItem(item) => format!("((scala.Tuple2<?, ?>) n{parent})._{item}()"),
            Step::BroadcastValue => {
                self.note(id, "addBroadcast", &format!("n{parent}"));
                let class = self.class(&self.tree.nodes[parent].descriptor);
                format!("broadcastValue(n{parent}, {class})")
            }
            Step::Field { field, is_final } => {
                let slot = self.slot(field);
                let holder = match self.tree.nodes[parent].step {
                    Step::Class(_) => format!("{slot}.base"),
                    _ => format!("n{parent}"),
                };
                if !is_final {
                    self.note(id, "add", &format!("{holder}, {slot}"));
                }

                let element = descriptor::element(&field.descriptor);
                let mask = if element == Some(Element::Char) {
                    " & 0xFFFF"
                } else {
                    ""
                };
                format!(
                    "Memory.get{}({holder}, {slot}.offset){mask}",
                    accessor(element).0
                )
            }
        }
    }

    fn guard(&mut self, id: NodeId) -> String {
        let node = &self.tree.nodes[id];
        let ty = &*node.descriptor;
        let is_box = descriptor::class(ty)
            .and_then(descriptor::boxed_in)
            .is_some();
        if node.element().is_some() || is_box {
            return format!("n{id} instanceof {}", descriptor::source_name(ty));
        }

        let class = self.class(ty);
        if node.is_exact {
            format!("n{id} != null && n{id}.getClass() == {class}")
        } else if ty == "Lscala/Tuple2;" {
            format!("n{id} != null && isPair(n{id}, {class})")
        } else {
            format!("{class}.isInstance(n{id})")
        }
    }

    /// Of a value that has passed its guard.
    fn contents(&mut self, id: NodeId, row: &Row) {
        let node = &self.tree.nodes[id];
        let ty = &*node.descriptor;
        if let Some(element) = descriptor::class(ty).and_then(descriptor::boxed_in) {
            let value = format!("({}) n{id}", descriptor::source_name(ty));
            self.set(id, Part::Number, row, bits_of(element, &value));
        } else if ty == descriptor::STRING {
            self.set(id, Part::Length, row, format!("((String) n{id}).length()"));
            self.set(id, Part::Address, row, format!("out.text((String) n{id})"));
        } else if ty.starts_with('[') {
            self.array(id, row);
        }

        for &child in &node.children {
            if self.tree.nodes[child].step != Step::Element {
                self.visit(child, row);
            }
        }
        self.set(id, Part::Status, row, PRESENT);
    }

    fn array(&mut self, id: NodeId, row: &Row) {
        let node = &self.tree.nodes[id];
        let keyword = node
            .element()
            .map_or("Object", |one| descriptor::names_of(one).keyword);
        let length = format!("(({keyword}[]) n{id}).length");
        self.set(id, Part::Length, row, &length);
        if self.tree.used_cell(id, Part::Address).is_none() {
            return;
        }
        self.note(id, "add", &format!("n{id}, null"));

        let Some(child) = self.tree.elements_of(id) else {
            let shift = node.element().map_or(0, shift_of);
            return self.set(
                id,
                Part::Address,
                row,
                format!("out.array(n{id}, {length}, {shift})"),
            );
        };
        let width = self.tree.width(self.tree.nodes[child].row);
        self.out.line(format!(
            "long rows{child} = out.reserve({}L * {length});",
            8 * width
        ));
        self.set(id, Part::Address, row, format!("rows{child} / 8"));

        let inner = Row {
            start: format!("row{child}"),
            failure: Some((row.failure.clone()).unwrap_or(format!("break guard{id};"))),
        };
        self.out.line(format!(
            "for (int at{child} = 0; at{child} < {length}; at{child}++) {{"
        ));
        self.out.line(format!(
            "long row{child} = rows{child} + {}L * at{child};",
            8 * width
        ));
        self.visit(child, &inner);
        self.out.line("}");
    }

    /// Prints the statements that make a part of the result, and returns its expression. A number gives its bits.
    fn build(&mut self, built: &Built, row: &str) -> String {
        let cell = |cell: u32| format!("in.get({row} + {})", 8 * cell);
        self.results += 1;
        let made = format!("r{}", self.results);

        match built {
            Built::Null => return "null".into(),
            Built::Number(_, at) => return cell(*at),
            Built::Handle(at) => {
                return format!("Buffer.object((int) {}, records, shared)", cell(*at));
            }
            Built::Boxed(element, at) => {
                let class = descriptor::names_of(*element).class.replace('/', ".");
                return format!("{class}.valueOf({})", number_of(*element, &cell(*at)));
            }
            Built::Maybe(at, inner) => {
                self.out.line(format!("Object {made} = null;"));
                self.out.line(format!("if ({} != 0) {{", cell(*at)));
                let value = self.build(inner, row);
                self.out.line(format!("{made} = {value};"));
                self.out.line("}");
            }
            Built::Object(class, fields) => {
                let class = self.class(&descriptor::of_class(class));
                self.out
                    .line(format!("Object {made} = Memory.newObject({class});"));
                for (field, inner) in fields.iter().filter(|(_, inner)| *inner != Built::Null) {
                    let (kind, cast) = accessor(descriptor::element(&field.descriptor));
                    let (slot, value) = (self.slot(field), self.build(inner, row));
                    self.out.line(format!(
                        "Memory.put{kind}({made}, {slot}.offset, {cast}{value});"
                    ));
                }
            }
            Built::Numbers(slot) => return build_numbers(slot, &cell),
            Built::Objects(ty, slot, inner) => {
                let (class, length) = (self.class(ty), cell(slot.length));
                let width = match &slot.content {
                    Content::Rows(layout) => layout.width,
                    Content::Numbers(_) => 1,
                };
                let address = cell(slot.address.unwrap_or(0));
                self.out.line(format!(
                    "Object[] {made} = (Object[]) java.lang.reflect.Array.newInstance({class}.getComponentType(), (int) {length});"
                ));
                self.out.line(format!(
                    "for (int at_{made} = 0; at_{made} < {made}.length; at_{made}++) {{"
                ));
                self.out.line(format!(
                    "long row_{made} = 8 * ({address} + {width}L * at_{made});"
                ));
                let value = self.build(inner, &format!("row_{made}"));
                self.out.line(format!("{made}[at_{made}] = {value};"));
                self.out.line("}");
            }
        }
        made
    }
}

fn build_numbers(slot: &ArraySlot, cell: &dyn Fn(u32) -> String) -> String {
    let Content::Numbers(element) = slot.content else {
        unreachable!("the translator lays out arrays of objects apart");
    };
    let (keyword, shift) = (descriptor::names_of(element).keyword, shift_of(element));
    let (address, length) = (cell(slot.address.unwrap_or(0)), cell(slot.length));
    let copy = format!("in.read(new {keyword}[(int) {length}], {address}, {length}, {shift})");

    match slot.handle.map(cell) {
        Some(handle) => {
            format!("({handle} != 0 ? Buffer.object((int) {handle}, records, shared) : {copy})")
        }
        None => copy,
    }
}

pub fn shift_of(element: Element) -> u32 {
    element.bytes().ilog2()
}

/// How the methods of `Memory` for a field of this type end, and the cast from a cell to their argument.
fn accessor(element: Option<Element>) -> (&'static str, &'static str) {
    match element.map(Element::bytes) {
        None => ("Reference", ""),
        Some(1) => ("Byte", "(byte) "),
        Some(2) => ("Short", "(short) "),
        Some(4) => ("Int", "(int) "),
        Some(_) => ("Long", ""),
    }
}

fn bits_of(element: Element, value: &str) -> String {
    match element {
        Element::Boolean => format!("{value} ? 1 : 0"),
        Element::Float => format!("Float.floatToRawIntBits({value})"),
        Element::Double => format!("Double.doubleToRawLongBits({value})"),
        _ => value.into(),
    }
}

fn number_of(element: Element, cell: &str) -> String {
    match element {
        Element::Boolean => format!("(int) {cell} != 0"),
        Element::Float => format!("Float.intBitsToFloat((int) {cell})"),
        Element::Double => format!("Double.longBitsToDouble({cell})"),
        Element::Long => cell.into(),
        _ => format!("({}) {cell}", descriptor::names_of(element).keyword),
    }
}
