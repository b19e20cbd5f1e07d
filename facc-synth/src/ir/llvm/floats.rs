//! Reads constants of floating-point types, as each release of LLVM spells them.
//!
//! | `float` | Up to LLVM 22 | From LLVM 23 |
//! |---|---|---|
//! | 0.1 | `0x3FB99999A0000000`, the bits of a `double` | `1.000000e-01`, rounded to the type |
//! | √½ | `0x3FE6A09E60000000` | `f0x3F3504F3`, its own bits |
//! | ∞ | `0x7FF0000000000000` | `+inf` |

/// Whether the token starts such a constant, given that a float is expected.
pub(super) fn is_constant(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_digit() || first == '+' || first == '-')
        || token.starts_with("f0x")
}

/// The value of a constant whose type has so many bits. `None` for a type that is neither `float` nor `double`, and for a
/// NaN with a payload.
pub(super) fn value(token: &str, bits: u64) -> Option<f64> {
    if bits != 32 && bits != 64 {
        return None;
    }
    if let Some(digits) = token.strip_prefix("0x") {
        return Some(f64::from_bits(u64::from_str_radix(digits, 16).ok()?));
    }

    match (token.strip_prefix("f0x"), bits) {
        (Some(digits), 32) => Some(f32::from_bits(u32::from_str_radix(digits, 16).ok()?).into()),
        (Some(digits), _) => Some(f64::from_bits(u64::from_str_radix(digits, 16).ok()?)),
        (None, _) if token == "+qnan" => Some(f64::from_bits(0x7FF8 << 48)),
        (None, _) if token == "-qnan" => Some(f64::from_bits(0xFFF8 << 48)),
        (None, _) if token.ends_with("nan") => None,
        (None, 32) => Some(token.parse::<f32>().ok()?.into()),
        (None, _) => token.parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::value;

    #[test]
    fn old_and_new_spellings_have_the_same_value() {
        let cases = [
            (32, "0x3FB99999A0000000", "1.000000e-01"),
            (32, "0x3FE6A09E60000000", "f0x3F3504F3"),
            (32, "0x37A16C2000000000", "9.999940e-41"),
            (32, "0xFFF0000000000000", "-inf"),
            (32, "0x7FF8000000000000", "+qnan"),
            (64, "0x3FB999999999999A", "1.000000e-01"),
            (64, "0x400921FB54442D18", "f0x400921FB54442D18"),
            (64, "0x7FF0000000000000", "+inf"),
        ];
        for (bits, old, new) in cases {
            let [old, new] = [old, new].map(|token| value(token, bits).unwrap().to_bits());
            assert_eq!(old, new);
        }
    }

    #[test]
    fn what_a_double_may_not_hold_has_no_value() {
        let cases = [
            (80, "1.000000e-4000"),
            (80, "0xK3FFF8000000000000000"),
            (16, "f0x3C00"),
            (32, "+nan"),
            (32, "+snan"),
        ];
        for (bits, token) in cases {
            assert_eq!(value(token, bits), None, "{token}");
        }
    }
}
