//! Reads in the compiler's assembly which lines of a unit it has given fused multiply-adds.
//!
//! A compiler that may fuse decides anew for each copy of a loop that it inlines, unrolls or vectorises. A test reaches only
//! some of those copies, but the assembly shows them all.

use std::collections::{BTreeMap, BTreeSet};

/// A file's name without its folders, and a line in it.
pub(crate) type Line = (String, u32);

const FUSED: [&str; 10] = [
    "vfmadd", "vfmsub", "vfnmadd", "vfnmsub", "fmadd", "fmsub", "fnmadd", "fnmsub", "fmla", "fmls",
];
const ADDITIONS: [&str; 8] = [
    "vadds", "vaddp", "vsubs", "vsubp", "vhadd", "fadd", "fsub", "fabd",
];

#[derive(Debug, Default)]
pub(crate) struct Fusing {
    /// Each with its column.
    fused: BTreeSet<(Line, u32)>,
    /// The additions that are not fused.
    added: BTreeSet<(Line, u32)>,
}

impl Fusing {
    /// The assembly must have line numbers. It is for x86-64 or AArch64.
    pub fn read(assembly: &str) -> Fusing {
        let mut all = Fusing::default();
        let mut files = BTreeMap::new();
        let mut place = (Line::default(), 0);
        for statement in assembly.lines() {
            match statement.split_whitespace().collect::<Vec<&str>>()[..] {
                [".file", number, _, ..] => {
                    let path = statement.rsplit('"').nth(1).unwrap_or_default();
                    files.insert(number, path.rsplit(['/', '\\']).next().unwrap_or(path));
                }
                // Code that the compiler has merged from several lines has line zero.
                [".loc", file, line, column, ..] if line != "0" => {
                    let name = files.get(file).copied().unwrap_or_default();
                    let [line, column] = [line, column].map(|it| it.parse().unwrap_or(0));
                    place = ((name.into(), line), column);
                }
                [name, ..] if facc_core::text::starts_with_any(name, &FUSED) => {
                    all.fused.insert(place.clone());
                }
                [name, ..] if facc_core::text::starts_with_any(name, &ADDITIONS) => {
                    all.added.insert(place.clone());
                }
                _ => {}
            }
        }
        all
    }

    /// Whether these lines fuse. `None` if an addition is fused in some copies only, or if none is to be seen.
    pub fn of(&self, lines: &BTreeSet<Line>) -> Option<bool> {
        let [fused, added] = [&self.fused, &self.added]
            .map(|all| BTreeSet::from_iter(all.iter().filter(|it| lines.contains(&it.0))));
        let is_clear = fused.is_disjoint(&added) && fused.len() + added.len() > 0;
        is_clear.then_some(!fused.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_is_fused_in_one_copy_only_is_in_doubt() {
        let fusing = Fusing::read(
            ".file 1 \"src\" \"a b/fir.c\"\n.loc 1 7 3\nvmulps %ymm0, %ymm1, %ymm2\nvaddss %xmm0, %xmm1, %xmm2\n\
             .loc 1 8 3\nvfmadd231ss %xmm0, %xmm1, %xmm2\n.loc 1 9 3\nfadd s0, s1, s2\n.loc 1 0 0\nfmadd s0, s1, s2, s3\n",
        );
        let verdicts = [7, 8, 9, 10].map(|line| fusing.of(&[("fir.c".into(), line)].into()));
        assert_eq!(verdicts, [Some(false), Some(true), None, None]);
    }
}
