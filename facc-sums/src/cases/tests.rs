//! The algebra of indices, against plain evaluation.

use super::machine::Machine;
use crate::expression::{Graph, Id, Op, Type};
use crate::plan::{Form, Plan};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

const ROWS: i64 = 5;

fn plan_of(graph: Graph) -> Plan {
    Plan {
        graph,
        inputs: Vec::new(),
        given: 0,
        variants: Vec::new(),
        form: Form::Whole {
            results: Vec::new(),
        },
        facts: Vec::new(),
    }
}

/// An index over two counters, with its value for each pair of theirs.
fn random_index(
    graph: &mut Graph,
    counters: [Id; 2],
    depth: u32,
    random: &mut SmallRng,
) -> (Id, Vec<i64>) {
    let pairs = (0..ROWS).flat_map(|row| (0..=row).map(move |column| [row, column]));
    if depth == 0 {
        let (which, constant) = (random.random_range(0..3), random.random_range(-9..9));
        return match counters.get(which) {
            Some(counter) => (*counter, pairs.map(|it| it[which]).collect()),
            None => (graph.number(constant), pairs.map(|_| constant).collect()),
        };
    }

    let [(a, left), (b, right)] = [0; 2].map(|_| random_index(graph, counters, depth - 1, random));
    let three = graph.number(3);
    let (id, operation): (Id, fn(i64, i64) -> i64) = match random.random_range(0..9) {
        0 => (graph.plus(a, b), |a, b| a + b),
        1 => (graph.minus(a, b), |a, b| a - b),
        2 => (graph.times(a, b), |a, b| a * b),
        3 => (graph.larger(a, b), i64::max),
        4 => (graph.smaller(a, b), i64::min),
        5 => (graph.divide(Op::Quotient, a, three), |a, _| a / 3),
        6 => (graph.divide(Op::Remainder, a, three), |a, _| a % 3),
        7 => (graph.divide(Op::Modulo, a, three), |a, _| a.rem_euclid(3)),
        _ => (graph.shift(a, 1), |a, _| a >> 1),
    };
    (
        id,
        left.into_iter()
            .zip(right)
            .map(|(a, b)| operation(a, b))
            .collect(),
    )
}

#[test]
fn a_simplified_index_keeps_its_values_and_stays_within_its_bounds() {
    let mut random = SmallRng::seed_from_u64(17);
    let mut bounded = 0;
    for _ in 0..600 {
        let mut graph = Graph::new(8);
        let rows = graph.number(ROWS);
        let row = graph.counter(1, rows);
        let columns = graph.offset(row, 1);
        let counters = [row, graph.counter(2, columns)];
        let (index, wanted) = random_index(&mut graph, counters, 3, &mut random);
        let bounds = graph.least(index, !0).zip(graph.most(index, !0));
        assert_eq!(graph.ty(index), Type::Index);

        let plan = plan_of(graph);
        let mut machine = Machine::new(&plan.graph, &plan, &[]);
        let mut values = Vec::new();
        for (row, column) in (0..ROWS).flat_map(|row| (0..=row).map(move |column| (row, column))) {
            (machine.counters[1], machine.counters[2]) = (row, column);
            values.extend(machine.evaluate(index));
        }
        assert_eq!(values, wanted);

        let (least, most) = plan.graph.range(index);
        assert!(
            values
                .iter()
                .all(|it| (least..=most).contains(&i128::from(*it)))
        );
        if let Some((least, most)) = bounds {
            let [least, most] = [least, most].map(|it| machine.evaluate(it).unwrap());
            assert!(values.iter().all(|it| (least..=most).contains(it)));
            bounded += 1;
        }
    }
    assert!(bounded > 400, "only {bounded} had bounds");
}
