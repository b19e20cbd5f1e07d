//! The features of one library, each drawn on its own.

#![allow(
    missing_docs,
    reason = "most variants need no words beyond those of their enum"
)]

use crate::dice::Dice;
use crate::habit::{HABITS, Habit};
use crate::trap::{KINDS, Trap};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    C,
    Cpp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sample {
    Float,
    Double,
    Q15,
}

/// The algorithm.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Core {
    Radix2,
    Stockham,
    Recursive,
    MixedRadix,
    Quadratic,
}

impl Core {
    pub fn takes_any_size(self) -> bool {
        matches!(self, Core::MixedRadix | Core::Quadratic)
    }
}

/// Where the result goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Output {
    InPlace,
    Apart,
    Allocated,
}

/// What the caller holds between calls. Without a plan, the library's state is in static variables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holder {
    Nothing,
    /// An array of roots of unity, which the library fills.
    CallerTable,
    /// A plan in a library without a header. The caller declares the same struct itself.
    SourceStruct,
    /// A plan whose members the header shows.
    OpenStruct,
    IncompleteStruct,
    VoidPointer,
    /// The plan's address, as a `uintptr_t`.
    Integer,
    Class,
}

/// Where the roots of unity come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Roots {
    Computed,
    /// The plan's table, or the caller's.
    Table,
    /// A static table, which is refilled when the size changes.
    Cache,
}

/// Where the working arrays lie, if the transform needs any.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scratch {
    Stack,
    Heap,
    Static,
    /// A `std::vector` at file scope.
    Container,
    Plan,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Forward,
    Backward,
    /// An argument of the transform.
    Argument,
    /// An argument of the constructor.
    Planned,
}

/// What the transform does about bad arguments, before it returns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    Silent,
    Errno,
    Message,
    Exit,
    Throw,
    /// A message to a `FILE *` that the caller chooses.
    Stream,
    /// A call through a pointer that the caller sets.
    Handler,
    /// A `longjmp`.
    Jump,
}

#[derive(Clone, Debug)]
pub struct Recipe {
    pub seed: u64,
    pub traps: Vec<Trap>,
    pub habit: Option<Habit>,
    pub language: Language,
    pub sample: Sample,
    pub core: Core,
    /// Whether the core is a function of its own.
    pub has_core_function: bool,
    /// The largest size.
    pub limit: usize,
    pub is_real: bool,
    pub is_split: bool,
    pub has_stride: bool,
    pub output: Output,
    pub holder: Holder,
    pub roots: Roots,
    pub scratch: Scratch,
    pub direction: Direction,
    pub refusal: Refusal,
    /// Whether the function does other work too, so that only a region or a callee of it is a transform.
    pub is_host: bool,
    pub has_second_file: bool,
    /// Whether FACC guards the function itself. Otherwise the caller is pointed at the adapter.
    pub is_everywhere: bool,
}

impl Recipe {
    /// The traps are drawn first, and then libraries until one fits them all.
    pub fn new(seed: u64) -> Recipe {
        let mut dice = Dice::new(seed);
        let mut traps = draw_traps(&mut dice);
        loop {
            for _ in 0..2000 {
                let recipe = draw_library(seed, &traps, &mut dice);
                if recipe.is_possible() && traps.iter().all(|trap| trap.fits(&recipe)) {
                    return recipe;
                }
            }
            traps.pop();
        }
    }

    pub fn has(&self, trap: Trap) -> bool {
        self.traps.contains(&trap)
    }

    pub fn has_habit(&self, habit: Habit) -> bool {
        self.habit == Some(habit)
    }

    pub fn has_struct(&self) -> bool {
        self.has_plan() && self.holder != Holder::Class
    }

    pub fn has_plan(&self) -> bool {
        !matches!(self.holder, Holder::Nothing | Holder::CallerTable)
    }

    /// Whether the core can work in the output array.
    pub fn works_in_output(&self) -> bool {
        let is_wider_inside = self.has(Trap::DoubleInside) || self.has(Trap::LongDoubleInside);
        let has_strided_output = self.has_stride && self.output == Output::InPlace;
        !(self.is_real || self.is_split || has_strided_output || is_wider_inside)
    }

    /// Whether the core needs a second array.
    pub fn needs_spare(&self) -> bool {
        self.core != Core::Radix2
    }

    pub fn uses_scratch(&self, scratch: Scratch) -> bool {
        self.scratch == scratch && (self.needs_spare() || !self.works_in_output())
    }

    /// Whether calls with different plans and arrays may run at the same time.
    pub fn is_reentrant(&self) -> bool {
        let has_static_state = self.uses_scratch(Scratch::Static)
            || self.uses_scratch(Scratch::Container)
            || self.roots == Roots::Cache
            || self.refusal == Refusal::Jump
            || self.is_host;
        !has_static_state && self.traps.iter().all(|trap| trap.is_stateless())
    }

