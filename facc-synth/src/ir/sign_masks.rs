//! Constants in which no bit is set but the highest of each 32. With `xor`, they negate floats.

use super::Operand;

const SIGNS: u64 = 0x8000_0000_8000_0000;

/// Whether a number that is so many bits wide is such a constant.
pub(crate) fn is_lane(number: Operand, bits: u64) -> bool {
    match (number, bits) {
        (Operand::Int(0), _) => true,
        (Operand::Int(value), 32) => value == i64::from(i32::MIN),
        (Operand::Int(value), 64) => value as u64 & !SIGNS == 0,
        (Operand::Float(value), 32 | 64) => f64::from_bits(value) == 0.0,
        _ => false,
    }
}

/// The number that a token is, if it is one of a sign mask and its type is `of`.
fn lane(of: &str, token: &str) -> Option<Operand> {
    let (number, bits) = match (of, token) {
        (_, "zeroinitializer") => (Operand::Int(0), 32),
        ("float" | "double", _) => (Operand::Float(token.parse::<f64>().ok()?.to_bits()), 32),
        ("i32", _) => (Operand::Int(token.parse().ok()?), 32),
        ("i64", _) => (Operand::Int(token.parse().ok()?), 64),
        _ => return None,
    };
    is_lane(number, bits).then_some(number)
}

/// The numbers of a constant such as `<float -0.0, float 0.0>`, if they make a sign mask that is not all zeros.
/// The tokens start with a type or a bracket.
pub(super) fn lanes(tokens: &[&str]) -> Option<Vec<Operand>> {
    let mut lanes = Vec::new();
    for (index, &token) in tokens.iter().enumerate().skip(1) {
        let is_count = tokens.get(index + 1) == Some(&"x");
        let is_punctuation = matches!(token, "<" | ">" | "[" | "]" | "{" | "}" | "(" | ")" | ",");
        let is_type =
            matches!(token, "x" | "float" | "double" | "i32" | "i64") || token.starts_with('%');
        if !is_count && !is_punctuation && !is_type && token != "splat" {
            lanes.push(lane(tokens[index - 1], token)?);
        }
    }

    let is_zero = |it: &Operand| matches!(it, Operand::Int(0) | Operand::Float(0));
    (!lanes.iter().all(is_zero)).then_some(lanes)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_mask_has_sign_bits_and_no_others() {
        let cases = [
            ("< float -0.000000e+00 , float 0.000000e+00 >", true),
            ("{ [ 2 x i32 ] [ i32 -2147483648 , i32 0 ] }", true),
            ("i64 -9223372034707292160", true),
            ("i64 -2147483648", false),
            ("< float -0.000000e+00 , float -1.000000e+00 >", false),
            ("< i32 -2147483648 , i32 1 >", false),
            ("< i16 0 , i16 -32768 >", false),
            ("< i32 0 , i32 0 >", false),
        ];
        for (text, is_mask) in cases {
            let tokens: Vec<&str> = text.split(' ').collect();
            assert_eq!(super::lanes(&tokens).is_some(), is_mask, "{text}");
        }
    }
}
