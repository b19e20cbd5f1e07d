//! Fingerprints that stay the same in every release and on every machine. They guard against accidents only.

use crate::text;

const FNV_OFFSET_BASIS: u128 = 0x6C62_272E_07BB_0142_62B8_2175_6295_C58D;
const FNV_PRIME: u128 = (1 << 88) | 0x13B;

/// FNV-1a of 128 bits, in hexadecimal.
pub fn of(bytes: impl AsRef<[u8]>) -> String {
    let bytes = bytes.as_ref();
    let mut hash = FNV_OFFSET_BASIS;

    // A build script is not optimised, and an iterator would take three times as long.
    let mut at = 0;
    while at < bytes.len() {
        hash = (hash ^ bytes[at] as u128).wrapping_mul(FNV_PRIME);
        at += 1;
    }
    format!("{hash:032x}")
}

/// A digest that ignores the kind of line ending, which version control converts, and a byte-order mark, which editors add.
pub fn of_text(text: &[u8]) -> String {
    let text = text::without_byte_order_mark(text);
    if !text.contains(&b'\r') {
        return of(text);
    }

    let mut lines = Vec::new();
    for line in text.split(|byte| *byte == b'\n') {
        lines.push(line.strip_suffix(b"\r").unwrap_or(line));
    }
    of(lines.join(&b'\n'))
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_is_fnv_and_blind_to_line_endings() {
        assert_eq!(super::of("a"), "d228cb696f1a8caf78912b704e4a8964");
        assert_eq!(
            super::of_text(b"\xEF\xBB\xBFa\r\nb\r\n"),
            super::of("a\nb\n")
        );
    }
}
