//! Finds the variables whose value in any iteration follows from the number of that iteration.

use super::{Fact, Iteration, Variable};
use crate::expression::{Graph, Id, Loop, Op, Relation, Rewriter, Type, bit};

/// The variables of one loop, sorted into those that are solved and those that are not.
pub(crate) struct Recurrences {
    number: Loop,
    /// The `Iteration` node.
    pub iteration: Id,
    /// Each solved variable's symbol, with its value.
    solved: Vec<(Id, Id)>,
    /// The symbols of the others.
    pub open: Vec<Id>,
    /// For each place in memory that is treated as a variable, its index among the writes and among the variables.
    pub cells: Vec<(usize, usize)>,
}

impl Recurrences {
    /// Puts the solutions into the iteration, where only the open symbols are then left.
    pub fn solve(graph: &mut Graph, body: &mut Iteration) -> Recurrences {
        let cells = lift_cells(graph, body);
        let mut all = Recurrences {
            number: body.number,
            iteration: graph.leaf(Op::Iteration(body.number), Type::Index),
            solved: Vec::new(),
            open: Vec::new(),
            cells,
        };

        let used = graph.below(&body.expressions());
        let accesses = body.facts.iter().filter_map(Fact::access);
        let accessed = graph.below(&accesses.map(|it| it.address).collect::<Vec<Id>>());
        let mut waiting = body.variables.clone();
        waiting.retain(|it| used.binary_search(&it.symbol).is_ok());
        loop {
            let before = waiting.len();
            waiting.retain(|variable| {
                !all.try_solving(graph, variable, accessed.contains(&variable.symbol))
            });
            if waiting.len() == before {
                break;
            }
        }
        all.open = waiting.iter().map(|it| it.symbol).collect();

        let mut rewriter = Rewriter::within(bit(body.number), &all.solved);
        body.change(graph, &mut |graph, id| rewriter.apply(graph, id));
        for need in std::mem::take(&mut graph.needs) {
            let need = rewriter.apply(graph, need);
            graph.need(need);
        }
        Fact::take_needs(graph, &[], &mut body.facts);
        all
    }

    /// The symbols in an expression that are not solved.
    pub fn open_in(&self, graph: &Graph, id: Id) -> Vec<Id> {
        if graph.traits(id).mentions & bit(self.number) == 0 {
            return Vec::new();
        }
        let mut symbols = graph.below(&[id]);
        symbols
            .retain(|it| matches!(graph.op(*it), Op::Carried(number, _) if *number == self.number));
        symbols
    }

    /// `is_read` says whether an address depends on the variable.
    fn try_solving(&mut self, graph: &mut Graph, variable: &Variable, is_read: bool) -> bool {
        let needs = graph.needs.len();
        let next = Rewriter::within(bit(self.number), &self.solved).apply(graph, variable.next);
        let value = match self.open_in(graph, next)[..] {
            _ if next == variable.symbol => Some(variable.entry),
            [] => Some(self.earlier_value(graph, variable.entry, next, is_read)),
            [own] if own == variable.symbol => self.progression(graph, variable, next, is_read),
            _ => None,
        };

        match value {
            Some(value) => self.solved.push((variable.symbol, value)),
            None => graph.needs.truncate(needs),
        }
        value.is_some()
    }

    /// The value of a variable that grows by the same step each time.
    fn progression(
        &self,
        graph: &mut Graph,
        variable: &Variable,
        next: Id,
        is_read: bool,
    ) -> Option<Id> {
        let ty = graph.ty(variable.symbol);
        if graph.traits(next).has_samples || graph.traits(next).has_fold {
            return None;
        }
        let [symbol, entry, next] = match ty {
            Type::Pointer => [variable.symbol, variable.entry, next],
            Type::Int(bits) => {
                [variable.symbol, variable.entry, next].map(|it| graph.congruent(it, bits, false))
            }
            _ => return None,
        };

        let step = graph.minus(next, symbol);
        if graph.traits(step).is_unknown {
            return None;
        }
        if graph.varies_with(step, self.number) {
            let position = self
                .around_ring(graph, symbol, entry, next)
                .filter(|_| is_read)?;
            return Some(graph.wrap(position, ty));
        }
        let distance = graph.times(step, self.iteration);
        let value = graph.plus(entry, distance);
        Some(if ty == Type::Pointer {
            value
        } else {
            graph.wrap(value, ty)
        })
    }

