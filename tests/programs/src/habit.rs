//! Habits: harmless ways of real libraries, which should not keep FACC from replacing a transform.

use crate::recipe::{Holder, Language, Output, Recipe, Sample};

/// A library has at most one. Some [traps](crate::trap::Trap) are a habit with a twist.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(
    missing_docs,
    reason = "the function that writes each one, in generate/habits.rs, describes it"
)]
pub enum Habit {
    Gain,
    LengthByPointer,
    StatusByPointer,
    ReturnsStages,
    ManyConstructors,
    SizedLater,
    CallerComputesTable,
    LoopPragmas,
    ThreadLocalFlag,
}

/// Each is equally likely to be drawn.
pub const HABITS: [Habit; 9] = [
    Habit::Gain,
    Habit::LengthByPointer,
    Habit::StatusByPointer,
    Habit::ReturnsStages,
    Habit::ManyConstructors,
    Habit::SizedLater,
    Habit::CallerComputesTable,
    Habit::LoopPragmas,
    Habit::ThreadLocalFlag,
];

impl Habit {
    /// Whether such a library can have this habit.
    pub(crate) fn fits(self, recipe: &Recipe) -> bool {
        let is_float = recipe.sample != Sample::Q15;
        match self {
            Habit::Gain => is_float,
            Habit::LengthByPointer => !recipe.has_plan(),
            Habit::StatusByPointer => !recipe.has_plan() && recipe.language == Language::C,
            Habit::ReturnsStages => {
                recipe.output != Output::Allocated && !recipe.core.takes_any_size()
            }
            Habit::ManyConstructors | Habit::SizedLater => recipe.has_struct(),
            Habit::CallerComputesTable => {
                recipe.holder == Holder::CallerTable && is_float && !recipe.is_host
            }
            Habit::LoopPragmas | Habit::ThreadLocalFlag => true,
        }
    }
}
