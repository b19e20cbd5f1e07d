//! Makes one call with noise in every array, and has `layout` fit a DFT to what changed.

use super::Inference;
use super::layout::{Search, Seen};
use crate::harness::experiment;
use crate::harness::experiment::{CallLayout, Look, Script};
use crate::harness::probe::{Buffer, Call, Observation};
use crate::ir::Type;
use crate::operator::Shape;
use crate::operator::dft::Transform;
use crate::spec::{
    Argument, Interface, Number, Place, Port, RESULT, Recipe, Returns, Role, Root, is_in_plan,
};
use facc_core::reason::{Failure, Reason};

/// The longest fixed length that is found without being named.
const LONGEST_FIXED: usize = 4096;
/// So many steps take as long as it does to start a call.
const STEPS_OF_A_TRIAL: u64 = 200_000;
/// Each shape of window takes as long to look for as a DFT does, so only the likeliest calls are given that.
const WINDOW_TRIALS: usize = 6;
/// Of full scale. Noise must be loud for a transform that scales it down, and quiet for one that does not.
const LEVELS: [f64; 3] = [0.5, 0.125, 0.015];

pub(super) struct Fit {
    /// As it was made: the arrays of a plan that turned out to be tables are left alone.
    pub recipe: Recipe,
    pub interface: Interface,
    /// Its scale is the plain number that was measured.
    pub transform: Transform,
    pub returns: Returns,
    pub stores: Vec<(usize, i64)>,
    pub points: usize,
    pub error: f64,
    /// The most that the call, or one before it, took.
    pub steps: u64,
}

/// Gives `Failure::Wrong` if the call returned and was no DFT. A shape with rows asks for a square
/// transform in two dimensions.
pub(super) fn fit(
    inference: &mut Inference,
    recipe: &Recipe,
    shape: Shape,
    budget: u64,
) -> Result<Result<Fit, Failure>, Reason> {
    let longest = inference
        .named
        .iter()
        .copied()
        .fold(LONGEST_FIXED, usize::max);
    let shape = if recipe.is_fixed() {
        Shape {
            points: longest,
            ..shape
        }
    } else {
        shape
    };
    let (recipe, working) = blank_buffers(inference, recipe, &shape, budget)?;
    let is_whole = inference
        .candidate
        .ports
        .iter()
        .filter_map(Port::element)
        .all(|element| !element.scalar.is_float());
    let mut found = Err(Failure::Wrong);
    for level in &LEVELS[..if is_whole { LEVELS.len() } else { 1 }] {
        if matches!(found, Err(Failure::Wrong)) && recipe.arguments.contains(&Argument::Array) {
            found = attempt(inference, &recipe, &working, shape, budget, *level)?;
        }
    }
    Ok(found)
}

/// Of the arrays that a plan holds, the buffers are those that its constructor leaves blank. If it was given some,
/// the ports of those that it allocated are given too: they are for its working.
fn blank_buffers(
    inference: &mut Inference,
    recipe: &Recipe,
    shape: &Shape,
    budget: u64,
) -> Result<(Recipe, Vec<usize>), Reason> {
    let ports = &inference.candidate.ports;
    let look = |index: usize| {
        let (parent, offset) = ports[index]
            .within
            .filter(|_| is_in_plan(ports, index) && recipe.arguments[index] == Argument::Array)?;
        let member = Place::of(Root::Port(parent)).plus(offset as i64);
        Some((
            index,
            Look::Bytes(
                if matches!(ports[index].role, Role::Inline(_)) {
                    member
                } else {
                    member.follow()
                },
                64,
            ),
        ))
    };
    let (held, looks): (Vec<usize>, Vec<Look>) = (0..ports.len()).filter_map(look).unzip();
    let (mut recipe, mut allocated, mut is_given) = (recipe.clone(), Vec::new(), false);
    let has_spaces = recipe
        .setup_arguments()
        .any(|argument| matches!(argument, Argument::Space(_)));
    if !held.is_empty() {
        for (port, seen) in held.into_iter().zip(experiment::inspect(
            inference.probe,
            &recipe,
            shape,
            budget,
            &looks,
        )?) {
            if seen.bytes.is_empty()
                || ![0, 0xFF]
                    .iter()
                    .any(|blank| seen.bytes.iter().all(|byte| byte == blank))
            {
                recipe.arguments[port] = Argument::Left;
            } else if seen.bytes[0] == 0 {
                is_given |= has_spaces && matches!(ports[port].role, Role::Samples(_));
            } else {
                allocated.push(port);
            }
        }
    }
    Ok((recipe, if is_given { allocated } else { Vec::new() }))
}