    /// The value of an index that goes round a ring buffer, one place at a time.
    fn around_ring(&self, graph: &mut Graph, symbol: Id, entry: Id, next: Id) -> Option<Id> {
        let next = graph.as_modulo(next)?;
        if *graph.op(next) != Op::Modulo || graph.varies_with(graph.operand(next, 1), self.number) {
            return None;
        }
        let size = graph.operand(next, 1);
        let step = graph.minus(graph.operand(next, 0), symbol);
        let direction = [1, -1].into_iter().find(|direction| {
            let rest = graph.offset(step, -direction);
            let rest = graph.without_multiples(rest, size);
            graph.is_false(rest)
        })?;

        let last = graph.offset(size, -1);
        for condition in [graph.not_negative(entry), graph.at_least(last, entry)] {
            graph.need(condition);
        }
        let unwrapped = graph.combine(&[(entry, 1), (self.iteration, direction)], 0);
        Some(graph.divide(Op::Modulo, unwrapped, size))
    }

    /// The value of a variable that each iteration sets afresh for the next.
    fn earlier_value(&self, graph: &mut Graph, entry: Id, next: Id, is_read: bool) -> Id {
        let before = graph.offset(self.iteration, -1);
        let earlier = graph.replace(next, self.iteration, before);

        // Code before the loop often does what an iteration before the first would have done.
        let needs = graph.needs.len();
        let zero = graph.number(0);
        let first = graph.replace(earlier, self.iteration, zero);
        graph.needs.truncate(needs);
        let (first, given) = (without_scopes(graph, first), without_scopes(graph, entry));
        if first == given {
            return earlier;
        }

        // Two copies of one pointer may have been made before all the loops.
        let walks = graph.ty(next) == Type::Pointer
            && graph.line(next, self.iteration, self.number).is_some();
        if walks
            && is_read
            && graph.varies_with(next, self.number)
            && !graph.traits(entry).is_unknown
        {
            let first = graph.replace(earlier, self.iteration, zero);
            let is_same = graph.compare(Relation::Equal, first, entry);
            if !graph.is_false(is_same) {
                graph.need(is_same);
                return earlier;
            }
        }
        let has_run = graph.not_negative(before);
        graph.select(has_run, earlier, entry)
    }
}

/// The expression with all its loads from the memory as it was before the loops.
pub(crate) fn without_scopes(graph: &mut Graph, id: Id) -> Id {
    Rewriter::new(&[]).apply_with(graph, id, &mut |graph, id| match graph.op(id) {
        Op::Load(_) => graph.load(0, graph.operand(id, 0), graph.ty(id)),
        _ => id,
    })
}

/// Makes a variable of each place that every iteration writes, such as `c[i]` in the loop over `k` of `c[i] += a[k]`.
fn lift_cells(graph: &mut Graph, body: &mut Iteration) -> Vec<(usize, usize)> {
    let number = body.number;
    let mut cells = Vec::new();
    let mut symbols = Vec::new();
    for (index, write) in body.writes.iter().enumerate() {
        let mut counts = write.counters.iter().map(|it| graph.count_of(*it));
        let is_fixed = !graph.varies_with(write.address, number)
            && !counts.any(|it| graph.varies_with(it, number));
        if !is_fixed || graph.traits(write.address).is_unknown {
            continue;
        }

        let ty = if graph.is_index(write.value) {
            Type::Pointer
        } else {
            graph.ty(write.value)
        };
        let symbol = graph.leaf(Op::Carried(number, body.variables.len()), ty);
        let at_exit = body
            .exit_writes
            .iter()
            .find(|it| it.address == write.address);
        cells.push((index, body.variables.len()));
        symbols.push((write.address, symbol));
        body.variables.push(Variable {
            symbol,
            entry: graph.load(number, write.address, ty),
            next: write.value,
            exit: Some(at_exit.map_or(symbol, |it| it.value)),
        });
    }

    if !cells.is_empty() {
        let mut rewriter = Rewriter::within(bit(number), &[]);
        let mut as_symbol = |graph: &mut Graph, id: Id| {
            let is_own_load = *graph.op(id) == Op::Load(number);
            match symbols
                .iter()
                .find(|it| is_own_load && it.0 == graph.operand(id, 0))
            {
                Some((_, symbol)) if graph.ty(*symbol) == graph.ty(id) => *symbol,
                Some(_) => graph.unknown(graph.ty(id)),
                None => id,
            }
        };
        body.change(graph, &mut |graph, id| {
            rewriter.apply_with(graph, id, &mut as_symbol)
        });
    }
    cells
}
