//! Markdown tables whose columns line up in a terminal too.

/// Every row has as many cells as `head`.
pub fn markdown(head: &[impl AsRef<str>], rows: &[Vec<String>]) -> String {
    let head: Vec<String> = head.iter().map(|title| title.as_ref().into()).collect();

    let mut widths = vec![0; head.len()];
    for row in rows.iter().chain([&head]) {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }

    let rule: Vec<String> = widths.iter().map(|width| "-".repeat(*width)).collect();
    let mut table = String::new();
    for row in [&head, &rule].into_iter().chain(rows) {
        table += "|";
        for (cell, width) in row.iter().zip(&widths) {
            table += &format!(" {cell:width$} |");
        }
        table += "\n";
    }
    table
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_column_is_as_wide_as_its_widest_cell_in_characters() {
        let table = super::markdown(&["Size", "x"], &[vec!["8".into(), "1 ± 2".into()]]);
        assert_eq!(
            table,
            "| Size | x     |\n| ---- | ----- |\n| 8    | 1 ± 2 |\n"
        );
    }
}
