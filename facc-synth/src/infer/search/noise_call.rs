//! Calls a function whose interface is not known yet, with ample noise in every array, and notes what it did.

use crate::harness::experiment::{self, CallLayout, Script};
use crate::harness::probe::{Buffer, Call, Observation, Reply};
use crate::infer::evidence::ArrayChange;
use crate::infer::{Inference, Tested};
use crate::ir::Type;
use crate::operator::Shape;
use crate::spec::{Argument, Number, Port, RESULT, Recipe, Returns, Role};
use facc_core::reason::Failure;

/// So many steps take as long as it does to start a call.
const STEPS_OF_A_TRIAL: u64 = 200_000;

/// What a call did.
pub(super) struct Observed {
    /// The candidate's ports, with the roles that this call has shown them to have.
    pub ports: Vec<Port>,
    /// The arrays that were passed, and then those that the call allocated.
    pub arrays: Vec<ArrayChange>,
    pub returns: Returns,
    /// The members that it set, by port.
    pub stores: Vec<(usize, i64)>,
    /// The most steps that the call, or one of its setup, took.
    pub steps: u64,
}

/// A call that returned.
struct Returned<'a> {
    recipe: &'a Recipe,
    /// The port of each of the call's buffers.
    passed: Vec<usize>,
    call: Call,
    layout: CallLayout,
    observation: Observation,
}

/// Whether the function is a recursion, which may keep its halves behind the caller's samples.
pub(super) fn may_spill(inference: &Inference, recipe: &Recipe, shape: &Shape) -> bool {
    let candidate = inference.candidate;
    candidate.effects.calls.contains(&candidate.callee.id)
        && !recipe.is_fixed()
        && shape.all_rows() == 1
}

/// Gives `Failure::Wrong` if the call returned something that no adapter could. Integer noise is at `level`.
pub(super) fn observe(
    inference: &mut Inference,
    recipe: &Recipe,
    shape: &Shape,
    budget: u64,
    level: f64,
) -> Tested<Observed> {
    let ports = &inference.candidate.ports;
    let may_spill = may_spill(inference, recipe, shape);
    let mut call = Call::new(inference.entry(), Vec::new(), budget);
    let mut passed = Vec::new();
    let mut targets = Vec::new();
    for port in 0..ports.len() {
        if recipe.arguments[port] == Argument::Array {
            call.buffers
                .extend(buffer(ports, port, shape, may_spill, level));
            targets.push(Some(passed.len()));
            passed.push(port);
        }
    }

    let mut script = Script::default();
    script.prepare(recipe, shape, budget);
    let layout = script.call(call, ports, recipe, shape, &targets);
    let mut reply = inference.probe.run(&script.calls)?;
    let steps = reply
        .observations
        .iter()
        .map(|it| it.steps)
        .max()
        .unwrap_or(0);
    charge_for_steps(inference, &reply, steps, budget);

    if let Some(failure) = reply.failure {
        return Ok(Err(failure));
    }
    let (Some(call), Some(observation)) = (script.calls.pop(), reply.observations.pop()) else {
        return Ok(Err(Failure::Crashes));
    };
    let returned = Returned {
        recipe,
        passed,
        call,
        layout,
        observation,
    };
    Ok(returned.observed(inference, steps).ok_or(Failure::Wrong))
}

/// Noise for one array, with room for any layout that is recognised.
fn buffer(
    ports: &[Port],
    port: usize,
    shape: &Shape,
    may_spill: bool,
    level: f64,
) -> Option<Buffer> {
    let element = ports[port].element()?;
    let per_point = if may_spill {
        16
    } else {
        element.length.clamp(4, 16)
    };
    let mut count = ((shape.points + 8) * per_point + element.length) * shape.all_rows();
    if let Type::Array(_, bytes) = ports[port].slot.kind {
        count = count.min(bytes / element.scalar.bytes());
    }

    Some(Buffer {
        bytes: experiment::garbage(element.scalar, count, port, level),
        shift: 0,
        poison: false,
    })
}

/// In a large library, a slow call counts as several trials.
fn charge_for_steps(inference: &mut Inference, reply: &Reply, steps: u64, budget: u64) {
    if inference.is_one_of_many && !inference.has_found {
        let spent = match reply.failure {
            Some(Failure::Hangs | Failure::EatsMemory) => budget,
            _ => steps,
        };
        *inference.trials += (spent / STEPS_OF_A_TRIAL) as usize;
    }
}

