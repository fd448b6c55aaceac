//! Applies a model to a table, whose columns are matched by name.

use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow_array::{BooleanArray, StringArray};
use physweep_compute::formula::quote;
use physweep_compute::pipeline::{Intervals, Predictor};
use physweep_compute::rows::{Inputs, Matrix};
use physweep_compute::task::metric::class_of;
use physweep_compute::task::table::{Definition, Derivation, Table};
use physweep_compute::{ComputeError, Layout};
use physweep_records::Error;
use physweep_tables::{Batch, Fault, FileError, Format, Input, Labels, Request, Wanted};

use crate::Trained;
use crate::columns::{Need, SourceColumns, texts};
use crate::rows::{doubles, input_faults, numbers, usable_rows};

const PREDICTED: &str = "predicted_";

/// What a model says of some rows.
#[derive(Clone, Debug)]
pub struct Predictions {
    pub inputs: Inputs,
    /// A row for each row, and a column for each output.
    pub values: Matrix,
    /// `None` if the model has none, or none were asked for.
    pub intervals: Option<Intervals>,
    /// Whether each row lies beyond what training covered. `None` for a model file of format 1.
    pub outside: Option<Vec<bool>>,
}

/// What a model needs of a table's columns.
pub(crate) struct Needs {
    pub derivation: Derivation,
    /// For each of the schema's columns.
    columns: Vec<bool>,
    /// For each of the derivation's sources.
    sources: Vec<Need>,
}

impl Needs {
    pub fn of(predictor: &Predictor, table: Option<&Table>) -> Result<Self, ComputeError> {
        let schema = predictor.task().schema();
        let (derivation, columns) = match table {
            Some(table) => {
                let has_prior = !predictor.preparation.state.without_physics;
                (table.derivation(&[]), table.needed_columns(predictor.model.reads_inputs(), has_prior))
            }
            None => {
                let names: Vec<String> = schema.columns.iter().map(|column| quote(&column.name)).collect();
                (Derivation::of_formulas(&Definition::default(), &names), vec![true; names.len()])
            }
        };
        let derivation = derivation.map_err(ComputeError::new)?;
        let required = derivation.program.variables_behind(&columns);
        let need = |at| if required.contains(&at) { Need::Required } else { Need::Optional };
        Ok(Self { sources: (0..derivation.sources.len()).map(need).collect(), derivation, columns })
    }
}

/// A table that has been read and checked, so that writing can fail only for want of room.
pub struct Prediction<'a> {
    trained: &'a Trained,
    columns: SourceColumns,
    keep: Vec<String>,
    rows: Vec<u32>,
    /// For equations of motion, where a row cannot be predicted without those before it.
    free_runs: Option<Predictions>,
}

impl Trained {
    /// Predicts every row of a table in memory or of a file. Where the model has intervals, they
    /// should hold the share `interval` of the true values.
    pub fn predict<'a>(
        &self,
        table: impl Into<Input<'a>>,
        interval: Option<f64>,
    ) -> Result<Predictions, Error> {
        if interval.is_some_and(|share| !(share > 0.0 && share < 1.0)) {
            return Err(Error::Input("an interval's share must be above 0 and below 1, like 0.95".into()));
        }
        let table = table.into();
        let prediction = Prediction::new(self, table, &[], &self.reading)
            .map_err(|error| Error::Input(error.in_file(table)))?;
        prediction.of(0..prediction.rows.len(), interval).map_err(|error| Error::Failed(error.0))
    }
}

impl<'a> Prediction<'a> {
    /// `keep` names further columns to copy, and `options` says how the file is read.
    pub fn new(
        trained: &'a Trained,
        input: Input,
        keep: &[String],
        options: &Request,
    ) -> Result<Self, FileError> {
        if let Some(ode) = trained.predictor.task().dynamics() {
            let (columns, keep, predictions) = crate::free_run::predict(trained, ode, input, keep, options)?;
            let rows = (0..columns.table.height() as u32).collect();
            return Ok(Self { trained, columns, keep, rows, free_runs: Some(predictions) });
        }
        let Needs { derivation, columns: needed, sources } = &trained.needs;
        let none = Definition::default();
        let definition = trained.table.as_ref().map_or(&none, |table| table.definition());
        let read = |needs: &[Need]| {
            let is_read = |name: &&String| {
                derivation.sources.iter().zip(needs).any(|(it, need)| it == *name && *need != Need::Unread)
            };
            let keep: Vec<String> = keep.iter().filter(|name| !is_read(name)).cloned().collect();
            let options =
                Request { labels: keep.iter().map(|name| Wanted::named(name)).collect(), ..options.clone() };
            SourceColumns::read(input, definition, &derivation.sources, needs, &options)
                .map(|columns| (columns, keep))
        };
        let (mut columns, keep) = match read(sources) {
            Err(FileError { fault: Fault::Column(_), .. }) if sources.contains(&Need::Optional) => read(
                &sources
                    .iter()
                    .map(|&need| if need == Need::Required { need } else { Need::Unread })
                    .collect::<Vec<_>>(),
            ),
            found => found,
        }?;
        columns.encode(definition, options);

        let has_prior = !trained.predictor.preparation.state.without_physics;
        let rows = usable_rows(&columns.table, options.drop_bad_rows, |rows| {
            let faults =
                input_faults(trained.predictor.task(), columns.derive(derivation, rows), needed, has_prior)?;
            let fault = |(&row, fault): (&u32, Option<(&str, String)>)| {
                let of_inputs =
                    || fault.map(|(column, cause)| columns.table.bad_row(row as usize, column, &cause));
                columns.check_categories(row as usize, sources).err().or_else(of_inputs)
            };
            Ok(rows.iter().zip(faults).map(fault).collect())
        })?;
        Ok(Self { trained, columns, keep, rows, free_runs: None })
    }

