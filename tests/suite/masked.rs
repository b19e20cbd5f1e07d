//! Vector code that flips signs with masks.

use crate::harness::{SINGLE, both, compare, floats};

both! {
    pub fn conjugating_ifft(z: *mut f32, n: i32);
}

#[test]
fn signs_may_be_flipped_by_xor() {
    compare!(SINGLE, conjugating_ifft, {
        let mut z = floats(512);
        conjugating_ifft(z.as_mut_ptr(), 256);
        z
    });
}
