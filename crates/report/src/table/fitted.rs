//! A table for each fitted parameter: its value ± its standard error, and what makes it no measurement.

use physweep_records::{Estimate, Estimator};

use super::further::MOST_NAMES;
use super::{Entry, Measure};
use crate::number::{counted, rounded, with_error};
use crate::stats;
use crate::study::{Cell, Details, Study, Trial, flags, tally};

/// Values of both signs are one solution near zero only if they lie within this many standard errors.
const SAME_SOLUTION: f64 = 4.0;

impl<'a> Measure<'a> {
    pub(super) fn of_parameters(study: &'a Study, details: &'a Details) -> Vec<Self> {
        let trials = study.cells.iter().flat_map(|cell| details.trials(cell));
        let names = tally(trials.flat_map(|trial| &trial.fitted).map(|it| it.name.as_str()));
        // With a table for each name, a user's text stays out of file names.
        let measure = |(index, (name, _)): (usize, (&'a str, usize))| {
            let title =
                format!("fitted value of {name} ± one fit's standard error, {} of seeds", study.estimator());
            Self::new(study, &format!("fitted{}", index + 1), &title, move |cell| {
                entry(details, cell, name, study.about.report.estimator)
            })
        };
        names.into_iter().take(MOST_NAMES).enumerate().map(measure).collect()
    }
}

fn entry<'a>(details: &Details, cell: &Cell, name: &str, estimator: Estimator) -> Option<Entry<'a>> {
    let fitted =
        |trial: &Trial| trial.fitted.iter().find(|it| it.name == name && it.level.is_none()).cloned();
    details.trials(cell).iter().find_map(fitted)?;
    // A seed counts once, by the middle one of its retrainings.
    let of_seed = |trials: &[Trial]| {
        let mut fits: Vec<_> = trials.iter().filter(|it| !it.diverged).filter_map(fitted).collect();
        fits.sort_by(|a, b| a.value.total_cmp(&b.value));
        fits.get(fits.len() / 2).filter(|it| it.value.is_finite()).cloned()
    };
    let fits: Vec<Estimate> = details.seeds(cell).filter_map(of_seed).collect();
    let (value, mut parts) = solutions(&fits, estimator);
    let seeds = counted(cell.counts.total(), "seed");
    let flagged = tally(fits.iter().flat_map(flags));
    parts.extend(flagged.iter().map(|(flag, count)| format!("{flag} in {count} of {seeds}")));
    if cell.counts.diverged > 0 {
        parts.push(format!("diverged in {} of {seeds}", cell.counts.diverged));
    }
    // As with errors, there is no median once half the seeds diverge, and no mean once any does.
    let value = value.filter(|_| cell.error().is_finite());
    Some(Entry { text: parts.join("; "), value, ..Entry::default() })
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
