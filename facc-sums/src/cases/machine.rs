//! Evaluates expressions on made-up memory. A size or a pointer is drawn when it is first read.

use super::Target;
use crate::expression::{Arithmetic, Conversion, Graph, Id, Map, Op, Relation, Type};
use crate::loops::Fact;
use crate::plan::{Ahead, Form, Plan};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

/// An address is the number of its block times this, plus an offset of either sign.
pub(super) const BLOCK_SPACING: i64 = 1 << 36;
/// For one attempt, and for all that one case may take.
const MOST_STEPS: [usize; 2] = [40_000, 300_000];
const MOST_ITERATIONS: i64 = 1100;
const MOST_LOOKED_AT: usize = 64;
/// The distance between the two ends of an array is a multiple of this, and so of the size of most elements.
const GRAIN: i64 = 24;

/// Where a drawn number is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Place {
    Input(usize),
    Memory(i64),
}

/// The dice of an attempt, and the places that it looked at last.
pub(super) type Draws = (Map<Place, i64>, Vec<Place>);

pub(super) struct Machine<'m> {
    pub graph: &'m Graph,
    plan: &'m Plan,
    pub targets: &'m [Target],
    random: SmallRng,
    /// The dice for each place, which last from one attempt to the next.
    drawn: Map<Place, i64>,
    /// What this attempt has found in each place.
    pub found: Vec<(Place, Type, i64)>,
    values: Map<Place, i64>,
    /// The places of the pointers that have a block of their own, in the order of the blocks' numbers from 1.
    pub blocks: Vec<Place>,
    looked_at: Vec<Place>,
    invariants: Map<Id, i64>,
    pub counters: [i64; 64],
    partials: [i64; 64],
    steps: [usize; 2],
    /// The constants that the loops compare numbers with.
    constants: Vec<i64>,
    /// Pointers that are subtracted from an earlier one, each with that. They lie in the same block.
    companions: Vec<(Id, Id)>,
    may_be_null: Vec<Id>,
}

