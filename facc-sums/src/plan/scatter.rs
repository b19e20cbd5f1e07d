//! Convolutions that add each input's share to several outputs, as `y[i + k] += x[i] * h[k]` does.
//!
//! Each output gets its terms in the order of the outer loop. So it is a sum over that loop, in which `k` follows from `i`.

use crate::expression::{Graph, Id, MOST_LOOPS, Op, Rewriter};
use crate::loops::Write;

/// The same write with one sum for each output. `None` unless it has this form.
pub fn gathered(graph: &mut Graph, write: &Write) -> Option<Write> {
    let [others @ .., outer, inner] = &write.counters[..] else {
        return None;
    };
    let (ty, counts) = (
        graph.ty(write.value),
        [*outer, *inner].map(|it| graph.count_of(it)),
    );
    let old = graph.load(0, write.address, ty);
    let stride = graph
        .constant_stride(write.address, *inner)
        .filter(|it| *it != 0)?;
    let is_convolution = graph.constant_stride(write.address, *outer) == Some(stride)
        && stride.abs() >= graph.bytes(ty)
        && graph.below(&[write.value]).contains(&old)
        && counts.iter().all(|it| graph.is_invariant(*it));
    if !is_convolution || graph.traits(write.value).has_fold || !graph.is_true(write.condition) {
        return None;
    }

    let length = graph.combine(&[(counts[0], 1), (counts[1], 1)], -1);
    let (output, zero) = (graph.counter(MOST_LOOPS, length), graph.number(0));
    let at_output = |graph: &mut Graph, id: Id| {
        Rewriter::new(&[(*outer, zero), (*inner, output)]).apply(graph, id)
    };

    let (earliest, beyond) = (
        graph.combine(&[(output, 1), (counts[1], -1)], 1),
        graph.offset(output, 1),
    );
    let (first, end) = (
        graph.larger(earliest, zero),
        graph.smaller(beyond, counts[0]),
    );
    let terms = graph.minus(end, first);
    let term = graph.counter(graph.loop_of(*outer), terms);
    let input = graph.plus(first, term);
    let tap = graph.minus(output, input);

    let partial = graph.leaf(Op::Partial(graph.loop_of(*outer)), ty);
    let step =
        Rewriter::new(&[(old, partial), (*outer, input), (*inner, tap)]).apply(graph, write.value);
    let start = at_output(graph, old);
    let are_entered = counts.map(|count| graph.reaches(count, 1));
    graph.needs.clear();
    Some(Write {
        address: at_output(graph, write.address),
        counters: [others, &[output]].concat(),
        value: graph.fold(term, start, step),
        condition: graph.and(&are_entered),
    })
}
