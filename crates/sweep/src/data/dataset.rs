//! A task with its rows, and the training and test rows of each seed.

use std::sync::{Arc, Mutex, OnceLock, Weak};

use physweep_compute::ComputeError;
use physweep_compute::encoding::fingerprint;
use physweep_compute::rows::{Inputs, Rows};
use physweep_compute::task::table::Table;
use physweep_compute::task::{Part, Task};
use physweep_models::FileRows;
use physweep_records::{Id, Sampling};

use super::partition::Partition;
use crate::identity::{Identity, hash};

/// How many seeds' splits are cached. Work goes seed by seed, so only the latest few are in use.
const DRAWS_KEPT: usize = 8;

/// What the trials of one seed share.
struct SeedSplit {
    seed: u64,
    sides: [Vec<u32>; 2],
    /// The test rows at each size, cached for as long as some trial holds them.
    tests: Mutex<Vec<(usize, Weak<Rows>)>>,
}

pub struct Dataset {
    /// Whether every trial keeps what it predicted for each test row.
    pub keeps_predictions: bool,
    partition: Partition,
    hashes: [Id; 2],
    latest: Mutex<Vec<Arc<SeedSplit>>>,
    /// A separate test file is the same for all seeds.
    whole_test: OnceLock<Result<Arc<Rows>, ComputeError>>,
}

impl Dataset {
    pub(super) fn new(partition: Partition, keeps_predictions: bool) -> Self {
        let physics = partition.files()[0].layout.table.as_ref().map(|table| table.fingerprint());
        // The sizes tell where a single run is cut.
        let sizes = partition.files().map(|file| file.rows.len());
        let equations =
            partition.files()[0].layout.task.dynamics().map(|ode| fingerprint(&(ode.fingerprint(), sizes)));
        let physics = physics.or(equations);
        let cut = if let Partition::Split { train_rows, .. } = partition { Some(train_rows) } else { None };
        let hashes = partition.files().map(|file| hash(&fingerprint(&(file.hash(), cut, &physics))));
        Self { keeps_predictions, partition, hashes, latest: Mutex::default(), whole_test: OnceLock::new() }
    }

    pub fn task(&self) -> &Arc<dyn Task> {
        &self.partition.files()[0].layout.task
    }

    /// The user's own problem, where the task is one.
    pub fn table(&self) -> Option<&Arc<Table>> {
        self.partition.files()[0].layout.table.as_ref()
    }

    pub fn parameters(&self) -> Vec<(String, f64)> {
        let parameters = self.table().into_iter().flat_map(|table| &table.definition().parameters);
        let parameters =
            parameters.chain(self.task().dynamics().into_iter().flat_map(|ode| &ode.definition().parameters));
        parameters.map(|parameter| (parameter.name.clone(), parameter.value)).collect()
    }

    /// The hashes of the training rows and of the test rows. Each covers the used values, the groups,
    /// the split, the formulas and the parameters.
    pub fn hashes(&self) -> [Id; 2] {
        let revise = |id| Identity::of("huge group").id(id).finish();
        if self.partition.huge_group().is_some() { self.hashes.map(revise) } else { self.hashes }
    }

    /// Results folders of format 1 let a huge group take nearly all test rows with it into training.
    pub fn format_1_hashes(&self) -> [Id; 2] {
        self.hashes
    }

    pub fn rows_read(&self) -> Vec<(&str, usize)> {
        self.partition
            .whole_files()
            .iter()
            .map(|file| (file.contents.name.as_str(), file.rows.len() + file.leaked.len()))
            .collect()
    }

    /// The most training and test rows that a trial can ask for. A seed has fewer test rows where
    /// a group that straddles the split goes to training.
    pub fn sizes(&self) -> (usize, usize) {
        match &self.partition {
            Partition::Split { file, train_rows } => (*train_rows, file.rows.len() - train_rows),
            Partition::Separate { train, test, .. } => (train.rows.len(), test.rows.len()),
        }
    }

    pub fn sampling(&self) -> Sampling {
        match &self.partition {
            Partition::Split { file, .. } => Sampling::Resplit { rows: file.rows.len() },
            Partition::Separate { train, test, .. } => {
                Sampling::Fixed { train_rows: train.rows.len(), test_rows: test.rows.len() }
            }
        }
    }

