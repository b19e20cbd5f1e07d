//! Adds a trap to a library, and the calls that spring it to its caller.

mod conditions;
mod leftovers;
mod memory;
mod settings;
mod surroundings;
mod twists;

use super::draft::Draft;
use crate::trap::Trap::{self, *};

pub fn add(draft: &mut Draft, trap: Trap) {
    match trap {
        Percentage | OptionsByPointer | OptionsByValue | OptionString => {
            settings::option(draft, trap)
        }
        PlainSetter | ChainedSetter | FreeingSetter | CastSetter | DistantSetter => {
            settings::setter(draft, trap)
        }
        GccSetter | GccMacro => settings::gcc_setter(draft, trap),
        CallerWrites => settings::caller_writes(draft),
        WeakConstant | WeakFunction => settings::weak_default(draft, trap),

        ModeFlag => memory::mode_flag(draft),
        NullInput => memory::null_input(draft),
        ZeroLength => memory::zero_length(draft),
        ReturnedPointer | OutPointer | CopyingGetter | CallerReads => {
            memory::last_spectrum(draft, trap)
        }
        IntegerGetter | PrintingGetter => memory::statistic(draft, trap),

        StaleInPlace | StaleMisaligned | StaleAtStride | StaleAtSize => {
            leftovers::short_fill(draft, trap)
        }

        Touching => conditions::touching(draft),
        Alignment => conditions::alignment(draft),
        NanGap => conditions::nan_gap(draft),
        QuietInput => conditions::quiet_input(draft),
        Limiter | MissingSample => conditions::strict_comparison(draft, trap),
        RareError => conditions::rare_error(draft),

        Mutex | SpinLock => surroundings::lock(draft, trap),
        AtomicCounter => surroundings::atomic_counter(draft),
        Callback => surroundings::callback(draft),
        TypeTrait => surroundings::type_trait(draft),
        TwinHeaders => surroundings::twin_headers(draft),

        BentGain => twists::bent_gain(draft),
        RememberedGain => twists::remembered_gain(draft),
        WrittenLength => twists::written_length(draft),
        InheritedStatus => twists::inherited_status(draft),
        OddConstructor => twists::odd_constructor(draft),
        CountedResize => twists::counted_resize(draft),
        RoughTable => twists::rough_table(draft),
        LatchedError => twists::latched_error(draft),
        LatchedSize => twists::latched_size(draft),

        // The type `number` is wider than the samples, so weak bins survive beside an offset.
        DoubleInside | LongDoubleInside => {
            draft.actions.push("$job\nperform_with_offset(job);".into())
        }
        // The transform itself allocates a multiple of 16 bins.
        Padding => {}
        // The library is an ordinary one, and the caller interrupts it.
        Fork | Signal => {}
    }
}
