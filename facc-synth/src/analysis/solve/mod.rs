//! An abstract interpreter: follows samples, pointers and constants from one entry point through all its callees.
//!
//! Every register holds a [`Value`] that covers all that it could be at run time. The solver evaluates each
//! reachable instruction again and again until no value grows. One more pass over this fixed point makes the checks
//! that rest on the absence of a fact, such as "this pointer points to nothing known".
//!
//! A function gets one [`Frame`] for each place that calls it, so a helper that sees samples at one call and twiddle
//! factors at another does not confuse them. Branches on known constants are folded, so a `printf` behind a flag that
//! nothing sets is not held against the function.
//!
//! There are two kinds of finding. A *hazard* means that the function must not even be run, as when it calls
//! `system`. An *objection* means that it may be run but not replaced, as when it branches on a sample.

mod access;
mod addresses;
mod agenda;
mod bases;
mod boundary;
mod calls;
mod comparisons;
mod control;
mod error_paths;
mod evaluate;
mod influence;
mod library;
mod loads;
mod logging;
mod lookups;
mod numbers;
mod own_plans;
mod reports;
mod settings;
mod signs;
mod untried;

use super::effects::{Access, Assumptions, Effects};
use super::known::{Known, Points};
use super::layout::{Layout, Symbol};
use super::memory::{Memory, Object, Value};
use super::uses::Uses;
use crate::ir::{BlockId, Body, FunctionId, Instruction, MOST_INSTRUCTIONS, Program, Register};
use facc_core::config::MAX_POINTS;
use facc_core::reason::{Location, Reason, SampleUse};
use std::collections::{BTreeSet, HashMap};

/// The loop depth that counts as nested. Deeper nests are not told apart from it.
const NESTED: usize = 2;

/// The work after which an analysis is given up. It is a count, so that the machine's load changes no verdict.
const WORK_LIMIT: u64 = 4_000_000;
/// The lower limit for a function that already has a hazard or an objection, and so will not be replaced.
const WORK_LIMIT_AFTER_FAULT: u64 = 400_000;

/// An index into `Solver::frames`.
type FrameId = usize;

/// The frame of the function that is being analysed.
const ENTRY: FrameId = 0;

/// How control reaches a block.
#[derive(Clone, Default)]
struct Arrival {
    /// The predecessors whose edge to this block can be taken.
    from: BTreeSet<BlockId>,
    /// Whether a sample decides if the block runs.
    is_optional: bool,
    /// Whether a sample decides which predecessor the block is reached from.
    is_chosen: bool,
}

/// The state of one function, as called from one place.
struct Frame<'p> {
    function: FunctionId,
    body: &'p Body,
    layout: &'p Layout,
    /// For each block, the frames that its calls have entered.
    entered: Vec<Vec<calls::Entered>>,
    /// The frame that first called this one.
    caller: FrameId,
    /// All frames that call it, each with the block of the call.
    callers: BTreeSet<(FrameId, BlockId)>,
    /// The instruction that calls it. The entry point has none.
    call: Option<&'p Instruction>,
    /// How many loops its callers are in, up to `NESTED`.
    outer_loops: usize,
    /// For a function of the standard library, the place in the user's sources that led to it. Findings are reported
    /// there, and not in a system header.
    user_location: Option<Location>,
    registers: Vec<Value>,
    /// One for each block.
    arrivals: Vec<Arrival>,
    /// For each block, whether it is on the `agenda`, and the work that it last took.
    is_stale: Vec<bool>,
    work: Vec<u64>,
    result: Value,
}

/// The blocks that a pass evaluates.
#[derive(Clone, Copy)]
enum Blocks {
    Stale,
    All,
}

/// An instruction in a frame.
#[derive(Clone, Copy)]
struct Site<'p> {
    frame: FrameId,
    block: BlockId,
    instruction: &'p Instruction,
}

struct Solver<'p> {
    program: &'p Program,
    uses: &'p Uses<'p>,
    given: &'p Assumptions,
    points: Points,
    frames: Vec<Frame<'p>>,
    callees: HashMap<calls::CallKey, FrameId>,
    memory: Memory,
    readers: agenda::Readers,
    /// The length in bytes of each block from `malloc` or `calloc`, by the call that allocates it.
    lengths: HashMap<(FrameId, Register), Known>,
    /// Whether any print call is reachable, even one that is followed by an exit.
    calls_print: bool,
    /// The objection to the first exit handler that is registered. It applies only if something may print.
    exit_handler: Option<Reason>,
    landmarks: error_paths::Landmarks,
    masks: signs::Masks,
    /// For a block with a phi, the blocks whose branches decide its value.
    deciding: HashMap<(FunctionId, BlockId), Vec<BlockId>>,
    /// The stores to lasting memory, in a logged analysis.
    stores: Vec<untried::Store>,
    own_accesses: own_plans::Accesses,
    effects: Effects,
    /// Whether the current pass has learnt anything, so that another is needed.
    changed: bool,
    /// Set for the last pass. Values no longer grow then, so the absence of a fact means something.
    settled: bool,
    /// Counts the instructions of all passes, skipped or not, and the pointers that they handled.
    work: u64,
}

