//! The measures beyond the error: gains over the baseline, and what searches and models recorded.

use std::collections::HashMap;

use physweep_records::{Column, Estimator};

use super::{Entry, Measure};
use crate::number::{counted, percent, rounded};
use crate::question::Question;
use crate::stats;
use crate::study::{Cell, Details, Feature, RowsNeeded, Study, Trial, tally};

/// The most outputs or parameters that get a table each.
pub(super) const MOST_NAMES: usize = 24;

impl<'a> Measure<'a> {
    pub(super) fn against_baseline(study: &'a Study) -> Vec<Self> {
        let (baseline, labels) = (study.baseline(), study.grid().values(study.methods));
        if labels.len() < 2 {
            return Vec::new();
        }
        let title =
            format!("times less error than {}, as a ratio of {}s", labels[baseline], study.estimator());
        let gains = Self::new(study, "gains", &title, Question::Physics, move |cell| {
            study.gain(cell, baseline).map(|gain| Entry::number(gain, rounded(gain)))
        });
        let needs = study.efficiency(baseline).into_iter().flat_map(|efficiency| efficiency.needs);
        let needs: HashMap<u64, RowsNeeded> = needs.map(|(cell, need)| (cell.place, need)).collect();
        let title = format!("training rows needed to match {} at its largest size", labels[baseline]);
        let rows = Self::new(study, "rows-needed", &title, Question::Rows, move |cell| {
            let need = *needs.get(&cell.place)?;
            let value = matches!(need, RowsNeeded::About(_)).then(|| need.rows());
            Some(Entry { text: need.to_string(), value, ..Entry::default() })
        });
        vec![gains, Self { spans: study.axis("train_size"), ..rows }]
    }

    pub(super) fn of_searches(study: &'a Study, details: &'a Details) -> [Self; 3] {
        let features = [
            ("collapsed", "that collapsed, so that no hidden node reaches the output", Feature::Collapse),
            ("uses-prior", "whose architecture reads the prior", Feature::PhysicalInput),
            ("uses-physics", "whose architecture has the physics operation", Feature::Operation("physics")),
        ];
        features.map(|(name, which, feature)| {
            Self::new(
                study,
                name,
                &format!("searches {which} (each seed runs one)"),
                Question::Details,
                move |cell| {
                    let (count, searches) = details.frequency(cell, feature)?;
                    Some(Entry::number(
                        count as f64 / searches as f64,
                        format!("{count} of {}", counted(searches, "search")),
                    ))
                },
            )
        })
    }

    pub(super) fn of_models(study: &'a Study, details: &'a Details) -> Vec<Self> {
        let estimator = study.about.report.estimator;
        let title =
            format!("test targets inside the 90% prediction intervals, {} of seeds", study.estimator());
        let mut measures = vec![
            Self::new(
                study,
                "choices",
                "what each method chose most often, and in how many trials",
                Question::Details,
                |cell| {
                    let choices =
                        tally(details.trials(cell).iter().filter_map(|trial| trial.choice.as_deref()));
                    let ((choice, count), all) =
                        (choices.first()?, choices.iter().map(|it| it.1).sum::<usize>());
                    Some(Entry::words(format!("{choice} ({count} of {all})")))
                },
            ),
            Self::new(study, "coverage", &title, Question::Trust, move |cell| {
                over_seeds(details, cell, estimator, |trial| trial.coverage)
                    .map(|it| Entry::number(it, percent(it)))
            }),
        ];
        // With a table for each name, a user's text stays out of file names.
        let trials = study.cells.iter().flat_map(|cell| details.trials(cell));
        let names = tally(trials.flat_map(|trial| &trial.output_errors).map(|entry| entry.0.as_str()));
        for (index, &(name, _)) in names.iter().enumerate().take(MOST_NAMES).filter(|_| names.len() > 1) {
            let value = move |trial: &Trial| match trial.diverged {
                true => Some(f64::INFINITY),
                false => trial.output_errors.iter().find(|entry| entry.0 == name).map(|entry| entry.1),
            };
            let title = format!(
                "test error of {}, {} of seeds",
                study.column_name(&Column::new(name, "")),
                study.estimator()
            );
            measures.push(Self::new(
                study,
                &format!("output{}", index + 1),
                &title,
                Question::Details,
                move |cell| {
                    over_seeds(details, cell, estimator, value).map(|it| Entry::number(it, rounded(it)))
                },
            ));
        }
        measures
    }
}

/// As for errors, a seed counts once: by the median of its retrainings, if all of them have a value.
fn over_seeds(
    details: &Details,
    cell: &Cell,
    estimator: Estimator,
    value: impl Fn(&Trial) -> Option<f64>,
) -> Option<f64> {
    let of_seed = |trials: &[Trial]| {
        stats::median(&stats::sorted(trials.iter().map(&value).collect::<Option<Vec<_>>>()?))
    };
    stats::estimate(estimator, &stats::sorted(details.seeds(cell).filter_map(of_seed)))
}
