//! Sine transforms whose highest bin lies in slot 0.

use crate::harness::{DOUBLE, both, compare, doubles};

both! {
    pub fn rotated_dst(x: *const f64, y: *mut f64, n: i32, is_inverse: i32);
}

#[test]
fn both_directions_at_verified_and_other_sizes() {
    for n in [128, 301, 500] {
        for is_inverse in [0, 1] {
            compare!(DOUBLE, rotated_dst, {
                let mut y = vec![0.5; n + 1];
                rotated_dst(doubles(n).as_ptr(), y.as_mut_ptr(), n as i32, is_inverse);
                y
            });
        }
    }
}
