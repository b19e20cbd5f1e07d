//! Fingerprints ten minutes at 11025 Hz, which need no resampling.

mod common;

fn main() {
    let input = common::whole(&common::sound(11025.0, 600.0));
    // SAFETY: the count is the input's, and the library gives a block of as many words as it says.
    common::run(|| unsafe {
        let (context, mut words, mut count) =
            (subject::chromaprint_new(1), std::ptr::null_mut(), 0);
        subject::chromaprint_start(context, 11025, 1);
        subject::chromaprint_feed(context, input.as_ptr(), input.len() as i32);
        subject::chromaprint_finish(context);
        assert_eq!(
            subject::chromaprint_get_raw_fingerprint(context, &mut words, &mut count),
            1
        );
        std::slice::from_raw_parts(words, count as usize)
            .iter()
            .copied()
            .map(f64::from)
            .collect()
    });
}