impl<'m> Machine<'m> {
    pub fn new(graph: &'m Graph, plan: &'m Plan, targets: &'m [Target]) -> Machine<'m> {
        let mut roots: Vec<Id> = plan.facts.iter().flat_map(Fact::expressions).collect();
        if let Form::Ahead(ahead) = &plan.form {
            roots.extend([ahead.reaches, ahead.again]);
        }
        roots.extend(plan.variants.iter().flat_map(|it| it.job.expressions()));

        let mut machine = Machine {
            graph,
            plan,
            targets,
            random: SmallRng::seed_from_u64(17),
            drawn: Map::default(),
            found: Vec::new(),
            values: Map::default(),
            blocks: Vec::new(),
            looked_at: Vec::new(),
            invariants: Map::default(),
            counters: [0; 64],
            partials: [0; 64],
            steps: [0; 2],
            constants: vec![1],
            companions: Vec::new(),
            may_be_null: Vec::new(),
        };
        for id in graph.below(&roots) {
            machine.learn_from(id);
        }
        machine
    }

    fn learn_from(&mut self, id: Id) {
        let graph = self.graph;
        match graph.op(id) {
            Op::Compare(_) => self
                .constants
                .extend(graph.as_constant(graph.operand(id, 1))),
            Op::IsZero if graph.ty(graph.operand(id, 0)) == Type::Pointer => {
                self.may_be_null.push(graph.operand(id, 0))
            }
            Op::Sum(..) if graph.ty(id) == Type::Index => {
                let mut pointers = graph.operands(id).to_vec();
                pointers.retain(|it| graph.ty(*it) == Type::Pointer);
                pointers.sort_by_key(|it| self.target(*it) == Target::Any);
                if let [earlier, later] = pointers[..] {
                    self.companions.push((later, earlier));
                }
            }
            _ => {}
        }
    }

    fn target(&self, pointer: Id) -> Target {
        match self.graph.op(pointer) {
            Op::Input(number) if *number < self.plan.given => self.targets[*number],
            _ => Target::Any,
        }
    }

    pub fn start(&mut self) {
        self.found.clear();
        self.values.clear();
        self.blocks.clear();
        self.steps[0] = 0;
    }

    /// Forgets most of the numbers, so that the next case is another.
    pub fn shuffle(&mut self) {
        self.steps[1] = 0;
        for (place, ..) in &self.found {
            if self.random.random_ratio(2, 3) {
                self.drawn.remove(place);
            }
        }
    }

    /// Forgets one or two of the numbers that were looked at last. `None` if there are none, or time is up.
    pub fn draw_again(&mut self) -> Option<()> {
        if self.looked_at.is_empty() || self.steps[1] > MOST_STEPS[1] {
            return None;
        }
        for _ in 0..self.random.random_range(1..=2) {
            let place = self.looked_at[self.random.random_range(0..self.looked_at.len())];
            self.drawn.remove(&place);
        }
        Some(())
    }

    pub fn draws(&self) -> Draws {
        (self.drawn.clone(), self.looked_at.clone())
    }

    pub fn restore(&mut self, draws: &Draws) {
        (self.drawn, self.looked_at) = draws.clone();
    }

    pub fn has_looked(&self) -> bool {
        !self.looked_at.is_empty()
    }

    /// Forgets what has been looked at.
    pub fn look_afresh(&mut self) {
        self.invariants.clear();
        self.looked_at.clear();
        if let Form::Ahead(ahead) = &self.plan.form {
            // How many iterations there are depends on what ends the loop.
            let steps = ahead.stepped.iter().flat_map(|it| [it.entry, it.next]);
            let saved = ahead.saved.iter().map(|it| it.value);
            for id in steps.chain(saved).chain([ahead.reaches, ahead.again]) {
                self.counters = [0; 64];
                self.evaluate(id);
            }
        }
    }

    pub fn look_at(&mut self, id: Id) -> Option<i64> {
        self.invariants.clear();
        self.looked_at.clear();
        let value = self.evaluate(id);
        if self.looked_at.iter().any(|it| !self.drawn.contains_key(it)) {
            let direct = self.looked_at.clone();
            self.look_afresh();
            self.looked_at.extend(direct);
            self.looked_at.retain(|it| self.drawn.contains_key(it));
        }
        value
    }

    /// Sets one of the inputs that the adapter adds.
    pub fn set(&mut self, name: &str, value: i64) {
        let mut own = self.plan.inputs.iter().enumerate().skip(self.plan.given);
        if let Some((number, _)) = own.find(|it| it.1.name == name) {
            self.values.insert(Place::Input(number), value);
            self.invariants.clear();
        }
    }

    /// Fills the adapter's tables as if all the iterations were one block.
    pub fn run_ahead(&mut self, ahead: &Ahead) -> Option<()> {
        self.looked_at.clear();
        self.set("start", 0);
        for store in &ahead.saved {
            let (place, value) = (self.evaluate(store.address)?, self.evaluate(store.value)?);
            self.values.insert(Place::Memory(place), value);
        }
        let mut variables: Vec<i64> = ahead
            .stepped
            .iter()
            .map(|it| self.evaluate(it.entry))
            .collect::<Option<_>>()?;

        let (mut filled, mut active) = (0, Vec::new());
        loop {
            self.counters[usize::from(self.graph.loop_of(ahead.iteration))] = filled;
            for (stepped, value) in ahead.stepped.iter().zip(&variables) {
                let place = self.evaluate(self.graph.operand(stepped.current, 0))?;
                self.values.insert(Place::Memory(place), *value);
            }
            if self.evaluate(ahead.reaches)? == 0 {
                break;
            }
            if ahead
                .active
                .is_some_and(|it| self.evaluate(it.0) == Some(1))
            {
                active.push(filled);
            }
            filled += 1;
            if filled > MOST_ITERATIONS {
                return None;
            }
            if ahead.again != ahead.reaches && self.evaluate(ahead.again)? == 0 {
                break;
            }
            variables = ahead
                .stepped
                .iter()
                .map(|it| self.evaluate(it.next))
                .collect::<Option<_>>()?;
        }

        self.set("filled", filled);
        self.set("active", active.len() as i64);
        if let Some(which) = self
            .plan
            .inputs
            .iter()
            .skip(self.plan.given)
            .position(|it| it.name == "which")
        {
            let table = self.read(Place::Input(self.plan.given + which), Type::Pointer, None)?;
            for (slot, iteration) in (0..).zip(active) {
                self.values
                    .insert(Place::Memory(table + 4 * slot), iteration);
            }
        }
        Some(())
    }

    fn roll(&mut self) -> i64 {
        match self.random.random_range(0..20) {
            0..4 => self.random.random_range(0..=3),
            4..6 => self.constants[self.random.random_range(0..self.constants.len())],
            6 => 1 << self.random.random_range(3..8),
            7..14 => self.random.random_range(4..=40),
            14..18 => self.random.random_range(41..=150),
            _ => self.random.random_range(151..=700),
        }
    }

    /// `node` is the load or the input that reads it.
    pub fn read(&mut self, place: Place, ty: Type, node: Option<Id>) -> Option<i64> {
        let companion = self
            .companions
            .iter()
            .find(|it| Some(it.0) == node)
            .map(|it| it.1);
        let may_be_null =
            node.is_some_and(|it| self.may_be_null.contains(&it) && self.target(it) == Target::Any);
        let is_drawn = ty != Type::Pointer || companion.is_some() || may_be_null;
        if is_drawn && self.looked_at.len() < MOST_LOOKED_AT {
            self.looked_at.push(place);
        }
        if let Some(value) = self.values.get(&place) {
            return Some(*value);
        }

        if !self.drawn.contains_key(&place) {
            let dice = if companion.is_some() && self.random.random() {
                -self.roll()
            } else {
                self.roll()
            };
            self.drawn.insert(place, dice);
        }
        let dice = self.drawn[&place];
        let value = match (ty, companion) {
            (Type::Float(_), _) => {
                [0.0_f64, 1.0, -2.0, 3.0, 0.5][dice.rem_euclid(5) as usize].to_bits() as i64
            }
            (Type::Int(bits), _) => Graph::extended(dice, bits, true),
            (_, Some(other)) if self.target(other) == Target::Function || dice.abs() < 3 => {
                self.evaluate(other)?
            }
            (_, Some(other)) => self.evaluate(other)? + GRAIN * (dice % 24),
            _ if may_be_null && dice % 3 == 0 => 0,
            _ => {
                self.blocks.push(place);
                self.blocks.len() as i64 * BLOCK_SPACING
            }
        };
        self.values.insert(place, value);
        self.found.push((place, ty, value));
        Some(value)
    }

    /// A float is given by its bits as a `double`. `None` if the value is undefined, or takes too long.
    pub fn evaluate(&mut self, id: Id) -> Option<i64> {
        let is_invariant = self.graph.is_invariant(id);
        if is_invariant && let Some(value) = self.invariants.get(&id) {
            return Some(*value);
        }
        self.steps[0] += 1;
        self.steps[1] += 1;
        if self.steps[0] > MOST_STEPS[0] {
            return None;
        }

        let value = self.compute(id)?;
        if is_invariant {
            self.invariants.insert(id, value);
        }
        Some(value)
    }

    fn compute(&mut self, id: Id) -> Option<i64> {
        let graph = self.graph;
        let (operands, ty) = (graph.operands(id), graph.ty(id));
        match graph.op(id) {
            Op::Constant(value) => Some(*value),
            Op::Input(number) => self.read(Place::Input(*number), ty, Some(id)),
            Op::Counter(number) => Some(self.counters[usize::from(*number)]),
            Op::Partial(number) => Some(self.partials[usize::from(*number)]),
            Op::Load(_) => {
                let address = self.evaluate(operands[0])?;
                self.read(Place::Memory(address), ty, Some(id))
            }
            // Samples are not drawn here, and hardly any will be zero.
            Op::Often if graph.traits(id).has_samples => Some(1),
            Op::Fold | Op::All | Op::Often => self.go_through(id),
            Op::Sum(factors, constant) => {
                let mut total = *constant;
                for (factor, term) in factors.iter().zip(operands) {
                    total = total.checked_add(factor.checked_mul(self.evaluate(*term)?)?)?;
                }
                Some(total)
            }
            Op::Product => operands.iter().try_fold(1_i64, |product, it| {
                product.checked_mul(self.evaluate(*it)?)
            }),
            Op::And => operands.iter().try_fold(1, |all, it| {
                if all == 1 {
                    self.evaluate(*it)
                } else {
                    Some(0)
                }
            }),
            Op::Select => {
                let arm = if self.evaluate(operands[0])? == 1 {
                    1
                } else {
                    2
                };
                self.evaluate(operands[arm])
            }
            _ if operands.is_empty() => None,
            op => {
                let first = self.evaluate(operands[0])?;
                let second = if operands.len() > 1 {
                    self.evaluate(operands[1])?
                } else {
                    0
                };
                apply(op, first, second, graph.ty(operands[0]), ty)
            }
        }
    }

    fn go_through(&mut self, id: Id) -> Option<i64> {
        let (op, operands) = (self.graph.op(id), self.graph.operands(id));
        let number = usize::from(self.graph.loop_of(operands[0]));
        let count = self.evaluate(self.graph.count_of(operands[0]))?;
        let outside = (self.counters[number], self.partials[number]);

        let mut result = if *op == Op::Fold {
            self.evaluate(operands[1])?
        } else {
            0
        };
        for counter in 0..count {
            (self.counters[number], self.partials[number]) = (counter, result);
            let value = self.evaluate(operands[operands.len() - 1])?;
            result = if *op == Op::Fold {
                value
            } else {
                result + value
            };
            if *op == Op::Often && result > count / 8 {
                break;
            }
        }

        (self.counters[number], self.partials[number]) = outside;
        Some(match op {
            Op::All => i64::from(result >= count),
            Op::Often => i64::from(result > count.max(0) / 8),
            _ => result,
        })
    }
}

/// An operation on one or two values, of which the first has the type `from`.
fn apply(op: &Op, a: i64, b: i64, from: Type, to: Type) -> Option<i64> {
    let (x, y) = (f64::from_bits(a as u64), f64::from_bits(b as u64));
    let float = |value: f64| {
        if to == Type::Float(32) {
            f64::from(value as f32)
        } else {
            value
        }
        .to_bits() as i64
    };
    Some(match (op, from, to) {
        (Op::Value { signed } | Op::Convert(Conversion::Extend { signed }), Type::Int(bits), _) => {
            Graph::extended(a, bits, *signed)
        }
        (Op::Wrap | Op::Convert(Conversion::Truncate), _, Type::Int(bits)) => {
            Graph::extended(a, bits, true)
        }
        (Op::Whole, ..) => a,
        (Op::Quotient | Op::Remainder | Op::Modulo, ..) if b <= 0 => 0,
        (Op::Quotient, ..) => a / b,
        (Op::Remainder, ..) => a % b,
        (Op::Modulo, ..) => a.rem_euclid(b),
        (Op::Shift(times), ..) => a >> times,
        (Op::NotNegative, ..) => i64::from(a >= 0),
        (Op::IsZero | Op::Not, ..) => i64::from(a == 0),
        (Op::IsModest, ..) => i64::from(a.unsigned_abs() < 1 << 34),
        (Op::Binary(operation), Type::Int(bits), _) => operation.apply(a, b, bits)?,
        (Op::Binary(Arithmetic::Add), ..) => float(x + y),
        (Op::Binary(Arithmetic::Subtract), ..) => float(x - y),
        (Op::Binary(Arithmetic::Multiply), ..) => float(x * y),
        (Op::Binary(_), ..) => float(x / y),
        (Op::Compare(relation), Type::Int(_), _) => i64::from(relation.holds(a, b)),
        (Op::Compare(Relation::Equal), ..) => i64::from(x == y),
        (Op::Compare(Relation::AtMost), ..) => i64::from(x <= y),
        (Op::Compare(_), ..) => i64::from(x < y),
        (Op::Negate, ..) => float(-x),
        (Op::Magnitude, Type::Int(_), _) => a.checked_abs()?,
        (Op::Magnitude, ..) => float(x.abs()),
        (Op::Convert(Conversion::ToFloat { signed }), Type::Int(bits), _) => {
            float(Graph::extended(a, bits, *signed) as f64)
        }
        (Op::Convert(Conversion::FromFloat { .. }), _, Type::Int(bits)) => {
            Graph::extended(x as i64, bits, true)
        }
        (Op::Convert(Conversion::Round), ..) => float(x),
        _ => return None,
    })
}
