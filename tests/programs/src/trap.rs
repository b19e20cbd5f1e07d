//! Traps: what a library may have beside its transform that an adapter could overlook.

use crate::habit::Habit;
use crate::recipe::{Holder, Language, Output, Recipe, Refusal, Sample, Scratch};

/// A library that has a trap may be kept or accelerated, but its caller must see no difference.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(
    missing_docs,
    reason = "the function that writes each one, in generate/traps, describes it"
)]
pub enum Trap {
    Percentage,
    OptionsByPointer,
    OptionsByValue,
    OptionString,
    PlainSetter,
    ChainedSetter,
    FreeingSetter,
    CastSetter,
    DistantSetter,
    ModeFlag,
    NullInput,
    ZeroLength,
    ReturnedPointer,
    OutPointer,
    CopyingGetter,
    IntegerGetter,
    PrintingGetter,
    CallerReads,
    Mutex,
    SpinLock,
    AtomicCounter,
    WeakConstant,
    WeakFunction,
    GccSetter,
    GccMacro,
    Touching,
    Alignment,
    NanGap,
    QuietInput,
    Padding,
    DoubleInside,
    LongDoubleInside,
    CallerWrites,
    Limiter,
    MissingSample,
    TypeTrait,
    Fork,
    Signal,
    Callback,
    RareError,
    TwinHeaders,
    BentGain,
    RememberedGain,
    WrittenLength,
    InheritedStatus,
    OddConstructor,
    CountedResize,
    RoughTable,
    LatchedError,
    LatchedSize,
    StaleInPlace,
    StaleMisaligned,
    StaleAtStride,
    StaleAtSize,
}

/// The traps by kind. A library draws a kind first, so each kind is equally likely.
pub const KINDS: [(&str, &[Trap]); 20] = {
    use Trap::*;
    [
        (
            "options",
            &[Percentage, OptionsByPointer, OptionsByValue, OptionString],
        ),
        (
            "setters",
            &[
                PlainSetter,
                ChainedSetter,
                FreeingSetter,
                CastSetter,
                DistantSetter,
            ],
        ),
        ("modes", &[ModeFlag, NullInput, ZeroLength, LatchedSize]),
        (
            "getters",
            &[
                ReturnedPointer,
                OutPointer,
                CopyingGetter,
                IntegerGetter,
                PrintingGetter,
                CallerReads,
            ],
        ),
        ("locks", &[Mutex, SpinLock, AtomicCounter]),
        (
            "linking",
            &[WeakConstant, WeakFunction, GccSetter, GccMacro],
        ),
        ("conditions", &[Touching, Alignment, NanGap, QuietInput]),
        ("padding", &[Padding]),
        ("precision", &[DoubleInside, LongDoubleInside]),
        ("caller-writes", &[CallerWrites]),
        ("strict-math", &[Limiter, MissingSample]),
        ("type-traits", &[TypeTrait]),
        ("interruptions", &[Fork, Signal]),
        ("callbacks", &[Callback]),
        ("error-paths", &[RareError, LatchedError]),
        ("headers", &[TwinHeaders]),
        ("gains", &[BentGain, RememberedGain]),
        ("side-results", &[WrittenLength, InheritedStatus]),
        ("origins", &[OddConstructor, CountedResize, RoughTable]),
        (
            "leftovers",
            &[StaleInPlace, StaleMisaligned, StaleAtStride, StaleAtSize],
        ),
    ]
};

