//! Warns of prediction intervals that hold far more or fewer test targets than they promise.

use std::collections::HashMap;

use super::{Cell, Study};
use crate::Result;
use crate::number::percent;
use crate::stats;

const PROMISED: f64 = 0.9;
const TOLERATED: std::ops::RangeInclusive<f64> = 0.82..=0.97;

/// Whether the coverage is beyond the tolerance, and by more than two binomial standard errors from the promise.
fn is_far(coverage: f64, test_rows: f64) -> bool {
    let standard_error = (PROMISED * (1.0 - PROMISED) / test_rows).sqrt();
    !TOLERATED.contains(&coverage) && (coverage - PROMISED).abs() > 2.0 * standard_error
}

impl Study {
    /// A sentence for each method and side, about its worst setting.
    pub(super) fn coverage_warnings(&self) -> Result<Vec<String>> {
        let mut shares: HashMap<u64, Vec<f64>> = HashMap::new();
        self.tables.scan("trials", "grid_index coverage", |row| {
            if let Some(share) = row.real("coverage") {
                shares.entry(row.integer("grid_index")?).or_default().push(share);
            }
            Some(())
        })?;
        let coverage =
            |cell: &Cell| shares.get(&cell.place).and_then(|it| stats::mean(it)).unwrap_or(PROMISED);
        let far = self.cells.iter().filter(|cell| is_far(coverage(cell), cell.test_rows));
        let mut warnings = Vec::new();
        for cells in self.group(far, &[self.methods]) {
            for (side, verdict) in [(-1.0, "too narrow"), (1.0, "wider than they need be")] {
                let excess = |cell: &Cell| side * (coverage(cell) - PROMISED);
                let cells: Vec<&Cell> = cells.iter().copied().filter(|cell| excess(cell) > 0.0).collect();
                let Some(worst) = cells.iter().max_by(|a, b| excess(a).total_cmp(&excess(b))) else {
                    continue;
                };
                let place = match (cells.len(), self.condition(worst)) {
                    (_, condition) if condition.is_empty() => condition,
                    (1, condition) => format!(" at {condition}"),
                    (count, condition) => format!(" at {condition}, the worst of {count} such settings"),
                };
                warnings.push(format!(
                    "The 90% intervals of {} are {verdict}: on average they hold {} of the test targets{place}.",
                    self.name(worst),
                    percent(coverage(worst))
                ));
            }
        }
        Ok(warnings)
    }
}
