//! Makes one small change inside the loops of a function.

use crate::dice::Dice;

/// Each text, and what it may become.
const CHANGES: [(&str, &[&str]); 16] = [
    (" < ", &[" <= ", " + 1 < ", " * 2 < "]),
    (" >= ", &[" > "]),
    (" > ", &[" >= "]),
    (" = 0;", &[" = 1;", " = 2;"]),
    (" + ", &[" - ", " + 1 + ", " + 2 * "]),
    (" - ", &[" + ", " - 1 - "]),
    (" * ", &[" + ", " - ", " * 2 * "]),
    (" += ", &[" -= ", " = ", " *= ", " += 1 + "]),
    ("] = ", &["] += ", "] -= ", " / 2] = "]),
    ("++)", &[" += 2)", " += 3)"]),
    (" >> ", &[" >> 1 >> ", " / "]),
    (
        "]",
        &[" + 1]", " - 1]", " / 2]", " % 7]", " & 15]", " ^ 1]"],
    ),
    ("[i", &["[0 * i", "[2 * i"]),
    ("[j", &["[0 * j", "[2 * j"]),
    ("p]", &["i]", "p * p]"]),
    (" sum;", &[" -sum;", " sum * sum;"]),
];

/// The changed function, which may not compile.
pub fn mutant(function: &str, dice: &mut Dice) -> String {
    let loops = ["for (", "while (", "do {"].map(|start| function.find(start));
    let first_loop = loops.into_iter().flatten().min().unwrap_or(0);

    let mut places = Vec::new();
    for (old, new) in CHANGES {
        for (at, _) in function[first_loop..].match_indices(old) {
            places.push((first_loop + at, old, new));
        }
    }
    let (at, old, new) = dice.pick(&places);
    let (before, after) = (&function[..at], &function[at + old.len()..]);
    format!("{before}/* changed */{}{after}", dice.pick(new))
}