fn attempt(
    inference: &mut Inference,
    recipe: &Recipe,
    working: &[usize],
    shape: Shape,
    budget: u64,
    level: f64,
) -> Result<Result<Fit, Failure>, Reason> {
    let mut ports = inference.candidate.ports.clone();
    let arrays: Vec<usize> = (0..ports.len())
        .filter(|port| recipe.arguments[*port] == Argument::Array)
        .collect();
    // A recursion may keep its halves behind the caller's samples.
    let may_spill = inference
        .candidate
        .effects
        .calls
        .contains(&inference.candidate.callee.id)
        && !recipe.is_fixed()
        && shape.rows == 1;
    let buffer = |&port: &usize| {
        let element = ports[port].element()?;
        let mut count = ((shape.points + 8)
            * element.length.clamp(if may_spill { 16 } else { 4 }, 16)
            + element.length)
            * shape.rows;
        if let Type::Array(_, bytes) = ports[port].slot.kind {
            count = count.min(bytes / element.scalar.bytes());
        }
        Some(Buffer {
            bytes: experiment::garbage(element.scalar, count, port, level),
            shift: 0,
            poison: false,
        })
    };
    let call = Call {
        buffers: arrays.iter().filter_map(buffer).collect(),
        ..Call::new(inference.entry(), Vec::new(), budget)
    };
    let mut script = Script::default();
    script.prepare(recipe, &shape, budget);
    let layout = script.call(
        call,
        &ports,
        recipe,
        &shape,
        &(0..arrays.len()).map(Some).collect::<Vec<_>>(),
    );
    let mut outcome = inference.probe.run(&script.calls)?;
    let steps = outcome
        .observations
        .iter()
        .map(|observation| observation.steps)
        .max()
        .unwrap_or(0);
    if inference.is_one_of_many && !inference.has_found {
        let is_long = matches!(outcome.failure, Some(Failure::Hangs | Failure::EatsMemory));
        *inference.trials += (if is_long { budget } else { steps } / STEPS_OF_A_TRIAL) as usize;
    }
    let (None, Some(observation), Some(call)) = (
        outcome.failure,
        outcome.observations.pop(),
        script.calls.pop(),
    ) else {
        return Ok(Err(outcome.failure.unwrap_or(Failure::Crashes)));
    };

    let block = |port: usize| {
        layout.blocks[port]
            .map(|peek| &observation.peeks[peek].bytes)
            .filter(|bytes| !bytes.is_empty())
    };
    for port in 0..ports.len() {
        let parent = ports[port]
            .within
            .and_then(|(parent, _)| ports.get(parent))
            .map(|parent| &parent.role);
        ports[port].role = match (&ports[port].role, parent) {
            (_, Some(Role::Unused)) => Role::Unused,
            (Role::NewSamples(_), Some(Role::NewRecord(_))) if block(port).is_none() => {
                Role::Stored
            }
            (_, Some(_)) if ports[port].is_new() && block(port).is_none() => {
                return Ok(Err(Failure::Wrong));
            }
            _ if ports[port].is_new() && block(port).is_none() => Role::Unused,
            (Role::Samples(_) | Role::Inline(_), _) if !arrays.contains(&port) => Role::Held,
            (role, _) => role.clone(),
        };
    }
    let given = arrays.iter().zip(&call.buffers).zip(&observation.buffers);
    let given = given.filter_map(|((port, before), after)| {
        Seen::new(&ports, *port, before.bytes.clone(), after)
    });
    let new = (0..ports.len())
        .filter_map(|port| Seen::new(&ports, port, vec![0xFF; block(port)?.len()], block(port)?));
    let seen: Vec<Seen> = given.chain(new).collect();
    let result = &inference.candidate.signature.result.kind;
    let Some((returns, stores)) = returns(result, &ports, recipe, &observation).zip(stores(
        &ports,
        &layout,
        &call,
        &observation,
    )) else {
        return Ok(Err(Failure::Wrong));
    };

    let counts = seen
        .iter()
        .flat_map(|array| [2, 1, 4].map(|share| array.changed.len() / share));
    // A real transform has one bin more than it has points, and an integer may stay as it was by chance.
    let counts = counts.flat_map(|count| {
        [
            count,
            count.saturating_sub(1),
            count + 1,
            Some(count.next_power_of_two())
                .filter(|n| n - count < 4)
                .unwrap_or(0),
        ]
    });
    let mut sizes: Vec<usize> = if recipe.is_fixed() {
        counts
            .filter(|size| (4..=shape.points).contains(size))
            .collect()
    } else {
        vec![shape.points]
    };
    let mut known = std::collections::BTreeSet::new();
    sizes.retain(|size| known.insert(*size));
    // What a hint calls scratch may hold a DFT on the way to the result, so it is looked at last.
    let is_hinted = |port: &usize| {
        inference
            .hints
            .iter()
            .any(|hint| hint.subject == ports[*port].subject())
    };
    let spared: Vec<usize> = arrays
        .iter()
        .copied()
        .filter(is_hinted)
        .filter(|port| ports[*port].within.is_some())
        .collect();
    let choices = (!spared.is_empty())
        .then(|| [working, &spared].concat())
        .into_iter()
        .chain([working.to_vec()]);
    for (working, points) in
        choices.flat_map(|working| sizes.iter().map(move |points| (working.clone(), *points)))
    {
        // The statements that taper are not needed in a region.
        let (working, is_whole) = (&working, inference.region().is_none());
        let mut search = Search {
            probe: inference.probe,
            ports: &ports,
            seen: &seen,
            shape: Shape { points, ..shape },
            may_spill,
            working,
            windows: [
                is_whole,
                is_whole && (inference.has_found || *inference.trials <= WINDOW_TRIALS),
            ],
        };
        if let Some((interface, transform, error)) = search.any(recipe.is_odd())? {
            return Ok(Ok(Fit {
                recipe: recipe.clone(),
                interface,
                transform,
                returns,
                stores,
                points,
                error,
                steps,
            }));
        }
    }
    Ok(Err(Failure::Wrong))
}

