//! Fingerprints that stay the same in every release and on every machine. They guard against accidents only.

/// FNV-1a of 128 bits, in hexadecimal.
pub fn of(bytes: impl AsRef<[u8]>) -> String {
    let (bytes, mut at) = (bytes.as_ref(), 0);
    let mut hash: u128 = 0x6C62_272E_07BB_0142_62B8_2175_6295_C58D;
    // A build script is not optimised, and an iterator would take three times as long.
    while at < bytes.len() {
        hash = (hash ^ bytes[at] as u128).wrapping_mul(1 << 88 | 0x13B);
        at += 1;
    }
    format!("{hash:032x}")
}

/// The same for both kinds of line ending, since version control converts them, and with a byte-order mark, which editors add.
pub fn of_text(text: &[u8]) -> String {
    let text = text
        .strip_prefix(crate::preprocess::BYTE_ORDER_MARK)
        .unwrap_or(text);
    if !text.contains(&b'\r') {
        return of(text);
    }
    let lines = text
        .split(|byte| *byte == b'\n')
        .map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    of(lines.collect::<Vec<_>>().join(&b'\n'))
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
