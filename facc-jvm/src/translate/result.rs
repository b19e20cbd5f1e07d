//! Lays a function's result out as a row of cells, and says how to make the JVM's objects from them.

use super::merge::handle_of;
use super::value::{Kind, Origin, Value, unusable};
use super::{Step, Translator, refuse};
use crate::class::{Name, descriptor};
use crate::kernel::{ArraySlot, Content, Element, Layout, Operand};
use crate::shape::Built;

/// Arrays of objects may be nested so deep.
const MOST_DEPTH: usize = 4;

/// One row as it is laid out. Its cells are the leaves of its value.
#[derive(Default)]
struct Row {
    layout: Layout,
    /// The cells that the host does not look at.
    unread: Vec<u32>,
    /// How many arrays it lies in.
    depth: usize,
    /// The classes of its objects that can change.
    changeable: Vec<Name>,
}

impl Translator<'_> {
    pub(super) fn finish_result(&mut self, value: &Value) -> Step<Built> {
        let heap = self.heap.clone();
        let value = self.freeze(value, &heap, &|_| false);
        let value = self.without_grids(&value)?;

        let mut row = Row::default();
        let built = self.lay_out(&value, descriptor::OBJECT, &mut row)?;
        let mut results = value.leaves();
        for cell in row.unread {
            results[cell as usize] = Operand::int(0);
        }
        self.kernel.main.results = results;
        self.kernel.result = row.layout;
        Ok(built)
    }

    /// Turns each rectangular array into an array of its rows.
    fn without_grids(&mut self, value: &Value) -> Step<Value> {
        match value {
            Value::Reference(Kind::Grid, _) => {
                let rows = self.length(value)?;
                self.copy_of(value, Operand::int(0), rows)
            }
            Value::Reference(kind @ (Kind::Frozen(_) | Kind::Maybe), parts) => {
                let parts = parts.iter().map(|part| self.without_grids(part));
                Ok(Value::Reference(kind.clone(), parts.collect::<Step<_>>()?))
            }
            other => Ok(other.clone()),
        }
    }

    fn lay_out(&mut self, value: &Value, ty: &str, row: &mut Row) -> Step<Built> {
        let first = row.layout.width;
        let built = match value {
            Value::Null => Built::Null,
            Value::Unusable => return Err(unusable()),
            Value::Number(_) => {
                let element = descriptor::element(ty).ok_or_else(super::invalid)?;
                Built::Number(element, row.number(element))
            }
            Value::Reference(Kind::Boxed(element), _) => {
                Built::Boxed(*element, row.number(*element))
            }
            Value::Reference(Kind::Maybe, parts) => {
                row.layout.width += 1;
                Built::Maybe(first, Box::new(self.lay_out(&parts[1], ty, row)?))
            }
            Value::Reference(Kind::Frozen(class), parts) => {
                self.lay_out_object(class, parts, row)?
            }
            _ if handle_of(value).is_some() => {
                let cells = first..first + value.leaves().len() as u32;
                let is_array = matches!(value.kind(), Some(Kind::Array(_)));
                let handle = if is_array { cells.end - 1 } else { first };
                row.unread.extend(cells.filter(|cell| *cell != handle));
                Built::Handle(handle)
            }
            Value::Reference(Kind::Array(origin), _) => {
                let element = value.part(0).ty().element().unwrap_or(Element::Long);
                let handle = (*origin == Origin::Mixed).then_some(first + 2);
                Built::Numbers(row.array(handle, Content::Numbers(element)))
            }
            Value::Reference(Kind::Table(table), _) => self.lay_out_table(*table, row)?,
            _ => {
                let name = descriptor::source_name(&self.type_of(value)?);
                return refuse(format!(
                    "its result holds a `{name}`, which FACC cannot make"
                ));
            }
        };
        row.layout.width = first + value.leaves().len() as u32;
        Ok(built)
    }

    fn lay_out_object(&mut self, class: &Name, parts: &[Value], row: &mut Row) -> Step<Built> {
        let name = class.replace('/', ".");
        if class.starts_with("scala/collection/") {
            return refuse("its result holds one of Scala's collections, and not an array");
        }

        // The copies of one object would no longer change together.
        let declared = self.hierarchy.instance_fields(class)?;
        if declared.iter().any(|(_, flags)| !flags.is_final()) {
            if row.depth > 0 || row.changeable.contains(class) {
                return refuse(format!(
                    "its result holds several objects of `{name}`, which can change, and may be one"
                ));
            }
            row.changeable.push(class.clone());
        }

        let mut fields = Vec::new();
        for ((field, _), part) in declared.into_iter().zip(parts) {
            self.hierarchy.field(&field)?;
            let built = self.lay_out(part, &field.descriptor, row)?;
            fields.push((field, built));
        }
        Ok(Built::Object(class.clone(), fields))
    }

    fn lay_out_table(&mut self, table: usize, row: &mut Row) -> Step<Built> {
        if row.depth >= MOST_DEPTH {
            return refuse("its result has arrays that are nested too deeply");
        }

        let mut inner = Row {
            depth: row.depth + 1,
            ..Row::default()
        };
        let template = self.tables[table].template.clone().unwrap_or(Value::Null);
        let element = self.lay_out(&template, descriptor::OBJECT, &mut inner)?;
        inner.layout.width = inner.layout.width.max(1);

        let slot = row.array(None, Content::Rows(inner.layout));
        let ty = self.tables[table].descriptor.clone();
        Ok(Built::Objects(ty, slot, Box::new(element)))
    }
}

impl Row {
    fn number(&mut self, element: Element) -> u32 {
        if element.loaded().is_floating() {
            self.layout.floating.push((self.layout.width, element));
        }
        self.layout.width
    }

    /// An array whose address and length are the next two cells.
    fn array(&mut self, handle: Option<u32>, content: Content) -> ArraySlot {
        let slot = ArraySlot {
            address: Some(self.layout.width),
            length: self.layout.width + 1,
            handle,
            content,
        };
        self.layout.arrays.push(slot.clone());
        slot
    }
}