fn returns(
    result: &Type,
    ports: &[Port],
    recipe: &Recipe,
    observation: &Observation,
) -> Option<Returns> {
    let echoes = |index: &usize| {
        let is_alike = match (result, &ports[*index].slot.kind) {
            (Type::Pointer(_), Type::Pointer(_)) => observation.result != 0,
            (Type::Integer(_), Type::Integer(_)) => recipe.arguments[*index].dimension().is_some(),
            _ => false,
        };
        is_alike && observation.arguments[*index] == observation.result
    };
    match (result, (0..observation.arguments.len()).find(echoes)) {
        (_, Some(index)) => Some(Returns::Parameter(index)),
        (Type::Pointer(_), None) if observation.result != 0 => ports
            .iter()
            .any(|port| port.is_new() && port.within == Some((RESULT, 0)))
            .then_some(Returns::Block),
        _ => Some(Returns::Number(Number::constant(observation.result))),
    }
}

/// The members that the call set, with their values. Fails if one is a pointer to something unknown.
fn stores(
    ports: &[Port],
    layout: &CallLayout,
    call: &Call,
    observation: &Observation,
) -> Option<Vec<(usize, i64)>> {
    let mut all = Vec::new();
    for (index, port) in ports
        .iter()
        .enumerate()
        .filter(|(_, port)| matches!(port.role, Role::Number | Role::Stored))
    {
        let Some((parent, offset)) = port.within else {
            continue;
        };
        let value = layout
            .member(ports, index, observation)
            .filter(|value| port.slot.kind.is_number() || *value == 0)?;
        let before = layout.records[parent]
            .and_then(|buffer| port.slot.kind.decode(&call.buffers[buffer].bytes[offset..]));
        all.extend((before != Some(value)).then_some((index, value)));
    }
    Some(all)
}
