//! The usable rows of one file.

use std::sync::Arc;

use physweep_compute::ComputeError;
use physweep_compute::data::copies::originals;
use physweep_compute::encoding::fingerprint;
use physweep_compute::rows::{Inputs, Matrix, Rows};
use physweep_tables::{Batch, FileError};

use crate::columns::{Need, similar_levels, texts};
use crate::rows::{batch_of, input_faults, usable_rows};
use crate::{FileContents, Layout, runs};

pub const INDEPENDENT: &str =
    "If equal rows are separate measurements, set `repeats = \"independent\"` in [data]";

#[derive(Clone)]
pub struct FileRows {
    pub layout: Layout,
    pub contents: Arc<FileContents>,
    /// The rows in which all that is used is there and is finite.
    pub rows: Vec<u32>,
    /// The rows of a test file that are left out, since the training file has them too.
    pub leaked: Vec<u32>,
    /// Where `rows` are the end of a run, the rows before them. A simulation passes through these to
    /// find the states that are not measured.
    lead_in: Vec<u32>,
}

impl FileRows {
    pub fn new(contents: Arc<FileContents>, layout: Layout) -> Result<Self, FileError> {
        let (columns, task) = (&contents.columns, &*layout.task);
        if let Some(ode) = task.dynamics() {
            let fault = |&row: &u32| contents.group_fault(row as usize, &layout);
            let drops = layout.options.reading.drop_bad_rows;
            let mut rows = usable_rows(&columns.table, drops, |rows| Ok(rows.iter().map(fault).collect()))?;
            runs::sort_into_runs(ode, columns, &mut rows, |row| contents.run(row))?;
            return Ok(Self { layout, contents, rows, leaked: Vec::new(), lead_in: Vec::new() });
        }
        let (width, needs) = (task.schema().columns.len(), vec![Need::Required; columns.values.width()]);
        let rows = usable_rows(&columns.table, layout.options.reading.drop_bad_rows, |rows| {
            let values = columns.derive(&layout.derivation, rows);
            let faults = input_faults(task, values.columns(0..width), &vec![true; width], true)?;
            let faults = rows.iter().zip(values.rows()).zip(faults).map(|((&row, values), of_inputs)| {
                let row = row as usize;
                let located = |(column, cause): (&str, String)| columns.table.bad_row(row, column, &cause);
                (columns.check_categories(row, &needs).err())
                    .or_else(|| of_inputs.map(located))
                    .or_else(|| contents.group_fault(row, &layout))
                    .or_else(|| layout.target_fault(values).map(located))
            });
            Ok(faults.collect())
        })?;
        Ok(Self { layout, contents, rows, leaked: Vec::new(), lead_in: Vec::new() })
    }

