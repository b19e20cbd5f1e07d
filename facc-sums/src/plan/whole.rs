//! The plan for a nest that does nothing but sum and store.

use super::variants::{Task, variants};
use super::{Form, Job, Plan, Setting, Store, overlap};
use crate::Refusal;
use crate::expression::{Graph, Id, Op, Rewriter, Type};
use crate::loops::{Claim, Fact, Write};

/// `results` are the values that the nest leaves in the variables that are read after it.
pub fn whole(
    mut setting: Setting,
    writes: &[Write],
    facts: &[Fact],
    results: &[Id],
) -> Result<Plan, Refusal> {
    let given = setting.inputs.len();
    if facts
        .iter()
        .any(|it| matches!(it.claim, Claim::Calls | Claim::MultipliesComplex))
    {
        return Err("it calls a function");
    }
    let writes = without_locals(&mut setting.graph, writes)?;

    let mut job = Job {
        counters: writes
            .first()
            .map(|it| it.counters.clone())
            .unwrap_or_default(),
        stores: Vec::new(),
    };
    for write in &writes {
        if write.counters != job.counters || !setting.graph.traits(write.value).has_fold {
            return Err("it also stores other things than sums");
        }
        job.stores.push(Store {
            address: write.address,
            value: write.value,
        });
    }

    let mut plain_results = Vec::new();
    for value in results {
        let address = setting.add_input("result", Type::Pointer);
        let store = Store {
            address,
            value: *value,
        };
        match (
            setting.graph.traits(*value).has_fold,
            job.counters.is_empty(),
        ) {
            (false, _) => plain_results.push(store),
            (true, true) => job.stores.push(store),
            (true, false) => return Err("its last sum is used after it"),
        }
    }
    if job.stores.is_empty() {
        return Err("it has no sum");
    }

    let mut facts = facts.to_vec();
    facts.retain(|fact| {
        !fact
            .access()
            .is_some_and(|it| is_local(&setting.graph, it.address))
    });
    let task = Task {
        job,
        facts: facts.clone(),
        premises: Vec::new(),
        conditions: writes.iter().map(|it| it.condition).collect(),
        also_computed: super::values(&plain_results),
        given,
        is_ahead: false,
        early: Vec::new(),
    };
    let variants = variants(&mut setting, task)?;

    // A variable that no iteration sets may not have a value yet, so it is better not read.
    let mut known = variants[0].guard.clone();
    known.retain(|it| variants.iter().all(|variant| variant.guard.contains(it)));
    let mut simplifier = Rewriter::assuming(&mut setting.graph, &known);
    for result in &mut plain_results {
        result.value = simplifier.apply(&mut setting.graph, result.value);
    }
    Ok(Plan {
        graph: setting.graph,
        inputs: setting.inputs,
        given,
        variants,
        form: Form::Whole {
            results: plain_results,
        },
        facts,
    })
}

pub(super) fn is_local(graph: &Graph, address: Id) -> bool {
    graph
        .base(address)
        .is_some_and(|base| matches!(graph.op(base), Op::Local(_)))
}

/// The writes that outlive the nest. Those to its own arrays have reached their readers, if each element has one writer.
pub(super) fn without_locals(graph: &mut Graph, writes: &[Write]) -> Result<Vec<Write>, Refusal> {
    let mut lasting = Vec::new();
    for write in writes {
        if !is_local(graph, write.address) {
            lasting.push(write.clone());
            continue;
        }

        let base = graph.base(write.address);
        let writers = writes
            .iter()
            .filter(|it| graph.base(it.address) == base)
            .count();
        let bytes = graph.bytes(graph.ty(write.value));
        let are_apart = overlap::are_distinct(graph, write.address, bytes, &write.counters);
        if writers > 1 || !are_apart.is_some_and(|it| graph.is_true(it)) {
            return Err("it uses a local array in a way that FACC cannot follow");
        }
    }
    Ok(lasting)
}
