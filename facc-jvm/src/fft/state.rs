//! The fields and tables that a transform reads, as a real JVM has made them for one size.

use crate::kernel::{Element, Input, Operand};
use crate::shape::{NodeId, Part, Tree};

pub struct State {
    /// What its constructor was given.
    pub size: usize,
    /// The shared row, and the arrays that it refers to.
    pub bytes: Vec<u8>,
}

/// What an input holds.
#[derive(Clone, PartialEq)]
pub enum Held {
    Number(Operand),
    Table(Vec<Operand>),
}

impl State {
    /// Zero beyond the end.
    fn number(&self, element: Element, index: usize) -> Operand {
        let size = element.bytes();
        let mut bytes = [0; 8];
        if let Some(stored) = self.bytes.get(index * size..(index + 1) * size) {
            bytes[..size].copy_from_slice(stored);
        }

        let bits = i64::from_le_bytes(bytes);
        match element {
            Element::Byte => Operand::int((bits as i8).into()),
            Element::Short => Operand::int((bits as i16).into()),
            _ => Operand::from_cell(element.loaded(), bits),
        }
    }

    fn cell(&self, cell: u32) -> i64 {
        let number = self.number(Element::Long, cell as usize);
        number.integer().unwrap_or(0)
    }

    pub fn held(&self, tree: &Tree, node: NodeId, input: Input) -> Held {
        let Some(element) = input.ty.element() else {
            return Held::Number(Operand::from_cell(input.ty, self.cell(input.cell)));
        };

        let start = self.cell(input.cell) as usize;
        let length = tree.used_cell(node, Part::Length);
        let length = length.map_or(0, |cell| self.cell(cell) as usize);
        let indices = start..start + length;
        Held::Table(indices.map(|index| self.number(element, index)).collect())
    }
}
