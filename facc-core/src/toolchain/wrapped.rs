//! Flags that the compiler's driver hands on unread: `-Wp,-DA,-Iinc`, `-Xpreprocessor -DA` and `-Xclang -include -Xclang a.h`.

use super::PATH_FLAGS;
use std::ffi::OsString;

/// The flags for a list of dependencies whose file or target is the next word. Here `-MD` and `-MMD` are among them.
const LISTING_PAIRS: [&str; 5] = ["-MD", "-MMD", "-MF", "-MT", "-MQ"];

/// The same flags, with those for macros, headers and folders out of their wrapping, and with no wrapped flag that asks for
/// a list of dependencies. They come last, which is where the driver puts them.
pub fn unwrapped(flags: &[OsString]) -> Vec<OsString> {
    let mut plain = Vec::new();
    let mut for_preprocessor = Vec::new();
    let mut for_clang = Vec::new();

    let mut given = flags.iter();
    while let Some(flag) = given.next() {
        let text = flag.to_str().unwrap_or_default();
        if let Some(list) = text.strip_prefix("-Wp,") {
            for_preprocessor.extend(list.split(',').map(OsString::from));
        } else if text == "-Xpreprocessor" {
            for_preprocessor.extend(given.next().cloned());
        } else if text == "-Xclang" {
            for_clang.extend(given.next().cloned());
        } else {
            plain.push(flag.clone());
        }
    }

    add_passed(&mut plain, for_preprocessor, "-Xpreprocessor");
    add_passed(&mut plain, for_clang, "-Xclang");
    plain
}

/// A word that the driver would not take in the same sense gets `wrapper` before it again.
fn add_passed(flags: &mut Vec<OsString>, passed: Vec<OsString>, wrapper: &str) {
    let mut words = passed.into_iter();
    while let Some(word) = words.next() {
        let text = word.to_str().unwrap_or_default();
        let is_pair = PATH_FLAGS.contains(&text) || text == "-D" || text == "-U";
        let is_joined = text.starts_with("-D") || text.starts_with("-U") || text.starts_with("-I");

        if LISTING_PAIRS.contains(&text) {
            words.next();
        } else if is_pair {
            flags.push(word);
            flags.extend(words.next());
        } else if is_joined {
            flags.push(word);
        } else if !text.starts_with("-M") {
            flags.extend([wrapper.into(), word]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_driver_knows_is_unwrapped_and_comes_last() {
        let cases = [
            ("-Wp,-U_F,-D_F=3 -D_F=2 -O2", "-D_F=2 -O2 -U_F -D_F=3"),
            ("-Wp,-MD,a.d,-DA -Wp,-I,inc,-MP", "-DA -I inc"),
            ("-Xpreprocessor -include -Xpreprocessor a.h", "-include a.h"),
            ("-Wp,-fopenmp", "-Xpreprocessor -fopenmp"),
            (
                "-Xclang -include-pch -Xclang a.pch -Xclang -load -Xclang p.so",
                "-include-pch a.pch -Xclang -load -Xclang p.so",
            ),
        ];
        for (given, wanted) in cases {
            let flags: Vec<OsString> = given.split(' ').map(OsString::from).collect();
            let once = unwrapped(&flags);
            assert_eq!(once.join(" ".as_ref()), wanted);
            assert_eq!(unwrapped(&once), once);
        }
    }
}
