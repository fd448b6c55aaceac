//! What the results rest on, and what they lack.

use super::wording::listed;
use crate::number::counted;
use crate::stats::Counts;
use crate::study::{Details, Study, tally};

const MOST_FAILURES: usize = 5;

pub fn paragraphs(study: &Study) -> Vec<String> {
    let (interval, test) = study.statistics();
    let (estimator, seeds) = (study.estimator(), study.about.seeds);
    let mut basis = match seeds {
        1 => "Each error is that of one seed, so there are no intervals and no tests.".into(),
        _ => format!("Each error is the {estimator} of {seeds} seeds on test rows, with a {interval}."),
    };
    if study.cells.iter().any(|cell| cell.standing.best && !cell.standing.untested) {
        basis +=
            &format!(" Methods are compared by a {test}, at 5%, with Holm's correction within each setting.");
    } else if (2..6).contains(&seeds) {
        basis += " With so few seeds, an interval is only a rough guide, and no gap can be tested.";
    }
    [basis].into_iter().chain(study.about.notes.iter().cloned()).collect()
}

/// A sentence for each kind of run that gave no result.
pub fn gaps(study: &Study, details: &Details) -> Vec<String> {
    let total: usize = study.cells.iter().map(|cell| cell.counts.total()).sum();
    let gap = |count: fn(&Counts) -> usize, what: &str| {
        let sum: usize = study.cells.iter().map(|cell| count(&cell.counts)).sum();
        let methods =
            study.group(study.cells.iter().filter(|cell| count(&cell.counts) > 0), &[study.methods]);
        let labels: Vec<_> = methods.iter().map(|cells| study.name(cells[0])).collect();
        (sum > 0).then(|| format!("{sum} of {total} runs ({}) {what}", listed(&labels)))
    };
    let mut gaps = Vec::new();
    gaps.extend(gap(|it| it.pending, "are missing. Run the sweep again to finish them."));
    gaps.extend(gap(|it| it.diverged, "diverged. They rank worst."));
    gaps.extend(gap(|it| it.failed, "failed, and are left out. The next run tries them again."));
    let trials = study.cells.iter().flat_map(|cell| details.trials(cell));
    let failures = tally(trials.filter_map(|trial| trial.failure.as_deref()));
    let failure =
        |&(message, count): &(&str, usize)| format!("{} failed with: {message}", counted(count, "trial"));
    gaps.extend(failures.iter().take(MOST_FAILURES).map(failure));
    gaps
}