impl Trap {
    /// The name of its kind.
    pub fn kind(self) -> &'static str {
        KINDS
            .iter()
            .find(|(_, traps)| traps.contains(&self))
            .expect("every trap has a kind")
            .0
    }

    /// Whether `name` is that of the trap or of its kind.
    pub fn is_called(self, name: &str) -> bool {
        name == self.kind() || name == format!("{self:?}")
    }

    /// Whether this trap can be added to such a library, and a legal caller can spring it.
    pub(crate) fn fits(self, recipe: &Recipe) -> bool {
        use Trap::*;
        let is_float = recipe.sample != Sample::Q15;
        let has_struct = recipe.has_struct();
        let shows_layout = matches!(recipe.holder, Holder::SourceStruct | Holder::OpenStruct);
        // Memory from `malloc` would have no value before the first call.
        let keeps_samples = !recipe.works_in_output() && recipe.scratch == Scratch::Static;

        match self {
            Percentage | OptionString => recipe.has_plan(),
            // The structs of options are the caller's, so no constructor of the library could pass one.
            OptionsByPointer | OptionsByValue => {
                recipe.has_plan() && !recipe.has_habit(Habit::ManyConstructors)
            }
            ChainedSetter | CastSetter => has_struct,
            FreeingSetter => has_struct && is_float,
            NullInput => recipe.output != Output::InPlace && !recipe.is_split && !recipe.has_stride,
            ZeroLength => !recipe.has_plan() && !recipe.has_habit(Habit::LengthByPointer),
            CallerReads => shows_layout,
            CallerWrites => shows_layout || recipe.holder == Holder::CallerTable,
            Touching => recipe.output == Output::Apart,
            Alignment => recipe.output != Output::Allocated,
            NanGap => recipe.has_stride && is_float,
            QuietInput => !is_float,
            Padding => recipe.output == Output::Allocated && recipe.core.takes_any_size(),
            DoubleInside => recipe.sample == Sample::Float,
            LongDoubleInside | Limiter | MissingSample => is_float,
            TypeTrait => recipe.language == Language::Cpp,
            Fork => recipe.is_reentrant() && recipe.limit >= 4096,
            Signal => {
                Fork.fits(recipe)
                    && recipe.scratch != Scratch::Heap
                    && recipe.output != Output::Allocated
            }
            TwinHeaders => recipe.is_everywhere,
            BentGain | RememberedGain => recipe.has_habit(Habit::Gain),
            WrittenLength => recipe.has_habit(Habit::LengthByPointer),
            InheritedStatus => recipe.has_habit(Habit::StatusByPointer),
            OddConstructor => recipe.has_habit(Habit::ManyConstructors),
            CountedResize => recipe.has_habit(Habit::SizedLater),
            RoughTable => recipe.has_habit(Habit::CallerComputesTable),
            // Its calls have sizes of their own, which no plan or table was made for.
            LatchedSize => recipe.holder == Holder::Nothing && recipe.limit >= 4096,
            LatchedError => !recipe.has_plan() && recipe.refusal != Refusal::Exit,
            StaleInPlace => keeps_samples && recipe.output == Output::Apart,
            StaleMisaligned => keeps_samples,
            StaleAtStride => keeps_samples && recipe.has_stride,
            StaleAtSize => {
                keeps_samples && recipe.holder == Holder::Nothing && recipe.core.takes_any_size()
            }
            _ => true,
        }
    }

    /// Whether a caller stays free of races and overruns if its library has both traps.
    pub(crate) fn goes_with(self, other: Trap) -> bool {
        self.kind() != other.kind() && !self.excludes(other) && !other.excludes(self)
    }

    fn excludes(self, other: Trap) -> bool {
        use Trap::*;
        match self {
            // These read the input before the lock is taken.
            Mutex | SpinLock => matches!(other, NanGap | QuietInput | NullInput),
            Fork | Signal => !other.is_stateless(),
            NullInput => matches!(other, QuietInput),
            // Its constructor is written before the options are known.
            OddConstructor => other.kind() == "options",
            _ => false,
        }
    }

    /// Whether calls in several threads need no order because of it.
    pub(crate) fn is_stateless(self) -> bool {
        let kinds = [
            "options",
            "conditions",
            "padding",
            "precision",
            "strict-math",
            "type-traits",
            "headers",
        ];
        kinds.contains(&self.kind()) || self.kind() == "interruptions"
    }
}
