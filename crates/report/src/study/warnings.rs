//! What a reader must know about trials that gave a result: their messages, and their parameters' flags.

use std::collections::{BTreeSet, HashMap};

use physweep_records::Estimate;

use super::{Study, tally};
use crate::Result;
use crate::number::counted;

const MOST_WARNINGS: usize = 12;

/// The words for what makes a fitted value no measurement.
pub fn flags(estimate: &Estimate) -> impl Iterator<Item = &'static str> + use<> {
    let flags = [
        (estimate.at_bound == Some(true), "is on a bound"),
        (estimate.identified == Some(false), "cannot be told apart from other parameters"),
    ];
    flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1)
}

impl Study {
    /// The fitted parameters that `keep` accepts, by trial. Tables of version 0.1 have none.
    pub(super) fn read_parameters(
        &self,
        keep: fn(&Estimate) -> bool,
    ) -> Result<HashMap<u128, Vec<Estimate>>> {
        let mut parameters: HashMap<u128, Vec<Estimate>> = HashMap::new();
        if !self.about.is_first_version() {
            self.tables.scan(
                "parameters",
                "trial_id name level value standard_error at_bound identified",
                |row| {
                    let estimate = Estimate {
                        name: row.text("name")?.into(),
                        value: row.real_or_infinite("value"),
                        standard_error: row.real("standard_error"),
                        at_bound: row.flag("at_bound"),
                        identified: row.flag("identified"),
                        level: row.text("level").map(String::from),
                    };
                    if keep(&estimate) {
                        parameters.entry(row.id("trial_id")?).or_default().push(estimate);
                    }
                    Some(())
                },
            )?;
        }
        Ok(parameters)
    }

    /// A sentence for each method and warning, the most frequent first.
    pub(super) fn read_warnings(&self) -> Result<Vec<String>> {
        let flagged = self.read_parameters(|estimate| flags(estimate).next().is_some())?;
        let mut warnings = Vec::new();
        self.tables.scan("trials", "grid_index trial_id status message", |row| {
            if row.text("status")? == "ok" {
                let label = self.grid().value(row.integer("grid_index")?, self.methods);
                warnings.extend(row.text("message").map(|message| format!("{label}: {message}")));
                // A parameter may have hundreds of levels, which count as one warning.
                let mut of_trial = BTreeSet::new();
                for estimate in flagged.get(&row.id("trial_id")?).into_iter().flatten() {
                    let which = if estimate.level.is_some() { "some level of " } else { "" };
                    of_trial.extend(
                        flags(estimate).map(|flag| format!("{label}: {which}{} {flag}", estimate.name)),
                    );
                }
                warnings.extend(of_trial);
            }
            Some(())
        })?;
        let counts = tally(warnings.iter().map(String::as_str));
        let sentence =
            |&(warning, count): &(&str, usize)| format!("In {} of {warning}.", counted(count, "trial"));
        let mut sentences: Vec<String> = counts.iter().take(MOST_WARNINGS).map(sentence).collect();
        if counts.len() > MOST_WARNINGS {
            let rest = counted(counts.len() - MOST_WARNINGS, "more warning");
            sentences.push(format!("trials.parquet and parameters.parquet have {rest}."));
        }
        let unmeasured = |cell: &super::Cell| {
            cell.counts.ok > 1
                && cell.shared.as_ref().is_some_and(|it| it.fixed_test && it.influences.is_empty())
        };
        if self.cells.iter().any(unmeasured) {
            sentences.push(
                "Results of an earlier version do not record how errors vary over the test file, so their \
                 intervals and tests assume independent rows without outliers. Run the sweep in a new folder \
                 to measure it."
                    .into(),
            );
        }
        Ok(sentences)
    }
}
