//! Values as a graph in which equal expressions are one node.
//!
//! Arithmetic on samples keeps the program's own operations and types, and is never rearranged. Addresses and counts are
//! *indices*: polynomials over whole numbers that cannot overflow. An integer becomes an index only on conditions, such
//! as that it has not wrapped around. Those pile up in `Graph::needs`, and end in the guard.
//!
//! A `Select` or an `And` evaluates only the operands that it needs. So an expression reads no memory that the program
//! would not have read on its way to that value.

mod bounds;
mod index;
mod logic;
mod polynomial;
mod range;
mod rewrite;
mod ring;
mod typed;

pub use rewrite::Rewriter;

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasherDefault, Hasher};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);

/// The number of a loop, from 1. Zero stands for the code before all of them.
pub type Loop = u8;
pub const MOST_LOOPS: Loop = 48;

/// A set of loops, with a bit for each.
pub type Loops = u64;

pub fn bit(number: Loop) -> Loops {
    1 << number
}

/// A number's type has its width in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    Bool,
    Int(u8),
    Float(u8),
    /// An index that is an address.
    Pointer,
    Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide { signed: bool },
    Remainder { signed: bool },
    ShiftLeft,
    ShiftRight { signed: bool },
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Conversion {
    Extend {
        signed: bool,
    },
    Truncate,
    ToFloat {
        signed: bool,
    },
    FromFloat {
        signed: bool,
    },
    /// From one width of float to the other.
    Round,
    Reinterpret,
}

/// A comparison of floats is false if one is NaN. All other comparisons are built from these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Less {
        signed: bool,
    },
    /// Only for floats.
    AtMost,
    Equal,
}

/// What a node computes. A list in brackets gives its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// An integer, extended by its sign, or a float as the bits of a `double`.
    Constant(i64),
    /// What the code around the loops hands over.
    Input(usize),
    /// The address of a variable that lives only inside the loops.
    Local(usize),
    /// A value that is not understood.
    Unknown(usize),
    /// What a variable holds at the start of an iteration, while that is not yet known in terms of the counter.
    Carried(Loop, usize),
    /// The number of the iteration, while the loop's count is not yet known.
    Iteration(Loop),
    /// `[count]`: each number from zero up to the count, which may be negative.
    Counter(Loop),
    /// The running value of this loop's `Fold`.
    Partial(Loop),
    /// `[address]`: what memory held at the start of this loop's iteration.
    Load(Loop),
    /// `[counter, start, step]`: the running value after the step has been taken for each value of the counter.
    Fold,
    /// `[counter, condition]`
    All,
    /// `[counter, condition]`: whether it holds for some value of the counter, and for an eighth of them.
    Often,

    /// `[terms…]`: each term times its factor, plus the constant.
    Sum(Vec<i64>, i64),
    /// `[atoms…]`
    Product,
    /// `[integer]` as an index.
    Value {
        signed: bool,
    },
    /// `[index]` as it is, but not to be multiplied out.
    Whole,
    /// `[index]` as an integer, which has its low bits.
    Wrap,
    /// `[a, b]` as in C, where `b` is positive.
    Quotient,
    Remainder,
    /// `[a, b]`: like `Remainder`, but never negative.
    Modulo,
    /// `[index]`, halved so many times and rounded down.
    Shift(u8),

    /// `[index]`
    NotNegative,
    IsZero,
    /// `[index]`: whether it is small enough for the guard's arithmetic.
    IsModest,
    Not,
    And,
    /// `[condition, yes, no]`
    Select,

    Binary(Arithmetic),
    Negate,
    Magnitude,
    Convert(Conversion),
    Compare(Relation),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub operands: Vec<Id>,
    pub ty: Type,
}

/// What is known of a node and of all below it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    /// The loops with whose iterations it varies.
    pub loops: Loops,
    /// The loops whose running values it uses.
    pub partials: Loops,
    /// The loops that it names in any way, also in counts and in loads.
    pub mentions: Loops,
    /// Whether it has something that generated code could not compute.
    pub is_unknown: bool,
    /// Whether it reads numbers at an address that varies.
    pub has_samples: bool,
    pub has_load: bool,
    pub has_fold: bool,
}

