//! Applies a model of equations of motion: each run's first row and its inputs give the rest.

use physweep_compute::task::ode::Ode;
use physweep_compute::task::table::Definition;
use physweep_tables::{Fault, FileError, Input, Request, Wanted};

use crate::columns::{Need, SourceColumns};
use crate::{Predictions, Trained, runs};

/// Reads the table, and predicts all its rows in the order of the file. It also gives the columns to
/// copy, which are `keep` and that of the runs. A table without that column is one run.
pub(crate) fn predict(
    trained: &Trained,
    ode: &Ode,
    input: Input,
    keep: &[String],
    options: &Request,
) -> Result<(SourceColumns, Vec<String>, Predictions), FileError> {
    let (mut needs, mut run) = (runs::needs(ode), ode.definition().run.as_ref());
    let (columns, keep) = loop {
        let others = keep.iter().filter(|name| !ode.sources().contains(name) && Some(*name) != run);
        let keep: Vec<String> = run.into_iter().chain(others).cloned().collect();
        let options =
            Request { labels: keep.iter().map(|name| Wanted::named(name)).collect(), ..options.clone() };
        let error = match SourceColumns::read(input, &Definition::default(), ode.sources(), &needs, &options)
        {
            Ok(columns) => break (columns, keep),
            Err(error) => error,
        };
        let Fault::Column(name) = &error.fault else { return Err(error) };
        match ode.sources().iter().position(|source| source == name) {
            Some(at) if needs[at] == Need::Optional && !ode.is_needed_at_start(name) => {
                needs[at] = Need::Unread
            }
            None if Some(name) == run => run = None,
            _ => return Err(error),
        }
    };
    let labels = run.and_then(|name| columns.labels(name));
    let mut numbers = std::collections::HashMap::new();
    let mut run_of = Vec::new();
    for row in 0..columns.table.height() {
        if let Some(labels) = labels.filter(|labels| labels.text(row).is_empty()) {
            return Err(columns.table.empty_cell(row, &labels.name));
        }
        let next = numbers.len() as u32;
        run_of.push(*numbers.entry(labels.map(|labels| labels.key(row))).or_insert(next));
    }
    let mut rows: Vec<u32> = (0..run_of.len() as u32).collect();
    runs::sort_into_runs(ode, &columns, &mut rows, |row| run_of[row as usize])?;
    let inputs = runs::select(ode, &columns, &rows, |row| run_of[row as usize], None).inputs;
    let values = trained.predictor.predict(&inputs).map_err(|error| FileError::new(Fault::File, error.0))?;

    let mut places: Vec<usize> = (0..rows.len()).collect();
    places.sort_by_key(|&place| rows[place]);
    let (inputs, values) = (inputs.select(&places), values.select(&places));
    let outside = inputs.x.rows().map(|row| trained.predictor.preparation.is_outside(row)).collect();
    Ok((columns, keep, Predictions { inputs, values, intervals: None, outside }))
}
