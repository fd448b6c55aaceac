//! Applies a model to a table, whose columns are matched by name.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow::array::{ArrayRef, Float64Array, StringArray};
use physweep_compute::Layout;
use physweep_compute::task::metric::class_of;
use physweep_records::Error;
use physweep_tables::{Batch, Decimal, Fault, FileError, Format, Labels, Missing, Request, Table, Wanted};

use crate::Trained;
use crate::rows::{inputs, numbers, usable_rows};

const PREDICTED: &str = "predicted_";

#[derive(Clone, Debug)]
pub struct Options {
    /// Further columns to copy.
    pub keep: Vec<String>,
    /// The share of targets that intervals should hold, where the model has any.
    pub interval: f64,
    pub sheet: Option<String>,
    pub decimal: Option<Decimal>,
    pub drop_bad_rows: bool,
    pub missing: Missing,
}

/// A table that has been read and checked, so that writing can fail only for want of room.
pub struct Prediction<'a> {
    trained: &'a Trained,
    interval: f64,
    table: Table,
    rows: Vec<u32>,
}

impl<'a> Prediction<'a> {
    pub fn new(trained: &'a Trained, path: &Path, options: Options) -> Result<Self, Error> {
        let Options { keep, interval, sheet, decimal, drop_bad_rows, missing } = options;
        let schema = trained.predictor.task().schema();
        let further = keep.iter().filter(|&name| !schema.columns.iter().any(|column| column.name == *name));
        let labels = further.map(|name| Wanted::named(name)).collect();
        let numbers = schema.columns.iter().map(|column| Wanted::named(&column.name)).collect();
        let request =
            Request { numbers, labels, sheet, decimal, drop_bad_rows, missing, accepted_before: false };
        let explain = |error: FileError| {
            let remedy = match &error.fault {
                Fault::Row => ". To leave such rows out, pass --drop-bad-rows",
                Fault::Decimal => ". Pass --decimal . or --decimal ,",
                Fault::Sheet => ". Name one with --sheet",
                Fault::Placeholder(value) => {
                    &format!(". If it is one, pass --missing {value}; if it is real, pass --missing \"\"")
                }
                Fault::File | Fault::Column(_) => "",
            };
            Error::Input(format!("{}{remedy}", error.in_file(path.display())))
        };
        let table = physweep_tables::read(path, &request).map_err(explain)?;
        let rows =
            usable_rows(&table, trained.predictor.task(), drop_bad_rows, |_| Ok(())).map_err(explain)?;
        Ok(Self { trained, interval, table, rows })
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
        self.table.rows_in_file() - self.rows.len()
    }

    /// Gives the number of rows in which a prediction is not finite, and so is left empty.
    pub fn write(&self, out: &mut (dyn Write + Send), format: Format) -> io::Result<usize> {
        let (task, predictor) = (self.trained.predictor.task(), &self.trained.predictor);
        let (schema, unpredicted) = (task.schema(), AtomicUsize::new(0));
        // An ID such as 1.10 or 007 must stay text. A measured output is a number however it is written.
        let is_numeric = |labels: &Labels| {
            let is_output = schema.outputs.iter().any(|output| output.name == labels.name);
            let is_exact = |number: f64, text: &str| number.abs() < 1e15 && number.to_string() == text;
            format == Format::Parquet
                && labels.all_numbers(|number, text| is_output || is_exact(number, text))
        };
        let as_numbers: Vec<bool> = self.table.labels.iter().map(is_numeric).collect();
        physweep_tables::write(out, format, self.rows.len(), |range| {
            let rows = &self.rows[range];
            let inputs = inputs(&self.table, task, rows).map_err(io::Error::other)?;
            let predicted = predictor.predict(&inputs).map_err(io::Error::other)?;
            let is_finite = |row: &[f64]| row.iter().all(|value| value.is_finite());
            unpredicted.fetch_add(predicted.rows().filter(|row| !is_finite(row)).count(), Ordering::Relaxed);

            let kept = self.table.labels.iter().zip(&as_numbers);
            let mut batch: Batch =
                kept.map(|(labels, &numeric)| (labels.name.clone(), copy(labels, rows, numeric))).collect();
            batch.extend(numbers("", &schema.columns, &inputs.x));
            batch.extend(numbers("prior_", &schema.outputs, &inputs.prior));
            batch.extend(numbers(PREDICTED, &schema.outputs, &predicted));
            if schema.layout == Layout::Classes {
                let class =
                    |scores| if is_finite(scores) { &*schema.outputs[class_of(scores)].name } else { "" };
                let classes = StringArray::from_iter_values(predicted.rows().map(class));
                batch.push((format!("{PREDICTED}class"), Arc::new(classes)));
            } else if let Some(intervals) =
                predictor.intervals(&inputs, &predicted, self.interval).map_err(io::Error::other)?
            {
                batch.extend(numbers("lower_", &schema.outputs, &intervals.lower));
                batch.extend(numbers("upper_", &schema.outputs, &intervals.upper));
            }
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

fn copy(labels: &Labels, rows: &[u32], as_numbers: bool) -> ArrayRef {
    let texts = rows.iter().map(|&row| labels.text(row as usize));
    if as_numbers {
        Arc::new(texts.map(|text| text.parse().ok()).collect::<Float64Array>())
    } else {
        Arc::new(StringArray::from_iter_values(texts))
    }
}