    /// Whether scratch is left in a plan that callers could look into, so that FACC must be told that none does.
    pub fn needs_scratch_hint(&self) -> bool {
        let is_opaque = matches!(self.holder, Holder::IncompleteStruct | Holder::VoidPointer);
        self.uses_scratch(Scratch::Plan) && !is_opaque && self.traps.is_empty()
    }

    /// Whether the core could be replaced on its own, in a function that is no transform. As a function, it must be
    /// given no scratch, and no table but one that a public function fills. A region must be C that reads no table.
    fn has_replaceable_core(&self) -> bool {
        if self.has_core_function {
            !self.needs_spare()
                && (self.roots == Roots::Computed || self.holder == Holder::CallerTable)
        } else {
            self.language == Language::C && self.roots == Roots::Computed
        }
    }

    fn is_possible(&self) -> bool {
        let is_cpp = self.language == Language::Cpp;
        let needs_cpp = self.holder == Holder::Class
            || self.refusal == Refusal::Throw
            || self.scratch == Scratch::Container;
        let needs_plan = self.scratch == Scratch::Plan || self.direction == Direction::Planned;
        let fits_roots = match self.holder {
            Holder::Nothing => self.roots != Roots::Table,
            Holder::CallerTable => self.roots == Roots::Table,
            _ => self.roots != Roots::Cache,
        };

        let conflicts = [
            needs_cpp && !is_cpp,
            needs_plan && !self.has_plan(),
            !fits_roots,
            self.habit.is_some_and(|habit| !habit.fits(self)),
            !self.is_everywhere && (is_cpp || self.is_host),
            self.is_split && self.output == Output::Allocated,
            self.is_real && (self.output == Output::InPlace || self.is_split),
            self.is_real && self.direction != Direction::Forward,
            self.sample == Sample::Q15
                && (self.core != Core::Radix2 || self.is_real || self.is_host),
            self.core == Core::Quadratic && self.limit > 256,
            self.scratch == Scratch::Stack && self.limit > 4096,
            self.is_host && self.traps.is_empty() && !self.has_replaceable_core(),
            self.holder == Holder::Class && self.needs_scratch_hint(),
        ];
        !conflicts.contains(&true)
    }
}

fn draw_traps(dice: &mut Dice) -> Vec<Trap> {
    let mut traps: Vec<Trap> = Vec::new();
    for _ in 0..dice.pick(&[0, 0, 0, 1, 1, 1, 1, 1, 2, 3]) {
        let (_, of_kind) = dice.pick(&KINDS);
        let trap = dice.pick(of_kind);
        if traps.iter().all(|other| trap.goes_with(*other)) {
            traps.push(trap);
        }
    }
    traps
}

fn draw_library(seed: u64, traps: &[Trap], dice: &mut Dice) -> Recipe {
    use {Core::*, Direction::*, Holder::*, Refusal::*};

    // FACC's experiments take time in step with the limit, so most are small.
    let limit = if dice.percent(3) {
        dice.pick(&[4096, 4096, 32768])
    } else {
        dice.pick(&[256, 256, 256, 512, 1024])
    };
    let holders = [
        Nothing,
        Nothing,
        Nothing,
        CallerTable,
        SourceStruct,
        OpenStruct,
        IncompleteStruct,
        VoidPointer,
        Integer,
        Class,
        Class,
    ];

    Recipe {
        seed,
        traps: traps.to_vec(),
        habit: if dice.percent(55) {
            Some(dice.pick(&HABITS))
        } else {
            None
        },
        language: if dice.percent(12) {
            Language::Cpp
        } else {
            Language::C
        },
        sample: dice.pick(&[
            Sample::Float,
            Sample::Float,
            Sample::Float,
            Sample::Double,
            Sample::Double,
            Sample::Q15,
        ]),
        core: dice.pick(&[Radix2, Radix2, Stockham, Recursive, MixedRadix, Quadratic]),
        has_core_function: dice.percent(30),
        limit,
        is_real: dice.percent(45),
        is_split: dice.percent(30),
        has_stride: dice.percent(12),
        output: dice.pick(&[
            Output::InPlace,
            Output::InPlace,
            Output::Apart,
            Output::Apart,
            Output::Allocated,
        ]),
        holder: dice.pick(&holders),
        roots: dice.pick(&[
            Roots::Computed,
            Roots::Computed,
            Roots::Table,
            Roots::Table,
            Roots::Table,
            Roots::Cache,
        ]),
        scratch: dice.pick(&[
            Scratch::Stack,
            Scratch::Heap,
            Scratch::Heap,
            Scratch::Static,
            Scratch::Container,
            Scratch::Plan,
        ]),
        direction: dice.pick(&[Forward, Forward, Backward, Argument, Planned]),
        refusal: dice.pick(&[
            Silent, Silent, Errno, Message, Exit, Throw, Stream, Handler, Jump,
        ]),
        is_host: dice.percent(if traps.is_empty() { 30 } else { 8 }),
        has_second_file: dice.percent(20),
        is_everywhere: dice.percent(75),
    }
}