impl Returned<'_> {
    fn observed(&self, inference: &Inference, steps: u64) -> Option<Observed> {
        let ports = self.settle_roles(inference.candidate.ports.clone())?;
        Some(Observed {
            arrays: self.arrays(&ports),
            returns: self.returns(&inference.candidate.signature.result.kind, &ports)?,
            stores: self.stores(&ports)?,
            ports,
            steps,
        })
    }

    /// The contents of the block that the call allocated for a port, if it did.
    fn block(&self, port: usize) -> Option<&[u8]> {
        let bytes = &self.observation.peeks[self.layout.blocks[port]?].bytes;
        if bytes.is_empty() { None } else { Some(bytes) }
    }

    /// The analysis says what a function may allocate, and this call shows what it does. Gives `None` if
    /// it leaves no block where one belongs.
    fn settle_roles(&self, mut ports: Vec<Port>) -> Option<Vec<Port>> {
        for index in 0..ports.len() {
            let port = &ports[index];
            let parent = port.parent().and_then(|parent| ports.get(parent));
            let is_missing = port.is_new() && self.block(index).is_none();

            ports[index].role = match (&port.role, parent.map(|parent| &parent.role)) {
                (_, Some(Role::Unused)) => Role::Unused,
                (Role::NewSamples(_), Some(Role::NewRecord(_))) if is_missing => Role::Stored,
                (_, Some(_)) if is_missing => return None,
                (_, None) if is_missing => Role::Unused,
                (Role::Samples(_) | Role::Inline(_), _) if !self.passed.contains(&index) => {
                    Role::Held
                }
                _ => continue,
            };
        }
        Some(ports)
    }

    fn arrays(&self, ports: &[Port]) -> Vec<ArrayChange> {
        let mut arrays = Vec::new();
        let buffers = self.call.buffers.iter().zip(&self.observation.buffers);
        for (&port, (before, after)) in self.passed.iter().zip(buffers) {
            arrays.extend(ArrayChange::new(ports, port, before.bytes.clone(), after));
        }

        // The probe's `malloc` fills a new block with ones.
        for port in 0..ports.len() {
            if let Some(block) = self.block(port) {
                arrays.extend(ArrayChange::new(
                    ports,
                    port,
                    vec![0xFF; block.len()],
                    block,
                ));
            }
        }
        arrays
    }

    /// Gives `None` if the result is a pointer to something unknown.
    fn returns(&self, kind: &Type, ports: &[Port]) -> Option<Returns> {
        let result = self.observation.result;
        for (index, argument) in self.observation.arguments.iter().enumerate() {
            let may_be_echoed = match (kind, &ports[index].slot.kind) {
                (Type::Pointer(_), Type::Pointer(_)) => result != 0,
                (Type::Integer(_), Type::Integer(_)) => {
                    self.recipe.arguments[index].dimension().is_some()
                }
                _ => false,
            };
            if may_be_echoed && *argument == result {
                return Some(Returns::Parameter(index));
            }
        }

        // An adapter can make only a vector that has elements.
        if kind.is_vector() {
            let has_block = matches!(ports.last()?.role, Role::NewSamples(_));
            return has_block.then_some(Returns::Block);
        }
        if !matches!(kind, Type::Pointer(_)) || result == 0 {
            return Some(Returns::Number(Number::constant(result)));
        }
        let is_new_block = ports
            .iter()
            .any(|port| port.is_new() && port.within == Some((RESULT, 0)));
        is_new_block.then_some(Returns::Block)
    }

    /// The members that the call set, with their values. Gives `None` if one points to something unknown.
    fn stores(&self, ports: &[Port]) -> Option<Vec<(usize, i64)>> {
        let mut stores = Vec::new();
        for (index, port) in ports.iter().enumerate() {
            let (Role::Number | Role::Stored, Some((parent, offset))) = (&port.role, port.within)
            else {
                continue;
            };

            let value = self.layout.member(ports, index, &self.observation)?;
            if !port.slot.kind.is_number() && value != 0 {
                return None;
            }
            let before = match self.layout.records[parent] {
                Some(buffer) => port
                    .slot
                    .kind
                    .decode(&self.call.buffers[buffer].bytes[offset..]),
                None => None,
            };
            if before != Some(value) {
                stores.push((index, value));
            }
        }
        Some(stores)
    }
}
