//! Where a kernel's inputs lie among the JVM's objects, and which objects its result becomes.
//!
//! The translator writes these descriptions, and the agent's packing code is generated from them.

use crate::class::{Member, Name, descriptor};
use crate::kernel::{ArraySlot, Content, Element, Layout, Side};
use std::collections::{BTreeMap, BTreeSet};

pub type NodeId = usize;
pub type RowId = usize;

pub const SHARED_ROW: RowId = 0;
pub const RECORD_ROW: RowId = 1;

/// The values of [`Part::Status`]. An absent value is of another class than expected, or could not be reached.
pub const ABSENT: i32 = 0;
pub const PRESENT: i32 = 1;
pub const NULL: i32 = 2;

/// The objects that a function reads but does not make, as paths from its arguments and from static fields.
#[derive(Clone, Debug)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// The number of cells in each kind of row.
    widths: Vec<u32>,
    /// The cells that the finished kernel reads.
    pub used: BTreeSet<(RowId, u32)>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub parent: Option<NodeId>,
    pub step: Step,
    pub side: Side,
    /// The row that has its cells. The elements of an array have a kind of row to themselves.
    pub row: RowId,
    /// The type that its value must have.
    pub descriptor: Name,
    /// Whether a subclass will not do.
    pub is_exact: bool,
    /// Whether the kernel relies on that type, and on the value not being null.
    pub is_guarded: bool,
    pub children: Vec<NodeId>,
    cells: BTreeMap<Part, u32>,
}

/// How a value is reached from its parent. The first four have none.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Record,
    /// A value that the function has captured, or an argument of a transform.
    Argument(usize),
    Text(Name),
    /// Present once the class has been initialised. Its children are static fields.
    Class(Name),
    Field {
        field: Member,
        is_final: bool,
    },
    /// Each element of an array of references.
    Element,
    /// One of them.
    At(i32),
    /// `_1` or `_2` of a pair, which may be of a specialised class.
    PairItem(u8),
    BroadcastValue,
}

/// What a cell tells of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Handle,
    /// Only in the shared row. Elsewhere a value that fails its guard fails the whole record or array.
    Status,
    /// A primitive, or what a box holds.
    Number,
    Length,
    Address,
}

/// How to make one part of a result from the cells of a row.
#[derive(Clone, Debug, PartialEq)]
pub enum Built {
    Null,
    Number(Element, u32),
    Boxed(Element, u32),
    Handle(u32),
    /// Null unless the cell is set.
    Maybe(u32, Box<Built>),
    Object(Name, Vec<(Member, Built)>),
    Numbers(ArraySlot),
    /// An array of this descriptor, and each of its elements.
    Objects(Name, ArraySlot, Box<Built>),
}

impl Default for Tree {
    fn default() -> Tree {
        Tree {
            nodes: Vec::new(),
            widths: vec![0, 0],
            used: BTreeSet::new(),
        }
    }
}

impl Node {
    /// What the array or string holds, unless that is references.
    pub fn element(&self) -> Option<Element> {
        match &*self.descriptor {
            descriptor::STRING => Some(Element::Char),
            other => descriptor::array_element(other),
        }
    }
}

impl Tree {
    /// The node for a step, which is made with the given type if it is new.
    pub fn node(&mut self, parent: Option<NodeId>, step: Step, descriptor: &str) -> NodeId {
        let is_same = |node: &Node| node.parent == parent && node.step == step;
        if let Some(known) = self.nodes.iter().position(is_same) {
            return known;
        }

        let (side, mut row) = match (parent, &step) {
            (Some(parent), _) => (self.nodes[parent].side, self.nodes[parent].row),
            (None, Step::Record) => (Side::Record, RECORD_ROW),
            (None, _) => (Side::Shared, SHARED_ROW),
        };
        if step == Step::Element {
            row = self.widths.len();
            self.widths.push(0);
        }

        let id = self.nodes.len();
        self.nodes.push(Node {
            parent,
            step,
            side,
            row,
            descriptor: descriptor.into(),
            is_exact: false,
            is_guarded: false,
            children: Vec::new(),
            cells: BTreeMap::new(),
        });
        if let Some(parent) = parent {
            self.nodes[parent].children.push(id);
        }
        id
    }

    /// Gives a part a cell, if it has none yet.
    pub fn cell(&mut self, id: NodeId, part: Part) -> u32 {
        let node = &mut self.nodes[id];
        *node.cells.entry(part).or_insert_with(|| {
            self.widths[node.row] += 1;
            self.widths[node.row] - 1
        })
    }

    /// The cell of a part, if the host must fill it.
    pub fn used_cell(&self, id: NodeId, part: Part) -> Option<u32> {
        let node = &self.nodes[id];
        let cell = *node.cells.get(&part)?;
        let is_used = self.used.contains(&(node.row, cell))
            || part == Part::Length && self.used_cell(id, Part::Address).is_some();
        is_used.then_some(cell)
    }

    /// The node and the part of a cell in the shared row.
    pub fn owner_of(&self, wanted: u32) -> Option<(NodeId, Part)> {
        for (id, node) in self.nodes.iter().enumerate() {
            for (part, cell) in &node.cells {
                if node.row == SHARED_ROW && *cell == wanted {
                    return Some((id, *part));
                }
            }
        }
        None
    }

    pub fn width(&self, row: RowId) -> u32 {
        self.widths[row].max(1)
    }

    /// Whether the host must look at a value, or at anything that it leads to.
    pub fn is_needed(&self, id: NodeId) -> bool {
        let node = &self.nodes[id];
        let mut parts = node.cells.keys();
        node.is_guarded
            || parts.any(|part| self.used_cell(id, *part).is_some())
            || node.children.iter().any(|child| self.is_needed(*child))
    }

    /// The node from which the path to a value starts.
    pub fn root(&self, id: NodeId) -> &Node {
        match self.nodes[id].parent {
            Some(parent) => self.root(parent),
            None => &self.nodes[id],
        }
    }

    /// The node of an array's elements.
    pub fn elements_of(&self, id: NodeId) -> Option<NodeId> {
        let mut children = self.nodes[id].children.iter().copied();
        children.find(|child| self.nodes[*child].step == Step::Element)
    }

    pub fn layout(&self, row: RowId) -> Layout {
        let mut layout = Layout {
            width: self.width(row),
            ..Layout::default()
        };
        for (id, node) in self.nodes.iter().enumerate() {
            let Some(length) = self.used_cell(id, Part::Length) else {
                continue;
            };
            if node.row != row {
                continue;
            }

            let content = match self.elements_of(id) {
                Some(child) => Content::Rows(self.layout(self.nodes[child].row)),
                None => Content::Numbers(node.element().unwrap_or(Element::Long)),
            };
            layout.arrays.push(ArraySlot {
                length,
                address: self.used_cell(id, Part::Address),
                handle: None,
                content,
            });
        }
        layout
    }

    /// Whether a result may hold one of the shared objects that can change.
    pub fn hands_out_shared_objects(&self) -> bool {
        (0..self.nodes.len()).any(|id| {
            let node = &self.nodes[id];
            node.side == Side::Shared
                && &*node.descriptor != descriptor::STRING
                && self.used_cell(id, Part::Handle).is_some()
        })
    }
}
