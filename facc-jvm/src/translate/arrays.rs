//! Arrays of numbers, of arrays and of objects.

use super::objects::int;
use super::value::{Kind, Origin, Value, unusable};
use super::{Purpose, Step, Table, Translator, invalid, refuse};
use crate::class::descriptor;
use crate::kernel::{Binary, Comparison, Element, Expression, Memory, Operand, Statement, Type};

/// A record that makes a longer array is given up. So no size or address overflows.
const MOST_ELEMENTS: i32 = 1 << 22;
const MOST_CELLS_IN_ROW: usize = 64;

const FOREIGN_STORE: &str = "it writes to an array that it did not make";

impl Translator<'_> {
    /// An array, or a string, that is not null. If it holds numbers, it is opened.
    pub(super) fn array(&mut self, value: &Value) -> Step<Value> {
        let value = self.non_null(value)?;
        let ty = self.type_of(&value)?;
        match value.kind() {
            Some(Kind::Outside(node)) if self.tree.nodes[*node].element().is_some() => {
                self.open(&value)
            }
            Some(Kind::Outside(_)) if !ty.starts_with('[') => {
                refuse("it uses an array whose type its bytecode does not show")
            }
            Some(Kind::Outside(_) | Kind::Array(_) | Kind::Grid | Kind::Table(_)) => Ok(value),
            _ => Err(unusable()),
        }
    }

    pub(super) fn length(&mut self, value: &Value) -> Step<Operand> {
        let array = self.array(value)?;
        match array.kind() {
            Some(Kind::Outside(_)) => self.outside_length(&array),
            _ => Ok(array.part(1)),
        }
    }

    fn checked(&mut self, value: &Value, index: Operand) -> Step<Value> {
        let array = self.array(value)?;
        let length = self.length(&array)?;
        let element = match array.kind() {
            Some(Kind::Array(_)) => array.part(0).ty().element(),
            _ => None,
        };

        let is_inside = self.compare(Comparison::Below, index, length)?;
        self.check_index(is_inside, element)?;
        Ok(array)
    }

    pub(super) fn load_element(&mut self, array: &Value, index: Operand) -> Step<Value> {
        let array = self.checked(array, index)?;
        match array.kind() {
            Some(Kind::Array(_)) => Ok(Value::Number(self.load(array.part(0), index))),
            Some(Kind::Grid) => {
                let address = self.row_address(array.part(0), index, array.part(2))?;
                let parts = [address, array.part(3), Operand::int(0)];
                Ok(Value::new(Kind::Array(Origin::Own), &parts))
            }
            Some(Kind::Table(table)) => self.load_row(*table, array.part(0), index),
            _ => self.outside_element(&array, index),
        }
    }

    fn load(&mut self, address: Operand, index: Operand) -> Operand {
        let element = address.ty().element().unwrap_or(Element::Long);
        self.emit(Expression::Load(address, index), element.loaded())
    }

    fn row_address(&mut self, address: Operand, index: Operand, width: Operand) -> Step<Operand> {
        let start = self.binary(Binary::Multiply, index, width)?;
        Ok(self.emit(Expression::Offset(address, start), address.ty()))
    }

    fn load_row(&mut self, table: usize, address: Operand, index: Operand) -> Step<Value> {
        let Some(template) = self.tables[table].template.clone() else {
            self.tables[table].was_read_while_empty = true;
            return Ok(Value::Null);
        };

        let row = self.row_address(address, index, self.tables[table].width.into())?;
        let mut cells = 0..;
        Ok(template.map_leaves(&mut |leaf| {
            let cell = self.load(row, Operand::int(cells.next().unwrap_or(0)));
            self.bits(cell, leaf.ty())
        }))
    }

    pub(super) fn store_element(
        &mut self,
        array: &Value,
        index: Operand,
        value: Value,
    ) -> Step<()> {
        let array = self.checked(array, index)?;
        let origin = match array.kind() {
            Some(Kind::Array(origin)) => *origin,
            Some(Kind::Table(table)) => return self.store_row(*table, array.part(0), index, value),
            Some(Kind::Grid) => return refuse("it replaces a row of a rectangular array"),
            _ => return refuse(FOREIGN_STORE),
        };

        let element = array.part(0).ty().element().ok_or_else(invalid)?;
        let is_sample = self.purpose == Purpose::Transform && element.loaded().is_floating();
        if origin != Origin::Own && !is_sample {
            return refuse(FOREIGN_STORE);
        }

        let value = self.narrow(value.number()?, element)?;
        self.body.push(Statement::Store {
            array: array.part(0),
            index,
            value,
        });
        Ok(())
    }

    fn store_row(
        &mut self,
        table: usize,
        address: Operand,
        index: Operand,
        value: Value,
    ) -> Step<()> {
        let ty = self.tables[table].descriptor.clone();
        let value = self.cast(value, &ty[1..])?;
        let heap = self.heap.clone();
        let value = self.freeze(&value, &heap, &|_| false);

        // Its first cell tells whether it is set, so a new array holds nulls.
        let value = match (&value, &self.tables[table].template) {
            (Value::Null, None) => return Ok(()),
            (Value::Null, Some(template)) => template.zeroed(),
            (Value::Reference(Kind::Maybe, _), _) => value,
            _ => Value::maybe(Operand::TRUE, value),
        };
        if self.tables[table].was_read_while_empty || value.leaves().len() > MOST_CELLS_IN_ROW {
            return refuse("it fills an array of objects in a way that FACC does not follow");
        }
        let template = self.tables[table]
            .template
            .get_or_insert(value.clone())
            .clone();
        let unified = self.unify_all(&[(value, &heap), (template.clone(), &heap)]);
        if !unified[0].has_form_of(&template) {
            return refuse("it puts different kinds of objects in one array");
        }

        let array = self.row_address(address, index, self.tables[table].width.into())?;
        for (cell, leaf) in unified[0].leaves().into_iter().enumerate() {
            let value = self.bits(leaf, Type::Long);
            self.body.push(Statement::Store {
                array,
                index: Operand::int(cell as i32),
                value,
            });
        }
        for _ in 0..objects_in(&unified[0]) {
            self.body.push(Statement::SavedAllocation);
        }
        Ok(())
    }

    fn check_length(&mut self, length: Operand) -> Step<()> {
        if self.purpose == Purpose::Transform {
            return self.check_that(length, Comparison::GreaterOrEqual, Operand::int(0));
        }
        self.check_that(length, Comparison::Below, Operand::int(MOST_ELEMENTS))
    }

    fn allocate(&mut self, element: Element, length: Operand) -> Operand {
        let ty = Type::Address(Memory::Own, element);
        self.emit(Expression::Allocate(length), ty)
    }

    /// A new array, by the descriptor of its elements.
    pub(super) fn new_array(&mut self, component: &str, length: Operand) -> Step<Value> {
        if component == "V" {
            return self.give_up();
        }
        self.check_length(length)?;
        if let Some(element) = descriptor::element(component) {
            let parts = [self.allocate(element, length), length, Operand::int(0)];
            return Ok(Value::new(Kind::Array(Origin::Own), &parts));
        }
        if self.purpose == Purpose::Transform {
            return refuse("it makes an array of objects or of arrays");
        }

        let width = self.new_variable(Type::Int);
        self.tables.push(Table {
            descriptor: format!("[{component}").into(),
            template: None,
            was_read_while_empty: false,
            width,
        });
        let cells = self.binary(Binary::Multiply, length, width.into())?;
        let parts = [self.allocate(Element::Long, cells), length];
        Ok(Value::new(Kind::Table(self.tables.len() - 1), &parts))
    }

    /// A new array of the type `ty`, whose rows are new arrays of numbers.
    pub(super) fn new_grid(&mut self, ty: &str, rows: Operand, columns: Operand) -> Step<Value> {
        let Some(element) = ty.strip_prefix('[').and_then(descriptor::array_element) else {
            return refuse("it makes a rectangular array of objects or of arrays");
        };
        self.check_length(rows)?;
        self.check_length(columns)?;

        // Even empty rows have addresses of their own.
        let stride = self.binary(Binary::Max, columns, Operand::int(1))?;
        let stride = self.emit(Expression::AtLeast(stride), Type::Int);
        let [a, b] = [rows, stride].map(|side| self.convert(side, Type::Long));
        let size = self.binary(Binary::Multiply, a, b)?;
        self.check_that(
            size,
            Comparison::Less,
            Operand::long(i64::from(MOST_ELEMENTS) * 4),
        )?;

        let size = self.convert(size, Type::Int);
        let parts = [self.allocate(element, size), rows, stride, columns];
        Ok(Value::new(Kind::Grid, &parts))
    }

    /// Gives up unless `start..end` lies in an array.
    pub(super) fn check_range(&mut self, array: &Value, start: Operand, end: Operand) -> Step<()> {
        let length = self.length(array)?;
        self.check_that(Operand::int(0), Comparison::LessOrEqual, start)?;
        self.check_that(start, Comparison::LessOrEqual, end)?;
        self.check_that(end, Comparison::LessOrEqual, length)
    }

    /// `System.arraycopy`.
    pub(super) fn copy_elements(
        &mut self,
        (source, source_start): (&Value, Operand),
        (target, target_start): (&Value, Operand),
        count: Operand,
    ) -> Step<()> {
        let (source, target) = (self.array(source)?, self.array(target)?);
        let [from, to] = [self.type_of(&source)?, self.type_of(&target)?];
        let has_numbers = [&from, &to].map(|ty| descriptor::array_element(ty).is_some());
        if from != to && has_numbers != [false, false] {
            return refuse("it copies between arrays of different types");
        }

        // A negative count, and an end that overflows, both lie before the start.
        for (array, start) in [(&source, source_start), (&target, target_start)] {
            let end = self.binary(Binary::Add, int(start)?, count)?;
            self.check_that(count, Comparison::GreaterOrEqual, Operand::int(0))?;
            self.check_range(array, start, end)?;
        }

        // Within one array, elements must be read before they are overwritten.
        let mut is_backward = Operand::FALSE;
        if source.part(0).ty() == target.part(0).ty() {
            is_backward = self.compare(Comparison::Greater, target_start, source_start)?;
        }
        let last = self.binary(Binary::Subtract, count, Operand::int(1))?;
        self.for_each_index(count, &mut |this, step| {
            let mirrored = this.binary(Binary::Subtract, last, step)?;
            let offset = this.select(is_backward, mirrored, step);
            let from = this.binary(Binary::Add, source_start, offset)?;
            let to = this.binary(Binary::Add, target_start, offset)?;
            let element = this.load_element(&source, from)?;
            this.store_element(&target, to, element)
        })
    }

    /// A new array of `length` elements that starts with those of `source` from `start` on.
    pub(super) fn copy_of(
        &mut self,
        source: &Value,
        start: Operand,
        length: Operand,
    ) -> Step<Value> {
        let source = self.array(source)?;
        let available = self.length(&source)?;
        self.check_range(&source, start, available)?;

        let ty = self.exact_type(&source)?;
        let copy = self.new_array(ty.strip_prefix('[').ok_or_else(invalid)?, length)?;
        let rest = self.binary(Binary::Subtract, available, start)?;
        let count = self.binary(Binary::Min, rest, length)?;
        self.copy_elements((&source, start), (&copy, Operand::int(0)), count)?;
        Ok(copy)
    }

    /// The descriptor of the class that `getClass` gives for an array.
    pub(super) fn exact_type(&mut self, array: &Value) -> Step<crate::class::Name> {
        if let Some(Kind::Outside(node)) = array.kind() {
            self.require(*node)?;
            self.tree.nodes[*node].is_exact = true;
        }
        self.type_of(array)
    }
}

/// How many objects the JVM surely makes for a value. A box of an integer may come from a cache.
fn objects_in(value: &Value) -> usize {
    let is_made = match value.kind() {
        Some(Kind::Boxed(element)) => element.loaded().is_floating(),
        kind => matches!(kind, Some(Kind::Frozen(_))),
    };
    usize::from(is_made) + value.parts().iter().map(objects_in).sum::<usize>()
}
