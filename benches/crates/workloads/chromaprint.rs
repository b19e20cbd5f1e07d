//! Fingerprints ten minutes at 11025 Hz, which need no resampling.

mod common;

use std::{ptr, slice};

fn main() {
    let input = common::to_i16(&common::sound(11025.0, 600.0));

    // SAFETY: the count is the input's, and the library gives a block of as many words as it says.
    common::run(|| unsafe {
        let context = subject::chromaprint_new(1);
        subject::chromaprint_start(context, 11025, 1);
        subject::chromaprint_feed(context, input.as_ptr(), input.len() as i32);
        subject::chromaprint_finish(context);

        let mut words = ptr::null_mut();
        let mut count = 0;
        let status = subject::chromaprint_get_raw_fingerprint(context, &mut words, &mut count);
        assert_eq!(status, 1);

        let words = slice::from_raw_parts(words, count as usize);
        words.iter().copied().map(f64::from).collect()
    });
}