/// A build script is not optimised, and the standard hasher would take most of the time.
#[derive(Default)]
pub struct QuickHasher(u64);

impl Hasher for QuickHasher {
    fn write(&mut self, bytes: &[u8]) {
        let mut at = 0;
        while at < bytes.len() {
            self.write_u32(bytes[at] as u32);
            at += 1;
        }
    }

    fn write_u32(&mut self, word: u32) {
        self.0 = (self.0 ^ word as u64 ^ self.0 >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u32(word as u32);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// Its order of iteration must never show in generated code.
pub type Map<K, V> = HashMap<K, V, BuildHasherDefault<QuickHasher>>;

#[derive(Clone)]
pub struct Graph {
    nodes: Vec<Node>,
    traits: Vec<Traits>,
    ranges: Vec<range::Range>,
    known: Map<Node, Id>,
    unknowns: usize,
    /// The conditions under which the indices that were made since this was last emptied are right.
    pub needs: Vec<Id>,
    /// Atoms that bounds may take not to be negative, because a guard has tested that first.
    pub not_negative_atoms: Vec<Id>,
    pub pointer_bytes: i64,
}

impl Graph {
    pub fn new(pointer_bytes: i64) -> Graph {
        Graph {
            nodes: Vec::new(),
            traits: Vec::new(),
            ranges: Vec::new(),
            known: Map::default(),
            unknowns: 0,
            needs: Vec::new(),
            not_negative_atoms: Vec::new(),
            pointer_bytes,
        }
    }

    /// How many nodes there are.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn op(&self, id: Id) -> &Op {
        &self.nodes[id.0 as usize].op
    }

    pub fn operands(&self, id: Id) -> &[Id] {
        &self.nodes[id.0 as usize].operands
    }

    pub fn operand(&self, id: Id, index: usize) -> Id {
        self.nodes[id.0 as usize].operands[index]
    }

    pub fn ty(&self, id: Id) -> Type {
        self.nodes[id.0 as usize].ty
    }

    pub fn traits(&self, id: Id) -> &Traits {
        &self.traits[id.0 as usize]
    }

    pub fn bytes(&self, ty: Type) -> i64 {
        match ty {
            Type::Bool => 1,
            Type::Int(bits) | Type::Float(bits) => i64::from(bits) / 8,
            Type::Pointer | Type::Index => self.pointer_bytes,
        }
    }

    pub fn is_index(&self, id: Id) -> bool {
        matches!(self.ty(id), Type::Index | Type::Pointer)
    }

    pub fn varies_with(&self, id: Id, number: Loop) -> bool {
        self.traits(id).loops & bit(number) != 0
    }

    /// Whether it is known, and the same in all iterations.
    pub fn is_invariant(&self, id: Id) -> bool {
        let traits = self.traits(id);
        traits.loops == 0 && traits.partials == 0 && !traits.is_unknown
    }

    /// The value of a constant that is no float.
    pub fn as_constant(&self, id: Id) -> Option<i64> {
        match (self.op(id), self.ty(id)) {
            (_, Type::Float(_)) => None,
            (Op::Constant(value), _) => Some(*value),
            _ => None,
        }
    }

    pub fn is_load(&self, id: Id) -> bool {
        matches!(self.op(id), Op::Load(_))
    }

    /// The loop of a counter.
    pub fn loop_of(&self, counter: Id) -> Loop {
        match self.op(counter) {
            Op::Counter(number) => *number,
            _ => 0,
        }
    }

    pub fn count_of(&self, counter: Id) -> Id {
        self.operand(counter, 0)
    }

    /// The node as it is given. Most operations have a constructor that simplifies first.
    pub fn node(&mut self, op: Op, operands: &[Id], ty: Type) -> Id {
        let node = Node {
            op,
            operands: operands.to_vec(),
            ty,
        };
        if let Some(id) = self.known.get(&node) {
            return *id;
        }

        let id = Id(self.nodes.len() as u32);
        self.traits.push(self.traits_of(&node));
        self.ranges.push(self.range_of(&node));
        self.nodes.push(node.clone());
        self.known.insert(node, id);
        id
    }

    pub fn leaf(&mut self, op: Op, ty: Type) -> Id {
        self.node(op, &[], ty)
    }

    pub fn unknown(&mut self, ty: Type) -> Id {
        self.unknowns += 1;
        self.leaf(Op::Unknown(self.unknowns), ty)
    }

    pub fn load(&mut self, scope: Loop, address: Id, ty: Type) -> Id {
        self.node(Op::Load(scope), &[address], ty)
    }

    pub fn counter(&mut self, number: Loop, count: Id) -> Id {
        self.node(Op::Counter(number), &[count], Type::Index)
    }

    pub fn fold(&mut self, counter: Id, start: Id, step: Id) -> Id {
        let is_empty = self
            .as_constant(self.count_of(counter))
            .is_some_and(|count| count <= 0);
        if is_empty || *self.op(step) == Op::Partial(self.loop_of(counter)) {
            return start;
        }
        self.node(Op::Fold, &[counter, start, step], self.ty(step))
    }

    /// Each node that these lead to, once, with operands before their users. It includes the counts of counters.
    pub fn below(&self, roots: &[Id]) -> Vec<Id> {
        let mut found = BTreeSet::new();
        let mut waiting = roots.to_vec();
        while let Some(id) = waiting.pop() {
            if found.insert(id) {
                waiting.extend_from_slice(self.operands(id));
            }
        }
        found.into_iter().collect()
    }

    /// The counters that an expression varies with, and those that their counts do. Outer ones come first.
    pub fn counters(&self, roots: &[Id]) -> Vec<Id> {
        let mut wanted = 0;
        for root in roots {
            wanted |= self.traits(*root).loops;
        }

        let mut found = Vec::new();
        for id in self.below(roots).into_iter().rev() {
            if matches!(self.op(id), Op::Counter(number) if wanted & bit(*number) != 0) {
                wanted |= self.traits(self.count_of(id)).loops;
                found.insert(0, id);
            }
        }
        found
    }

    fn traits_of(&self, node: &Node) -> Traits {
        let mut all = Traits::default();
        for operand in &node.operands {
            let own = self.traits(*operand);
            all.loops |= own.loops;
            all.partials |= own.partials;
            all.mentions |= own.mentions;
            all.is_unknown |= own.is_unknown;
            all.has_samples |= own.has_samples;
            all.has_load |= own.has_load;
            all.has_fold |= own.has_fold;
        }

        match node.op {
            Op::Unknown(_) => all.is_unknown = true,
            Op::Sum(ref factors, constant) => {
                all.is_unknown |= polynomial::is_huge(factors, constant)
            }
            Op::Carried(number, _) | Op::Iteration(number) => all.loops = bit(number),
            Op::Counter(number) => {
                all = Traits {
                    loops: bit(number),
                    mentions: all.mentions,
                    is_unknown: all.is_unknown,
                    ..Traits::default()
                };
            }
            Op::Partial(number) => all.partials = bit(number),
            Op::Load(scope) => {
                all.mentions |= bit(scope);
                all.has_load = true;
                all.has_samples |= all.loops != 0 && node.ty != Type::Pointer;
            }
            Op::Fold | Op::All | Op::Often => {
                let own = bit(self.loop_of(node.operands[0]));
                let count = self.traits(self.count_of(node.operands[0]));
                all.loops = (all.loops | count.loops) & !own;
                all.partials &= !own;
                all.has_load |= count.has_load;
                all.has_fold = true;
            }
            _ => {}
        }
        all.mentions |= all.loops | all.partials;
        all
    }
}
