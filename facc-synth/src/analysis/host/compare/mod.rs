//! Shows that two stretches of code compute the same, by walking through both in step.
//!
//! They must load, store, call and branch alike and in the same order, which `walk` checks. That raises claims that
//! two operands are equal, which `claims` proves. The left stretch always lies in the host. The right one is the copy,
//! or the host's repetition of a loop's printing.

mod claims;
mod fold;
mod walk;

use super::Fault;
use super::graph::{Graph, Position};
use crate::analysis::uses::Uses;
use crate::ir::{BlockId, FunctionId, Instruction, Kind, Operand, Transfer};
use std::collections::{BTreeSet, HashMap, HashSet};
use walk::Scope;

/// Something on the left side of a comparison, and its counterpart on the right.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Pair<T> {
    pub left: T,
    pub right: T,
}

impl<T> Pair<T> {
    fn new(left: T, right: T) -> Pair<T> {
        Pair { left, right }
    }

    fn map<U>(self, change: impl Fn(T) -> U) -> Pair<U> {
        Pair::new(change(self.left), change(self.right))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

/// The code between two marks.
#[derive(Clone, Copy)]
pub(super) struct Stretch<'p> {
    pub graph: &'p Graph<'p>,
    pub begin: Position,
    end: Position,
    /// Two more marks, between which the code does not count.
    gap: Option<(Position, Position)>,
}

impl<'p> Stretch<'p> {
    pub fn new(graph: &'p Graph<'p>, begin: Position, end: Position) -> Stretch<'p> {
        Stretch {
            graph,
            begin,
            end,
            gap: None,
        }
    }

    /// This stretch without the code from one mark to another.
    pub fn without(self, from: Position, to: Position) -> Stretch<'p> {
        Stretch {
            gap: Some((from, to)),
            ..self
        }
    }
}

/// An operand of one function. Constants and globals count as the host's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Value {
    function: FunctionId,
    operand: Operand,
}

/// Where a variable of the host lies in memory. For a member or a reference of C++, `base` is a pointer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub base: Operand,
    pub offset: u64,
}

impl Place {
    pub fn whole(base: Operand) -> Place {
        Place { base, offset: 0 }
    }

    fn at(graph: &Graph, pointer: Operand) -> Option<Place> {
        let address = graph.address(pointer);
        Some(Place {
            base: address.base,
            offset: address.constant_offset()?,
        })
    }
}

/// Two values that must be equal.
struct Claim {
    values: Pair<Value>,
    /// The left instruction that is blamed if they are not.
    origin: Position,
}

pub(super) struct Comparison<'p> {
    uses: &'p Uses<'p>,
    pub stretches: Pair<Stretch<'p>>,
    /// The right blocks that lead to the end. An adapter takes no call that enters another, so those are not compared.
    finishing: BTreeSet<BlockId>,
    /// Values that stand for others, such as the copy's parameters for the host's arguments.
    aliases: HashMap<Value, Value>,
    /// The right block for each left one.
    blocks: HashMap<BlockId, BlockId>,
    /// The right result for each left result of a load or a call.
    results: HashMap<Value, Value>,
    /// For each left block, the pairs of blocks from which it and the right one are entered.
    edges: HashMap<BlockId, Vec<Pair<BlockId>>>,
    /// The claims that are still to be proved.
    claims: Vec<Claim>,
    /// The claims that are proved, or whose premises are among `claims`.
    assumed: HashSet<Pair<Value>>,
    /// The variables in memory that the copy is passed by value, each with the load that gives that value.
    passed_variables: HashMap<Place, Operand>,
    /// Those of them that the left stretch loads, each with its bytes.
    pub loaded_variables: HashMap<Place, u64>,
    /// The local variables in memory that stand for each other. The caller must see to their contents.
    pub variables: Vec<Pair<Operand>>,
    /// The instructions of each stretch.
    pub visited: Pair<BTreeSet<Position>>,
}

/// Whether two instructions do the same, given the same operands.
fn is_same_kind(a: &Instruction, b: &Instruction) -> bool {
    let is_alike = match (&a.kind, &b.kind) {
        // The two functions may know more or less of the same address.
        (Kind::Load(a), Kind::Load(b)) | (Kind::Store(a), Kind::Store(b)) => {
            *a == Transfer {
                align: a.align,
                member: a.member,
                ..*b
            }
        }
        // Their operands do not tell all about these.
        (Kind::Opaque(_) | Kind::FromAddresses, _) => false,
        (a, b) => a == b,
    };
    is_alike && a.operands.len() == b.operands.len()
}

/// Whether it matters when and how often an instruction runs.
fn is_ordered(kind: &Kind) -> bool {
    use Kind::*;
    let has_effect = matches!(kind, Load(_) | Store(_) | Alloca { .. } | Call | Opaque(_));
    has_effect || matches!(kind, Branch | Switch | Return | Unreachable)
}