    /// The rows of each run, for equations of motion.
    pub fn runs<'a>(&'a self, rows: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
        rows.chunk_by(|&a, &b| self.contents.run(a) == self.contents.run(b))
    }

    /// The values of some rows, as bits that can be compared.
    pub fn bits(&self, rows: &[u32]) -> Vec<u64> {
        let values = rows.iter().flat_map(|&row| self.contents.columns.values.row(row as usize));
        values.map(|value| (value + 0.0).to_bits()).collect()
    }

    /// The first `count` rows of a single run, and the rest.
    pub fn split_in_time(&self, count: usize) -> [Self; 2] {
        let (before, after) = self.rows.split_at(count);
        let is_known = self.contents.columns.values.row(after[0] as usize).iter().all(|it| !it.is_nan())
            && self.layout.task.dynamics().is_some_and(|ode| ode.definition().initial.is_empty());
        let lead_in = if is_known { Vec::new() } else { before.into() };
        [Self { rows: before.into(), ..self.clone() }, Self { rows: after.into(), lead_in, ..self.clone() }]
    }

    /// The inputs of the first `count` rows, after those of the rows that lead in to them. `None` if none do.
    pub fn with_lead_in(&self, count: usize) -> Option<Inputs> {
        let ode = self.layout.task.dynamics().filter(|_| !self.lead_in.is_empty())?;
        let rows = [&self.lead_in[..], &self.rows[..count]].concat();
        Some(runs::select(ode, &self.contents.columns, &rows, |_| 0, Some(self.lead_in.len())).inputs)
    }

    /// The rows on which `test_where` fails, and those on which it holds.
    pub fn split_by_formula(&self) -> [Self; 2] {
        let derivation = &self.layout.derivation;
        let holds = self.contents.columns.derive_column(derivation, derivation.program.results(0).len() - 1);
        let (test, train) = self.rows.iter().partition(|&&row| holds[row as usize] != 0.0);
        [train, test].map(|rows| Self { rows, ..self.clone() })
    }

    /// A row's number as an editor or a spreadsheet counts it.
    pub fn number(&self, row: u32) -> u32 {
        self.contents.columns.table.number(row as usize)
    }

    pub fn group(&self, row: u32) -> Option<u32> {
        self.contents.groups.as_ref().and_then(|groups| groups[row as usize])
    }

    /// The unit that a split keeps whole: a row's group, or the row's own number if it has no group.
    pub fn unit(&self, row: u32) -> u32 {
        self.group(row).unwrap_or(if self.layout.task.dynamics().is_some() { 0 } else { row })
    }

    /// The usable rows of each unit.
    pub fn unit_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.rows.iter().map(|&row| self.unit(row) as usize + 1).max().unwrap_or(0)];
        self.rows.iter().for_each(|&row| sizes[self.unit(row) as usize] += 1);
        sizes
    }

    /// Leaves out the rows that are copies of those of `train`.
    pub fn without_copies_of(self, train: &Self) -> Self {
        let both = [train, &self]
            .map(|file| file.rows.iter().map(|&row| file.contents.columns.values.row(row as usize)));
        let originals = originals(&both.into_iter().flatten().collect::<Vec<_>>());
        let mut is_leaked =
            originals[train.rows.len()..].iter().map(|&first| (first as usize) < train.rows.len());
        let (leaked, rows) = self.rows.iter().partition(|_| is_leaked.next() == Some(true));
        Self { rows, leaked, ..self }
    }

    pub fn select(&self, rows: &[u32]) -> Result<Rows, ComputeError> {
        let (FileContents { columns, groups, repeats, .. }, Layout { task, sigmas, .. }) =
            (&*self.contents, &self.layout);
        if let Some(ode) = task.dynamics() {
            let (all, skipped) = ([&self.lead_in[..], rows].concat(), self.lead_in.len());
            let all = runs::select(ode, columns, &all, |row| self.contents.run(row), Some(skipped));
            return Ok(all.select(&(skipped..all.len()).collect::<Vec<_>>()));
        }
        let (values, width) = (columns.derive(&self.layout.derivation, rows), task.schema().columns.len());
        let weight = |row, output: usize| sigmas[output].map_or(1.0, |at| 1.0 / values.row(row)[at]);
        Ok(Rows {
            inputs: task.inputs(values.columns(0..width))?,
            y: values.columns(width..width + sigmas.len()),
            weights: sigmas
                .iter()
                .any(Option::is_some)
                .then(|| Matrix::from_fn(rows.len(), sigmas.len(), weight)),
            groups: groups.is_some().then(|| rows.iter().filter_map(|&row| self.group(row)).collect()),
            repeats: *repeats,
        })
    }

    /// The file's columns that are used, the derived inputs and outputs, the priors and the groups.
    pub fn batch(&self, rows: &[u32]) -> Result<Batch, ComputeError> {
        let (columns, definition) = (&self.contents.columns, self.layout.definition());
        let mut batch = columns.batch(rows);
        let mut of_task = batch_of(&*self.layout.task, &self.select(rows)?);
        let priors = of_task.split_off(of_task.len() - self.layout.sigmas.len());
        let is_derived = |name: &String| {
            definition.derived.iter().any(|it| it.name == *name) && definition.category(name).is_none()
        };
        batch.extend(of_task.into_iter().filter(|(name, _)| is_derived(name)).chain(priors));
        for labels in &columns.table.labels {
            if batch.iter().all(|(name, _)| *name != labels.name) {
                batch.push((labels.name.clone(), texts(labels, rows)));
            }
        }
        Ok(batch)
    }

    /// A hash of the file's values and groups, and of the leaked rows. Which rows are usable follows from the
    /// task, which is hashed elsewhere.
    pub fn hash(&self) -> [u8; 32] {
        let of_file = self.contents.hash.into();
        if self.leaked.is_empty() {
            of_file
        } else {
            blake3::keyed_hash(&of_file, &fingerprint(&self.leaked)).into()
        }
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        let FileContents { name, columns, copies, .. } = &*self.contents;
        let (total, leaked) = (columns.table.rows_in_file(), self.leaked.len());
        let counts = [
            (
                total - self.rows.len() - leaked,
                "were dropped, for a bad cell or a prior that is not finite.".to_owned(),
            ),
            (leaked, format!("are not tested on, since the training file has them too. {INDEPENDENT}.")),
            (*copies, format!("are copies of other rows, from which no split parts them. {INDEPENDENT}.")),
        ];
        let noted = counts.into_iter().filter(|(count, _)| *count > 0);
        let similar = self.layout.definition().categories.iter().filter_map(similar_levels);
        noted.map(move |(count, fate)| format!("{count} of the {total} rows of {name} {fate}")).chain(similar)
    }
}
