//! Small helpers for writing C.

/// Joins the items with commas, as in an initialiser or a list of arguments.
pub(crate) fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(", ")
}