    /// The file of a seed's training or test rows, and their positions in it.
    pub fn positions(&self, part: Part, seed: u64, size: usize) -> (&FileRows, Vec<u32>) {
        let (file, draw) = (self.partition.files()[part as usize], self.draw(seed));
        let rows = if part == Part::Test && size >= file.rows.len() {
            &file.rows
        } else {
            &draw.sides[part as usize]
        };
        (file, rows[..size.min(rows.len())].to_vec())
    }

    /// The group of each of a seed's test rows, or else its place in the file.
    pub fn test_units(&self, seed: u64, size: usize) -> Vec<u32> {
        let (file, rows) = self.positions(Part::Test, seed, size);
        rows.into_iter().map(|row| file.unit(row)).collect()
    }

    pub fn check_sizes(&self, train_size: usize, test_size: usize) -> Result<(), ComputeError> {
        let ((train_rows, test_rows), [train, test]) = (self.sizes(), self.partition.files());
        for (side, size, most, file) in
            [("train", train_size, train_rows, train), ("test", test_size, test_rows, test)]
        {
            if size > most + file.leaked.len() {
                let (name, usable) = (
                    &file.contents.name,
                    self.rows_read().iter().find(|it| it.0 == file.contents.name).map_or(0, |it| it.1),
                );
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

    /// Sentences on the data that a reader of the report must know, such as how many rows were dropped.
    pub fn notes(&self, largest_train_size: usize) -> Vec<String> {
        let mut notes: Vec<String> =
            self.partition.whole_files().into_iter().flat_map(FileRows::notes).collect();
        notes.extend(self.partition.huge_group().map(|rows| {
            let (name, total) = self.rows_read()[0];
            format!(
                "One group has {rows} of the {total} rows of {name}. The seeds' splits are therefore much alike, \
                 and some may have only half of the {} test rows.",
                self.sizes().1
            )
        }));
        if matches!(&self.partition, Partition::Separate { train, .. } if train.rows.len() == largest_train_size)
        {
            notes.push(format!(
                "At {largest_train_size} rows every seed has the same training set, so the seeds vary only the training."
            ));
        }
        notes
    }

    /// A seed's training rows. A smaller set is the start of a larger one.
    pub fn train(&self, seed: u64, size: usize) -> Result<Rows, ComputeError> {
        self.partition.files()[0].select(&self.draw(seed).sides[0][..size])
    }

    pub fn test(&self, seed: u64, size: usize) -> Result<Arc<Rows>, ComputeError> {
        let file = self.partition.files()[1];
        if size >= file.rows.len() {
            return self.whole_test.get_or_init(|| file.select(&file.rows).map(Arc::new)).clone();
        }
        let draw = self.draw(seed);
        let mut tests = draw.tests.lock().expect("no holder panics");
        tests.retain(|(_, rows)| rows.strong_count() > 0);
        if let Some(rows) = tests.iter().find(|(held, _)| *held == size).and_then(|(_, rows)| rows.upgrade())
        {
            return Ok(rows);
        }
        let rows = Arc::new(file.select(&draw.sides[1][..size.min(draw.sides[1].len())])?);
        tests.push((size, Arc::downgrade(&rows)));
        Ok(rows)
    }

    /// The inputs of the first `size` test rows, after those of the rows that lead in to them. `None` if none do.
    pub fn with_lead_in(&self, size: usize) -> Option<Inputs> {
        self.partition.files()[1].with_lead_in(size)
    }

    /// Training and test rows together, in the order of the files.
    pub fn all_rows(&self) -> Result<Rows, ComputeError> {
        let parts = self.partition.whole_files().into_iter().map(|file| file.select(&file.rows));
        parts.reduce(|first, second| Ok(first?.followed_by(&second?))).expect("there is a file")
    }

    fn draw(&self, seed: u64) -> Arc<SeedSplit> {
        let mut latest = self.latest.lock().expect("no holder panics");
        latest.iter().find(|draw| draw.seed == seed).cloned().unwrap_or_else(|| {
            latest.truncate(DRAWS_KEPT - 1);
            latest.insert(
                0,
                Arc::new(SeedSplit { seed, sides: self.partition.draw(seed), tests: Mutex::default() }),
            );
            latest[0].clone()
        })
    }
}
