//! Spells the names of libc++ as libstdc++ does, so that `library` needs one table for both.

use std::borrow::Cow;

/// `std::__1`, and what Android and libc++'s unstable ABI have in its place.
const LIBCXX_NAMESPACES: [&str; 3] = ["St3__1", "St6__ndk1", "St3__2"];

/// A mangled name without what libc++ adds: its inline namespace after `std`, and the tags with its version.
/// So `_ZNKSt3__16vectorIfEE4sizeB9nqe220102Ev` becomes `_ZNKSt6vectorIfEE4sizeEv`.
pub(super) fn as_in_libstdcxx(name: &str) -> Cow<'_, str> {
    let Some(namespace) = LIBCXX_NAMESPACES.into_iter().find(|it| name.contains(it)) else {
        return name.into();
    };

    let plain = name.replace(namespace, "St");
    let mut pieces = plain.split('B');
    let mut untagged = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match after_version_tag(piece) {
            Some(rest) => untagged += rest,
            None => untagged.extend(["B", piece]),
        }
    }
    untagged.into()
}

/// What follows a tag such as `9nqe220102`: its length, some letters for the library's options, and the version.
fn after_version_tag(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let length = text[..text.len() - rest.len()].parse().ok()?;
    let (tag, rest) = rest.split_at_checked(length)?;
    let version = tag.trim_start_matches(|c: char| c.is_ascii_lowercase());
    (version.len() >= 5 && version.parse::<u32>().is_ok()).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_libcxx_lose_their_namespace_and_version() {
        let cases = [
            (
                "_ZNSt3__17complexIfEC2B9nqe220102Eff",
                "_ZNSt7complexIfEC2Eff",
            ),
            (
                "_ZNKSt6__ndk16vectorI3BinE4sizeB7v160006Ev",
                "_ZNKSt6vectorI3BinE4sizeEv",
            ),
            ("_ZN1a1bB5cxx11ERNSt3__11cE", "_ZN1a1bB5cxx11ERNSt1cE"),
        ];
        for (name, wanted) in cases {
            assert_eq!(as_in_libstdcxx(name), wanted);
        }
    }
}
