//! Which axes of the grid are a table's rows and columns.

use crate::study::Study;

/// Every other axis that varies splits the tables.
pub struct Layout {
    pub rows: Vec<usize>,
    pub columns: Vec<usize>,
    pub splits: Vec<usize>,
}

impl Layout {
    pub fn of(study: &Study) -> Self {
        let (grid, options) = (study.grid(), &study.about.report);
        let named =
            |names: &Vec<String>| names.iter().filter_map(|name| study.axis(name)).collect::<Vec<_>>();
        let columns = options.columns.as_ref().map(named);
        let rows = options.rows.as_ref().map(named).unwrap_or_else(|| {
            let mut free = vec![study.methods];
            free.extend(usual_axes(study, &[study.methods]));
            free.retain(|axis| columns.as_ref().is_none_or(|columns| !columns.contains(axis)));
            if free.first() == Some(&study.methods) { vec![study.methods] } else { free }
        });
        let columns = columns.unwrap_or_else(|| match rows.contains(&study.methods) {
            true => usual_axes(study, &rows),
            false => vec![study.methods],
        });
        Self { splits: grid.others(&[&rows[..], &columns].concat()), rows, columns }
    }
}

/// Mismatch and training size where they vary; else the first two axes that do.
pub fn usual_axes(study: &Study, taken: &[usize]) -> Vec<usize> {
    let free = study.grid().others(taken);
    let usual = ["mismatch", "train_size"].into_iter().filter_map(|name| study.axis(name));
    let usual: Vec<usize> = usual.filter(|axis| free.contains(axis)).collect();
    if usual.is_empty() { free.into_iter().take(2).collect() } else { usual }
}
