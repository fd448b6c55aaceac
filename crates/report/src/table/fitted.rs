//! A table for each fitted parameter: its value ± its standard error, and what makes it no measurement.

use std::collections::HashMap;

use physweep_records::{Estimate, Estimator};

use super::builder::Line;
use super::further::MOST_NAMES;
use super::{Entry, Measure, Table, TableSeries};
use crate::error::Cause;
use crate::number::{counted, rounded, with_error};
use crate::question::Question;
use crate::stats;
use crate::study::{Cell, Details, Study, flags, tally};

/// The most cells that a table of levels has columns for.
const MOST_COLUMNS: usize = 12;
/// Values of both signs are one solution near zero only if they lie within this many standard errors.
const SAME_SOLUTION: f64 = 4.0;

impl<'a> Measure<'a> {
    pub(super) fn of_parameters(study: &'a Study, details: &'a Details) -> Vec<Self> {
        let measure = |(stem, name): (String, &'a str)| {
            Self::new(study, &stem, &title(study, name), Question::Physics, move |cell| {
                Some(entry(study, cell, fits(details, cell, name).get(&None)?))
            })
        };
        parameters(study, details).map(measure).collect()
    }
}

/// For each parameter that is fitted by a category, a table with a row for each level, at the largest size.
pub fn of_levels<'a>(study: &'a Study, details: &'a Details) -> Result<Vec<TableSeries<'a>>, Cause> {
    let (grid, axes) = (study.grid(), [study.conditions(), vec![study.methods]].concat());
    let series = |(stem, name): (String, &'a str)| {
        let levels = |cell: &Cell| {
            let fitted = details.trials(cell).iter().flat_map(|trial| &trial.fitted);
            fitted.filter(move |it| it.name == name).filter_map(|it| it.level.as_deref())
        };
        let mut cells =
            study.at_largest_size(study.cells.iter().filter(|cell| levels(cell).next().is_some())).concat();
        cells.truncate(MOST_COLUMNS);
        let columns: Vec<_> = cells.iter().map(|&cell| (cell, fits(details, cell, name))).collect();
        let line = |(level, _): (&str, usize)| {
            let entries = columns.iter().map(|(cell, fits)| {
                Some(Entry {
                    method: Some(study.method(cell)),
                    ..entry(study, cell, fits.get(&Some(level))?)
                })
            });
            Line { heads: vec![level.into()], method: None, entries: entries.collect() }
        };
        let rows: Vec<Line> =
            tally(cells.iter().flat_map(|cell| levels(cell))).into_iter().map(line).collect();
        let title = title(study, &format!("{name} for each level"));
        let table = Table {
            row_axes: vec!["level"],
            column_axes: axes.iter().map(|&axis| grid.name(axis)).collect(),
            columns: cells
                .iter()
                .map(|cell| axes.iter().map(|&axis| grid.value(cell.place, axis)).collect())
                .collect(),
            rows,
            ..Table::empty(study, &title)
        };
        (!cells.is_empty())
            .then(|| TableSeries::of_table(format!("{stem}-levels"), title, Question::Physics, table))
    };
    parameters(study, details).filter_map(series).collect()
}

/// The stem of each parameter's files, and its name. A user's text thus stays out of file names.
fn parameters<'a>(study: &Study, details: &'a Details) -> impl Iterator<Item = (String, &'a str)> + use<'a> {
    let fitted = study.cells.iter().flat_map(|cell| details.trials(cell)).flat_map(|trial| &trial.fitted);
    let names = tally(fitted.filter(|it| it.level.is_none()).map(|it| it.name.as_str()));
    names.into_iter().take(MOST_NAMES).enumerate().map(|(index, it)| (format!("fitted{}", index + 1), it.0))
}

fn title(study: &Study, name: &str) -> String {
    format!("fitted value of {name} ± one fit's standard error, {} of seeds", study.estimator())
}

/// For the common value and each level, each seed's fit: the middle one of its retrainings that did not diverge.
fn fits<'a>(details: &'a Details, cell: &Cell, name: &str) -> HashMap<Option<&'a str>, Vec<Estimate>> {
    let mut levels: HashMap<Option<&str>, Vec<Estimate>> = HashMap::new();
    for trials in details.seeds(cell) {
        let mut retrainings: HashMap<Option<&str>, Vec<&Estimate>> = HashMap::new();
        for trial in trials {
            for fit in trial.fitted.iter().filter(|it| it.name == name) {
                retrainings.entry(fit.level.as_deref()).or_default().extend((!trial.diverged).then_some(fit));
            }
        }
        for (level, mut fits) in retrainings {
            fits.sort_by(|a, b| a.value.total_cmp(&b.value));
            let middle = fits.get(fits.len() / 2).copied().filter(|it| it.value.is_finite());
            levels.entry(level).or_default().extend(middle.cloned());
        }
    }
    levels
}

fn entry<'a>(study: &Study, cell: &Cell, fits: &[Estimate]) -> Entry<'a> {
    let (value, mut parts) = solutions(fits, study.about.report.estimator);
    let seeds = counted(cell.counts.total(), "seed");
    let flagged = tally(fits.iter().flat_map(flags));
    parts.extend(flagged.iter().map(|(flag, count)| format!("{flag} in {count} of {seeds}")));
    if cell.counts.diverged > 0 {
        parts.push(format!("diverged in {} of {seeds}", cell.counts.diverged));
    }
    // As with errors, there is no median once half the seeds diverge, and no mean once any does.
    let value = value.filter(|_| cell.error().is_finite());
    Entry { text: parts.join("; "), value, ..Entry::default() }
}

/// The value of most seeds, and the text of each solution. Two signs are never averaged into a third value.
fn solutions(fits: &[Estimate], estimator: Estimator) -> (Option<f64>, Vec<String>) {
    let value =
        |fits: &[Estimate]| stats::estimate(estimator, &stats::sorted(fits.iter().map(|it| it.value)));
    let error =
        |fits: &[Estimate]| stats::median(&stats::sorted(fits.iter().filter_map(|it| it.standard_error)));
    let text = |fits: &[Estimate]| {
        value(fits).map(|value| error(fits).map_or_else(|| rounded(value), |error| with_error(value, error)))
    };
    let (negative, positive): (Vec<_>, Vec<_>) = fits.iter().cloned().partition(|it| it.value < 0.0);
    let gap = value(&positive).zip(value(&negative)).map(|(high, low)| high - low);
    if gap.is_none_or(|gap| error(fits).is_some_and(|error| gap <= SAME_SOLUTION * error)) {
        return (value(fits), text(fits).into_iter().collect());
    }
    let sides = if negative.len() > positive.len() { [negative, positive] } else { [positive, negative] };
    let texts =
        sides.iter().filter_map(|side| Some(format!("{} in {}", text(side)?, counted(side.len(), "seed"))));
    (value(&sides[0]), texts.chain(["its sign is undetermined".into()]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_signs_are_two_solutions_unless_noise_explains_them() {
        let shown = |values: [f64; 4]| {
            let fits =
                values.map(|value| Estimate { value, standard_error: Some(0.25), ..Estimate::default() });
            let (value, parts) = solutions(&fits, Estimator::Median);
            (value.unwrap(), parts.join("; "))
        };
        let both = "2.00 ± 0.25 in 2 seeds; -2.00 ± 0.25 in 2 seeds; its sign is undetermined";
        assert_eq!(shown([2.0, -2.0, 2.0, -2.0]), (2.0, both.into()));
        assert_eq!(shown([0.25, -0.25, 0.5, -0.5]), (0.0, "0.00 ± 0.25".into()));
    }
}