/// Finds all that `function` can do when its arguments are as `given` says.
pub(crate) fn analyse(uses: &Uses, function: FunctionId, given: &Assumptions) -> Effects {
    let answer = uses.answers.place(function, given);
    answer.get_or_init(|| solve(uses, function, given)).clone()
}

fn solve(uses: &Uses, function: FunctionId, given: &Assumptions) -> Effects {
    let mut solver = Solver::new(uses, given);
    if solver.body_of(function).is_too_long {
        solver.add_hazard(too_long(None));
        return solver.give_up();
    }

    solver.add_frame(function);
    if !solver.bind_parameters() {
        solver.effects.hazard = Some(Reason::Unfollowed {
            what: "its way of passing arguments".into(),
            at: None,
        });
        return solver.effects;
    }

    while solver.changed {
        solver.changed = false;
        solver.pass(Blocks::Stale);
        if !solver.changed {
            let work = solver.work;
            solver.pass(Blocks::All);
            solver.work = work;
        }
        if solver.should_give_up() {
            return solver.give_up();
        }
    }
    solver.finish()
}

/// The hazard of a function that is too long to analyse. `at` is the place that calls it.
fn too_long(at: Option<Location>) -> Reason {
    let what = format!("a function of more than {MOST_INSTRUCTIONS} instructions");
    Reason::Unfollowed { what, at }
}

impl<'p> Solver<'p> {
    fn new(uses: &'p Uses<'p>, given: &'p Assumptions) -> Solver<'p> {
        Solver {
            program: uses.program,
            uses,
            given,
            points: given.points.clone().unwrap_or(1..=MAX_POINTS as i64),
            frames: Vec::new(),
            callees: HashMap::new(),
            memory: Memory::default(),
            readers: agenda::Readers::new(),
            lengths: HashMap::new(),
            calls_print: false,
            exit_handler: None,
            landmarks: error_paths::Landmarks::default(),
            masks: signs::Masks::default(),
            deciding: HashMap::new(),
            stores: Vec::new(),
            own_accesses: own_plans::Accesses::default(),
            effects: Effects {
                inputs: vec![Access::default(); given.inputs.len()],
                ..Effects::default()
            },
            changed: true,
            settled: false,
            work: 0,
        }
    }

    fn add_frame(&mut self, function: FunctionId) -> FrameId {
        let body = self.body_of(function);
        self.frames.push(Frame {
            function,
            body,
            layout: self.uses.answers.layout(function, body),
            entered: vec![Vec::new(); body.blocks.len()],
            is_stale: vec![true; body.blocks.len()],
            work: vec![0; body.blocks.len()],
            caller: ENTRY,
            callers: BTreeSet::new(),
            call: None,
            outer_loops: 0,
            user_location: None,
            registers: vec![Value::default(); body.registers],
            arrivals: vec![Arrival::default(); body.blocks.len()],
            result: Value::default(),
        });
        self.changed = true;
        self.frames.len() - 1
    }

    fn body_of(&self, function: FunctionId) -> &'p Body {
        let body = self.program.functions[function].body.as_ref();
        body.expect("only definitions get a frame")
    }

