//! What a traced call did to memory that was there before it. `c/trace.c` is the other end.

/// Neighbouring bytes that were all treated alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Run {
    /// The address of the block that it lies in.
    pub block: u64,
    /// Whether that block is a global variable.
    pub in_variable: bool,
    pub block_bytes: u64,
    pub start: u64,
    pub bytes: u64,
    /// Whether it was read before it was written, if at all.
    pub read: bool,
    /// Whether it was read as integers or null pointers, which can steer the code.
    pub steers: bool,
    pub written: bool,
    /// Whether the call left it other than it found it.
    pub changed: bool,
    /// Whether it was written as floats and then read as integers.
    pub punned: bool,
    /// Whether all the bytes since the run before it were set by someone, and are no pointers.
    pub joins: bool,
    /// Orders the runs by their first access.
    pub time: u64,
    /// Its first eight bytes.
    pub value: u64,
    /// Set if it is a pointer that is not null: the block that it points into, or zero.
    pub target: Option<u64>,
    /// Whether it points into one of the call's buffers.
    pub to_samples: bool,
}

impl Run {
    /// `None` after the last run.
    pub(super) fn decode(
        [block, start, bytes, flags, time, value, target, holder]: [u64; 8],
    ) -> Option<Run> {
        let [
            read,
            steers,
            pointer,
            written,
            punned,
            changed,
            joins,
            to_samples,
        ] = std::array::from_fn(|bit| flags >> (3 + bit) & 1 == 1);
        let (in_variable, target) = (holder & 1 == 1, pointer.then_some(target));
        let run = Run {
            block,
            in_variable,
            block_bytes: holder >> 1,
            start,
            bytes,
            read,
            steers,
            written,
            changed,
            punned,
            joins,
            time,
            value,
            target,
            to_samples,
        };
        (bytes != 0).then_some(run)
    }
}