impl<'p> Comparison<'p> {
    pub fn new(uses: &'p Uses<'p>, left: Stretch<'p>, right: Stretch<'p>) -> Comparison<'p> {
        Comparison {
            uses,
            stretches: Pair { left, right },
            finishing: right.graph.blocks_before(right.end.block, |_| false),
            aliases: HashMap::new(),
            blocks: HashMap::new(),
            results: HashMap::new(),
            edges: HashMap::new(),
            claims: Vec::new(),
            assumed: HashSet::new(),
            passed_variables: HashMap::new(),
            loaded_variables: HashMap::new(),
            variables: Vec::new(),
            visited: Pair::default(),
        }
    }

    fn stretch(&self, side: Side) -> Stretch<'p> {
        match side {
            Side::Left => self.stretches.left,
            Side::Right => self.stretches.right,
        }
    }

    fn value(&self, side: Side, operand: Operand) -> Value {
        let function = match operand {
            Operand::Register(_) => self.stretch(side).graph.id,
            _ => self.stretches.left.graph.id,
        };
        Value { function, operand }
    }

    /// The side whose function has this value. If both stretches lie in the host, that is always the left.
    fn side(&self, value: Value) -> Side {
        if value.function == self.stretches.left.graph.id {
            Side::Left
        } else {
            Side::Right
        }
    }

    fn graph_of(&self, value: Value) -> &'p Graph<'p> {
        self.stretch(self.side(value)).graph
    }

    fn definition(&self, value: Value) -> Option<&'p Instruction> {
        self.graph_of(value).definition(value.operand)
    }

    /// Takes the arguments of two calls for equal: the call by which the host passes its values, and the one that
    /// names the copy's parameters.
    pub fn bind_parameters(&mut self, calls: Pair<Position>) -> Result<(), Fault> {
        let host = self.stretches.left.graph;
        let copy = self.stretches.right.graph;
        let arguments = &host.at(calls.left).operands;
        let parameters = &copy.at(calls.right).operands;
        if arguments.len() != parameters.len() {
            return Err(Fault::Differs(calls.left));
        }

        for (&(mut argument), &(mut parameter)) in arguments.iter().zip(parameters) {
            // Both may have been widened for the variadic call.
            while let Some(in_host) = host.definition(argument)
                && let Some(in_copy) = copy.definition(parameter)
                && matches!(in_host.kind, Kind::Convert { .. })
                && in_host.kind == in_copy.kind
            {
                argument = in_host.operands[0];
                parameter = in_copy.operands[0];
            }

            if matches!(parameter, Operand::Register(_)) {
                let parameter = self.value(Side::Right, parameter);
                self.aliases
                    .insert(parameter, self.value(Side::Left, argument));
            }
            if let Some(variable) = loaded_variable(host, argument, calls.left) {
                self.passed_variables.insert(variable, argument);
            }
        }
        Ok(())
    }

    /// Compares the two stretches from beginning to end.
    pub fn compare_stretches(&mut self) -> Result<(), Fault> {
        let start = self.stretches.map(|stretch| stretch.begin.next());
        self.walk(start, Scope::Stretch)?;
        self.prove_claims()
    }

    /// Compares one more left instruction with a right one.
    pub fn compare_instructions(&mut self, at: Pair<Position>) -> Result<(), Fault> {
        self.match_instructions(at)?;
        self.prove_claims()
    }

    /// Whether two values of the left stretch can be shown to be equal.
    pub fn are_equal(&mut self, first: Operand, second: Operand) -> bool {
        self.claims.push(Claim {
            values: Pair::new(
                self.value(Side::Left, first),
                self.value(Side::Left, second),
            ),
            origin: self.stretches.left.begin,
        });
        self.prove_claims().is_ok()
    }
}

/// The variable in memory, if there is one, whose entire value an argument is at the time of the call.
fn loaded_variable(host: &Graph, argument: Operand, call: Position) -> Option<Place> {
    let at = host.position_of(argument)?;
    let source = host.at(at);
    let Kind::Load(load) = source.kind else {
        return None;
    };
    let variable = Place::at(host, source.operands[0])?;
    let is_whole = variable.offset == 0 && host.bytes_of(variable.base) == Some(load.bytes);
    // A float that a pointer leads to could be one of the samples.
    let is_indirect = host.is_parameter(variable.base) && load.float.is_none();
    if at.block != call.block || !load.is_plain() || !(is_whole || is_indirect) {
        return None;
    }

    for between in &host.body.blocks[at.block].instructions[at.index..call.index] {
        if is_ordered(&between.kind) && !matches!(between.kind, Kind::Load(_)) {
            return None;
        }
    }
    Some(variable)
}
