//! Finds the few functions that keep a whole unit from compiling, so that the others need not be kept with them.

/// The items that fail alone, each with its error. `check` is known to fail for all of them together.
///
/// It halves the list again and again, so one culprit among n items takes about 2 log2 n checks.
pub(super) fn among<T: Copy, E>(
    items: &[T],
    check: &impl Fn(&[T]) -> Result<(), E>,
) -> Vec<(T, E)> {
    let (first, second) = items.split_at(items.len() / 2);
    let mut found = Vec::new();
    for half in [first, second] {
        if half.is_empty() {
            continue;
        }
        match (check(half), half) {
            (Ok(()), _) => {}
            (Err(error), [only]) => found.push((*only, error)),
            (Err(_), _) => found.extend(among(half, check)),
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::among;

    #[test]
    fn only_the_items_that_fail_alone_are_found() {
        let has_no_odd = |items: &[u32]| match items.iter().find(|it| *it % 2 == 1) {
            Some(odd) => Err(odd * 10),
            None => Ok(()),
        };
        assert_eq!(among(&[2, 3, 4, 6, 7], &has_no_odd), [(3, 30), (7, 70)]);
        assert_eq!(among(&[5], &has_no_odd), [(5, 50)]);

        let is_single = |items: &[u32]| if items.len() > 1 { Err(()) } else { Ok(()) };
        assert_eq!(among(&[1, 2, 3], &is_single), []);
    }
}
