//! Sums up all the iterations of a loop.

use super::count::count;
use super::{Fact, Iteration, Recurrences, Variable, Write};
use crate::Refusal;
use crate::expression::{Graph, Id, Loop, Op, Rewriter, bit};

/// What a whole loop does. Its loads are still those of the loop's own scope.
#[derive(Clone, Debug)]
pub struct Closed {
    pub number: Loop,
    /// For each variable whose value is wanted, that value after the loop.
    pub finals: Vec<Option<Id>>,
    pub writes: Vec<Write>,
    pub facts: Vec<Fact>,
}

/// The iterations in which some part of the body runs.
struct Span {
    counter: Id,
    /// Whether there is one.
    is_entered: Id,
    /// Puts the counter in the place of the iteration's number.
    rewriter: Rewriter,
}

struct Closing<'c> {
    graph: &'c mut Graph,
    number: Loop,
    recurrences: Recurrences,
    /// The iterations that go round again, and those with the last, which only gets as far as the exit.
    spans: [Span; 2],
    /// The number of that last iteration.
    last: Id,
    /// Each open symbol with an unknown value.
    hidden: Vec<(Id, Id)>,
}

pub fn close(graph: &mut Graph, mut body: Iteration) -> Result<Closed, Refusal> {
    let number = body.number;
    let own_variables = body.variables.len();
    let recurrences = Recurrences::solve(graph, &mut body);
    let all = graph.and(&body.again);
    body.again = graph.conjuncts(all);
    let count = count(graph, number, recurrences.iteration, &body.again)
        .ok_or("how often it runs is not known before it starts")?;

    // A test at the end is passed at least once, unless the count is negative.
    let sums_in_last =
        |it: &Variable| it.exit == Some(it.next) && recurrences.open.contains(&it.symbol);
    let zero = graph.number(0);
    let mut last = graph.larger(count, zero);
    if !body.exit_writes.is_empty() || body.variables.iter().any(sums_in_last) {
        let is_passed = graph.not_negative(count);
        graph.need(is_passed);
        last = count;
    }
    Fact::take_needs(graph, &[], &mut body.facts);

    let mut closing = Closing::new(graph, number, recurrences, count, last);
    let mut finals = Vec::new();
    for variable in &body.variables {
        finals.push(closing.final_value(variable));
    }
    let writes = closing.writes(&body, &finals)?;
    let facts = closing.facts(&mut body);
    finals.truncate(own_variables);
    Ok(Closed {
        number,
        finals,
        writes,
        facts,
    })
}

impl<'c> Closing<'c> {
    fn new(
        graph: &'c mut Graph,
        number: Loop,
        recurrences: Recurrences,
        count: Id,
        last: Id,
    ) -> Closing<'c> {
        let mut hidden = Vec::new();
        for symbol in &recurrences.open {
            hidden.push((*symbol, graph.unknown(graph.ty(*symbol))));
        }

        let with_last = graph.offset(last, 1);
        let entered = [graph.reaches(count, 1), graph.truth(true)];
        let spans = [(count, entered[0]), (with_last, entered[1])].map(|(count, is_entered)| {
            let counter = graph.counter(number, count);
            let pairs = [&hidden[..], &[(recurrences.iteration, counter)]].concat();
            Span {
                counter,
                is_entered,
                rewriter: Rewriter::within(bit(number), &pairs),
            }
        });
        Closing {
            graph,
            number,
            recurrences,
            spans,
            last,
            hidden,
        }
    }

    fn final_value(&mut self, variable: &Variable) -> Option<Id> {
        let exit = variable.exit?;
        let is_running = self.recurrences.open_in(self.graph, variable.next) == [variable.symbol];
        if is_running && (exit == variable.symbol || exit == variable.next) {
            let counter = self.spans[usize::from(exit == variable.next)].counter;
            let partial = self
                .graph
                .leaf(Op::Partial(self.number), self.graph.ty(variable.symbol));
            let pairs = [
                (variable.symbol, partial),
                (self.recurrences.iteration, counter),
            ];
            let step = Rewriter::within(bit(self.number), &pairs).apply(self.graph, variable.next);
            if !self.graph.is_index(step) {
                return Some(self.graph.fold(counter, variable.entry, step));
            }
        }

        let pairs = [&self.hidden[..], &[(self.recurrences.iteration, self.last)]].concat();
        Some(Rewriter::within(bit(self.number), &pairs).apply(self.graph, exit))
    }

    fn writes(&mut self, body: &Iteration, finals: &[Option<Id>]) -> Result<Vec<Write>, Refusal> {
        if !body.exit_writes.iter().all(|it| body.writes.contains(it)) {
            return Err("it can end halfway through its stores");
        }

        let mut all = Vec::new();
        for (index, write) in body.writes.iter().enumerate() {
            let span = &mut self.spans[usize::from(body.exit_writes.contains(write))];
            let mut closed = write.clone();
            closed.change(self.graph, &mut |graph, id| span.rewriter.apply(graph, id));

            if let Some((_, variable)) = self.recurrences.cells.iter().find(|it| it.0 == index) {
                closed.value = finals[*variable].unwrap_or(closed.value);
                if self.graph.varies_with(closed.condition, self.number) {
                    let ty = self.graph.ty(closed.condition);
                    closed.condition =
                        self.graph
                            .node(Op::Often, &[span.counter, closed.condition], ty);
                }
                closed.condition = self.graph.and(&[span.is_entered, closed.condition]);
            } else {
                if !self.graph.varies_with(closed.address, self.number) {
                    closed.value = self.graph.unknown(self.graph.ty(closed.value));
                }
                closed.counters.insert(0, span.counter);
            }
            all.push(closed);
        }
        Ok(all)
    }

    fn facts(&mut self, body: &mut Iteration) -> Vec<Fact> {
        let mut all: Vec<Fact> = Vec::new();
        for mut fact in std::mem::take(&mut body.facts) {
            let goes_round = body.again.iter().all(|it| fact.when.contains(it));
            let span = &mut self.spans[usize::from(!goes_round)];
            if goes_round {
                fact.when.retain(|it| !body.again.contains(it));
                fact.when.insert(0, span.is_entered);
            }

            fact.change(self.graph, &mut |graph, id| span.rewriter.apply(graph, id));
            if !fact.is_idle(self.graph) && !all.contains(&fact) {
                all.push(fact);
            }
        }
        Fact::take_needs(self.graph, &[], &mut all);
        all
    }
}