    /// Whether a file holds the very bytes that [`Self::record`] found in it.
    pub fn is_at(path: &Path) -> bool {
        let recorded = std::fs::read_to_string(checksum_path(path));
        recorded.is_ok_and(|recorded| checksum(path).is_ok_and(|found| found == recorded))
    }

    /// Stores the checksum of a table that was just written, in a hidden file beside it. CSV has
    /// no room for a mark, and its columns' names cannot show that nobody has edited it.
    pub fn record(path: &Path) -> Result<(), Error> {
        let checksum = checksum(path).map_err(Error::at(path))?;
        physweep_tables::write_atomically(&checksum_path(path), |file| file.write_all(checksum.as_bytes()))
    }

    pub fn dropped(&self) -> usize {
        self.columns.table.rows_in_file() - self.rows.len()
    }

    fn of(&self, rows: Range<usize>, interval: Option<f64>) -> Result<Predictions, ComputeError> {
        if let Some(Predictions { inputs, values, outside, .. }) = &self.free_runs {
            return Ok(Predictions {
                inputs: inputs.select(&rows.clone().collect::<Vec<_>>()),
                values: values.slice(rows.clone()),
                intervals: None,
                outside: outside.as_ref().map(|outside| outside[rows].into()),
            });
        }
        let predictor = &self.trained.predictor;
        let inputs =
            predictor.task().inputs(self.columns.derive(&self.trained.needs.derivation, &self.rows[rows]))?;
        let values = predictor.predict(&inputs)?;
        let share = interval.filter(|_| predictor.task().schema().layout != Layout::Classes);
        let intervals =
            share.map(|share| predictor.intervals(&inputs, &values, share)).transpose()?.flatten();
        let outside = inputs.x.rows().map(|row| predictor.preparation.is_outside(row)).collect();
        Ok(Predictions { inputs, values, intervals, outside })
    }

    /// Gives the number of rows in which a prediction is not finite, and so is left empty.
    pub fn write(&self, out: &mut (dyn Write + Send), format: Format, interval: f64) -> io::Result<usize> {
        let (schema, unpredicted) = (self.trained.predictor.task().schema(), AtomicUsize::new(0));
        // An ID such as 1.10 or 007 must stay text. A measured output is a number however it is written.
        let is_numeric = |labels: &Labels| {
            let is_output = schema.outputs.iter().any(|output| output.name == labels.name);
            let is_exact = |number: f64, text: &str| number.abs() < 1e15 && number.to_string() == text;
            format == Format::Parquet
                && labels.all_numbers(|number, text| is_output || is_exact(number, text))
        };
        let kept: Vec<_> =
            self.columns.table.labels[..self.keep.len()].iter().map(|it| (it, is_numeric(it))).collect();
        physweep_tables::write(out, format, self.rows.len(), |range| {
            let rows = &self.rows[range.clone()];
            let Predictions { inputs, values, intervals, outside } =
                self.of(range, Some(interval)).map_err(io::Error::other)?;
            let is_finite = |row: &[f64]| row.iter().all(|value| value.is_finite());
            unpredicted.fetch_add(values.rows().filter(|row| !is_finite(row)).count(), Ordering::Relaxed);

            let copy = |&(labels, is_numeric): &(&Labels, bool)| {
                let parsed = rows.iter().map(|&row| labels.text(row as usize).parse().unwrap_or(f64::NAN));
                (labels.name.clone(), if is_numeric { doubles(parsed) } else { texts(labels, rows) })
            };
            let mut batch: Batch = kept.iter().map(copy).chain(self.columns.batch(rows)).collect();
            batch.extend(numbers("prior_", &schema.outputs, &inputs.prior));
            batch.extend(numbers(PREDICTED, &schema.outputs, &values));
            if schema.layout == Layout::Classes {
                let class =
                    |scores| if is_finite(scores) { &*schema.outputs[class_of(scores)].name } else { "" };
                batch.push((
                    format!("{PREDICTED}class"),
                    Arc::new(StringArray::from_iter_values(values.rows().map(class))),
                ));
            }
            if let Some(Intervals { lower, upper }) = intervals {
                batch.extend(
                    [numbers("lower_", &schema.outputs, &lower), numbers("upper_", &schema.outputs, &upper)]
                        .concat(),
                );
            }
            batch.extend(
                outside.map(|outside| ("outside".into(), Arc::new(BooleanArray::from(outside)) as _)),
            );
            Ok(batch)
        })?;
        Ok(unpredicted.into_inner())
    }
}

fn checksum_path(table: &Path) -> PathBuf {
    table.with_file_name(format!(".{}.physweep", table.file_name().unwrap_or_default().display()))
}

fn checksum(path: &Path) -> io::Result<String> {
    Ok(format!("{}\n", blake3::Hasher::new().update_reader(std::fs::File::open(path)?)?.finalize()))
}
