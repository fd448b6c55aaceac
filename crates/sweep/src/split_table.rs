//! A seed's training and test rows as a table, so that any other tool can be scored on the same split.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{Int64Array, StringArray};
use physweep_compute::ComputeError;
use physweep_compute::task::Part;
use physweep_models::rows::batch_of;
use physweep_tables::{Batch, Format, unknown, write};

use crate::data::DataSource;
use crate::{Error, Sweep};

pub struct SplitTable {
    /// The training rows, in the order in which a growing `train_size` takes them, and the test rows.
    parts: Vec<Batch>,
}

impl SplitTable {
    /// At the sweep's largest sizes, and at the mismatch level of this label or else at the first.
    pub fn of_sweep(sweep: &Sweep, seed: u64, mismatch: Option<&str>) -> Result<Self, Error> {
        let (cells, label) = (&sweep.plan.cells, mismatch.unwrap_or(&sweep.plan.cells[0].mismatch));
        let configs =
            || cells.iter().zip(&sweep.configs).filter(|(cell, _)| cell.mismatch == label).map(|it| it.1);
        let labels: std::collections::BTreeSet<_> = cells.iter().map(|cell| cell.mismatch.as_str()).collect();
        let source =
            &configs().next().ok_or_else(|| Error::Input(unknown("mismatch label", label, labels)))?.source;
        if configs().any(|config| config.source.ids != source.ids) {
            return Err(Error::Input(
                "the grid varies the simulator's settings, so a seed has several sets of rows; \
                 make them `mismatch` levels, and name one with --mismatch"
                    .into(),
            ));
        }
        let sizes =
            configs().fold([0; 2], |[train, test], it| [train.max(it.train_size), test.max(it.test_size)]);
        let parts = [(Part::Train, "train"), (Part::Test, "test")].map(|(part, name)| {
            let (mut batch, numbers) = rows(source, part, seed, sizes[part as usize])?;
            let names = StringArray::from_iter_values(std::iter::repeat_n(name, batch[0].1.len()));
            batch.push(("part".into(), Arc::new(names)));
            batch.extend(numbers.map(|numbers| ("row".into(), Arc::new(numbers) as _)));
            Ok(batch)
        });
        Self::new(parts)
    }

    /// A trial's test rows alone.
    pub(crate) fn of_test_rows(source: &DataSource, seed: u64, size: usize) -> Result<Self, Error> {
        Self::new([rows(source, Part::Test, seed, size).map(|(batch, _)| batch)])
    }

    fn new(parts: impl IntoIterator<Item = Result<Batch, ComputeError>>) -> Result<Self, Error> {
        Ok(Self {
            parts: parts.into_iter().collect::<Result<_, _>>().map_err(|error| Error::Failed(error.0))?,
        })
    }

    pub fn write(&self, out: &mut (dyn Write + Send), format: Format) -> io::Result<()> {
        let column = |(at, (name, _)): (usize, &(String, _))| {
            let parts: Vec<_> = self.parts.iter().map(|part| &*part[at].1).collect();
            Ok((name.clone(), arrow_select::concat::concat(&parts).map_err(io::Error::other)?))
        };
        let whole = self.parts[0].iter().enumerate().map(column).collect::<io::Result<Batch>>()?;
        let slice = |rows: Range<usize>| {
            Ok(whole.iter().map(|(name, it)| (name.clone(), it.slice(rows.start, rows.len()))).collect())
        };
        write(out, format, whole[0].1.len(), slice)
    }
}

/// Also gives their numbers, where they come from a file.
fn rows(
    source: &DataSource,
    part: Part,
    seed: u64,
    size: usize,
) -> Result<(Batch, Option<Int64Array>), ComputeError> {
    let Some(dataset) = source.dataset() else {
        let rows =
            if part == Part::Train { source.train(seed, size)?.into() } else { source.test(seed, size)? };
        return Ok((batch_of(&*source.task, &rows), None));
    };
    let (file, positions) = dataset.positions(part, seed, size);
    Ok((file.batch(&positions)?, Some(positions.iter().map(|&row| i64::from(file.number(row))).collect())))
}
