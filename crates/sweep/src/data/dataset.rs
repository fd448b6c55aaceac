//! A task with its rows, and the training and test rows of each seed.

use std::sync::{Arc, Mutex, OnceLock, Weak};

use physweep_compute::ComputeError;
use physweep_compute::encoding::fingerprint;
use physweep_compute::rows::Rows;
use physweep_compute::task::Task;
use physweep_compute::task::table::{Definition, Table};
use physweep_records::{Id, Sampling};

use super::parts::Parts;
use super::pool::Pool;
use crate::identity::{Identity, hash};

/// Work goes seed by seed, so only the latest few are under way.
const DRAWS_KEPT: usize = 8;

/// What the trials of one seed share.
struct Draw {
    seed: u64,
    sides: [Vec<u32>; 2],
    /// By size, for as long as some trial holds them.
    tests: Mutex<Vec<(usize, Weak<Rows>)>>,
}

pub struct Dataset {
    task: Arc<dyn Task>,
    table: Option<Arc<Table>>,
    parts: Parts,
    hashes: [Id; 2],
    latest: Mutex<Vec<Arc<Draw>>>,
    /// A separate test file is the same for all seeds.
    whole_test: OnceLock<Result<Arc<Rows>, ComputeError>>,
}

impl Dataset {
    pub(super) fn new(task: Arc<dyn Task>, table: Option<Arc<Table>>, parts: Parts) -> Self {
        let physics = table.as_ref().map(|table| table.fingerprint());
        let cut = if let Parts::Split { train_rows, .. } = parts { Some(train_rows) } else { None };
        let hashes = parts.pools().map(|pool| hash(&fingerprint(&(pool.hash(), cut, &physics))));
        Self { task, table, parts, hashes, latest: Mutex::default(), whole_test: OnceLock::new() }
    }

    pub fn task(&self) -> &Arc<dyn Task> {
        &self.task
    }

    /// The user's own problem, where the task is one.
    pub fn definition(&self) -> Option<&Definition> {
        self.table.as_deref().map(Table::definition)
    }

    pub fn parameters(&self) -> Vec<(String, f64)> {
        let parameters = self.definition().into_iter().flat_map(|definition| &definition.parameters);
        parameters.map(|parameter| (parameter.name.clone(), parameter.value)).collect()
    }

    /// Of all that a fit depends on: used values, groups, the split, formulas and parameters.
    /// The test rows have the second.
    pub fn hashes(&self) -> [Id; 2] {
        let revise = |id| Identity::of("huge group").id(id).finish();
        if self.parts.huge_group().is_some() { self.hashes.map(revise) } else { self.hashes }
    }

    /// Results folders of format 1 let a huge group take nearly all test rows with it into training.
    pub fn format_1_hashes(&self) -> [Id; 2] {
        self.hashes
    }

    pub fn rows_read(&self) -> [(&str, usize); 2] {
        self.parts.pools().map(|pool| (pool.contents.name.as_str(), pool.rows.len() + pool.leaked.len()))
    }

    /// The most training and test rows that a trial can ask for. A seed has fewer test rows where
    /// a group that straddles the split goes to training.
    pub fn sizes(&self) -> (usize, usize) {
        match &self.parts {
            Parts::Split { pool, train_rows } => (*train_rows, pool.rows.len() - train_rows),
            Parts::Separate { train, test } => (train.rows.len(), test.rows.len()),
        }
    }

    pub fn sampling(&self) -> Sampling {
        match &self.parts {
            Parts::Split { pool, .. } => Sampling::Resplit { rows: pool.rows.len() },
            Parts::Separate { train, test } => {
                Sampling::Fixed { train_rows: train.rows.len(), test_rows: test.rows.len() }
            }
        }
    }

    /// The group of each of a seed's test rows, or else its place in the file.
    pub fn test_units(&self, seed: u64, size: usize) -> Vec<u32> {
        let (pool, draw) = (self.parts.pools()[1], self.draw(seed));
        let rows = if size >= pool.rows.len() { &pool.rows } else { &draw.sides[1] };
        rows.iter().take(size).map(|&row| pool.unit(row)).collect()
    }

    pub fn check_sizes(&self, train_size: usize, test_size: usize) -> Result<(), ComputeError> {
        let ((train_rows, test_rows), [train, test]) = (self.sizes(), self.parts.pools());
        for (side, size, most, pool) in
            [("train", train_size, train_rows, train), ("test", test_size, test_rows, test)]
        {
            if size > most + pool.leaked.len() {
                let (name, usable) = (&pool.contents.name, pool.rows.len());
                let split = if most < usable {
                    format!(", of which the split leaves {most} to {side} on")
                } else {
                    String::new()
                };
                return Err(ComputeError(format!(
                    "`{side}_size` is {size}, but {name} has {usable} usable rows{split}"
                )));
            }
        }
        Ok(())
    }

    /// What a reader of the report must know.
    pub fn notes(&self, largest_train_size: usize) -> Vec<String> {
        let mut notes: Vec<String> = self.parts.pools().into_iter().flat_map(Pool::notes).collect();
        notes.extend(self.parts.huge_group().map(|rows| {
            let (name, total) = self.rows_read()[0];
            format!(
                "One group has {rows} of the {total} rows of {name}. The seeds' splits are therefore much alike, \
                 and some may have only half of the {} test rows.",
                self.sizes().1
            )
        }));
        if matches!(&self.parts, Parts::Separate { train, .. } if train.rows.len() == largest_train_size) {
            notes.push(format!(
                "At {largest_train_size} rows every seed has the same training set, so the seeds vary only the training."
            ));
        }
        notes
    }

    /// A smaller set is the start of a larger one.
    pub fn train(&self, seed: u64, size: usize) -> Result<Rows, ComputeError> {
        self.parts.pools()[0].select(&*self.task, &self.draw(seed).sides[0][..size])
    }

    pub fn test(&self, seed: u64, size: usize) -> Result<Arc<Rows>, ComputeError> {
        let pool = self.parts.pools()[1];
        if size >= pool.rows.len() {
            return self
                .whole_test
                .get_or_init(|| pool.select(&*self.task, &pool.rows).map(Arc::new))
                .clone();
        }
        let draw = self.draw(seed);
        let mut tests = draw.tests.lock().expect("no holder panics");
        tests.retain(|(_, rows)| rows.strong_count() > 0);
        if let Some(rows) = tests.iter().find(|(held, _)| *held == size).and_then(|(_, rows)| rows.upgrade())
        {
            return Ok(rows);
        }
        let rows = Arc::new(pool.select(&*self.task, &draw.sides[1][..size.min(draw.sides[1].len())])?);
        tests.push((size, Arc::downgrade(&rows)));
        Ok(rows)
    }

    /// Training and test rows together, in the order of the files.
    pub fn all_rows(&self) -> Result<Rows, ComputeError> {
        match &self.parts {
            Parts::Split { pool, .. } => pool.select(&*self.task, &pool.rows),
            Parts::Separate { train, test } => {
                let [first, second] = [train, test].map(|pool| pool.select(&*self.task, &pool.rows));
                Ok(first?.followed_by(&second?))
            }
        }
    }

    fn draw(&self, seed: u64) -> Arc<Draw> {
        let mut latest = self.latest.lock().expect("no holder panics");
        latest.iter().find(|draw| draw.seed == seed).cloned().unwrap_or_else(|| {
            latest.truncate(DRAWS_KEPT - 1);
            latest.insert(0, Arc::new(Draw { seed, sides: self.parts.draw(seed), tests: Mutex::default() }));
            latest[0].clone()
        })
    }
}
