//! What a traced call did to memory that was there before it. `frontend/c/probe/c/trace.c` is the other end.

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
    pub(super) fn decode(words: [u64; 8]) -> Option<Run> {
        let [block, start, bytes, flags, time, value, target, holder] = words;
        if bytes == 0 {
            return None;
        }

        let has = |bit: u32| flags >> bit & 1 == 1;
        Some(Run {
            block,
            in_variable: holder & 1 == 1,
            block_bytes: holder >> 1,
            start,
            bytes,
            read: has(3),
            steers: has(4),
            target: if has(5) { Some(target) } else { None },
            written: has(6),
            punned: has(7),
            changed: has(8),
            joins: has(9),
            to_samples: has(10),
            time,
            value,
        })
    }
}