    fn body(&self, frame: FrameId) -> &'p Body {
        self.frames[frame].body
    }

    fn is_reached(&self, frame: FrameId, block: BlockId) -> bool {
        block == 0 || !self.frames[frame].arrivals[block].from.is_empty()
    }

    fn layout(&self, frame: FrameId) -> &'p Layout {
        self.frames[frame].layout
    }

    fn symbol(&self, function: FunctionId) -> Symbol {
        self.uses.answers.symbol(self.program, function)
    }

    fn can_return_from(&self, site: Site) -> bool {
        self.layout(site.frame).can_return[site.block]
    }

    /// Evaluates the reachable ones of these blocks once, including those of frames that are added on the way.
    fn pass(&mut self, blocks: Blocks) {
        let mut frame = ENTRY;
        while frame < self.frames.len() && !self.should_give_up() {
            for block in 0..self.body(frame).blocks.len() {
                if matches!(blocks, Blocks::Stale) && !self.frames[frame].is_stale[block] {
                    self.work += self.frames[frame].work[block];
                } else {
                    self.evaluate_block(frame, block);
                }
            }
            frame += 1;
        }
    }

    fn evaluate_block(&mut self, frame: FrameId, block: BlockId) {
        self.frames[frame].is_stale[block] = false;
        if !self.is_reached(frame, block) {
            return;
        }

        let work_before = self.work;
        for instruction in &self.body(frame).blocks[block].instructions {
            self.step(Site {
                frame,
                block,
                instruction,
            });
        }
        self.frames[frame].work[block] = self.work - work_before;
    }

    fn step(&mut self, site: Site<'p>) {
        let mut value = self.evaluate(site);
        if self.follows_influences() {
            self.add_influences(site, &mut value);
        }
        if self.given.settings.is_some() {
            self.follow_settings(site, &mut value);
        }
        if self.settled {
            self.log_use(site);
        }
        self.work += 1 + value.pointers.len() as u64;
        if let Some(result) = site.instruction.result
            && self.frames[site.frame].registers[result].join(&value)
        {
            self.register_has_grown(site.frame, result);
        }
    }

    fn should_give_up(&self) -> bool {
        if self.settled {
            return false;
        }
        let has_hazard = self.effects.hazard.is_some();
        if has_hazard && self.given.is_safe_or_nothing {
            return true;
        }

        if has_hazard || self.effects.objection.is_some() {
            self.work > WORK_LIMIT_AFTER_FAULT
        } else {
            self.work > WORK_LIMIT
        }
    }

    /// The code that was not reached yet may do anything, so an unfinished analysis always has a hazard.
    fn give_up(self) -> Effects {
        let mut effects = self.effects;
        if effects.hazard.is_none() {
            effects.hazard = Some(effects.objection.clone().unwrap_or(Reason::TooLarge));
        }
        effects.unfinished = true;
        effects.prints = true;
        effects
    }

    /// Makes the last pass over the fixed point, and sums up what the call leaves behind.
    fn finish(mut self) -> Effects {
        self.settled = true;
        self.start_log();
        self.find_judged_frames();
        self.pass(Blocks::All);
        self.check_masks();
        self.judge_results();
        self.log_escapes();
        self.judge_own_plans();
        if !self.stores.is_empty() || self.uses_globals() {
            let failing = self.error_paths();
            self.log_untried_stores(&failing);
            self.set_error_paths_aside(&failing);
        }

        if self.calls_print
            && let Some(reason) = self.exit_handler.take()
        {
            self.add_objection(reason);
        }

        for pointer in self.memory.pointers() {
            match pointer.object {
                Object::Function(id) => {
                    self.effects.code.insert(id);
                }
                Object::Global(id) if !self.uses.is_constant(id) => self.effects.lends = true,
                _ => {}
            }
        }
        self.effects.work = self.work;
        self.effects
    }

    fn location(&self, site: Site) -> Option<Location> {
        let frame = &self.frames[site.frame];
        match &frame.user_location {
            Some(location) => Some(location.clone()),
            None => self.program.location(frame.function, site.instruction),
        }
    }

    /// Records why the function must not be replaced. The first reason is the one that is reported.
    fn add_objection(&mut self, reason: Reason) {
        self.effects.objection.get_or_insert(reason);
        self.effects.only_matches_samples = false;
    }

    /// Records why the function must not be run. The first reason is the one that is reported.
    fn add_hazard(&mut self, reason: Reason) {
        self.effects.hazard.get_or_insert(reason);
    }

    /// Objects that a sample is used in a way that no linear transform needs. Experiments cannot try every sample, so
    /// they could miss the one at which the function behaves differently.
    fn misuses_sample(&mut self, site: Site, how: SampleUse) {
        let at = self.location(site);
        self.add_objection(Reason::DependsOnSamples { how, at });
    }

    /// Objects to a side effect that an adapter would drop.
    fn has_side_effect(&mut self, site: Site, what: &'static str) {
        let at = self.location(site);
        self.add_objection(Reason::Effect { what, at });
    }

    /// Records the hazard of code whose effects are unknown.
    fn cannot_follow(&mut self, site: Site, what: &str) {
        self.add_hazard(Reason::Unfollowed {
            what: what.into(),
            at: self.location(site),
        });
    }

    /// Records the hazard of a symbol that the sources do not define.
    fn uses_external(&mut self, site: Site, name: &str) {
        self.add_hazard(Reason::External {
            name: name.into(),
            at: self.location(site),
        });
    }

    /// Records the hazard of a symbol for which the linker may choose another definition, or none.
    fn uses_overridable(&mut self, site: Site, name: &str) {
        self.add_hazard(Reason::Overridable {
            name: name.into(),
            at: self.location(site),
        });
    }
}
