//! Which rows a seed trains on, and which it is tested on.

use std::collections::HashSet;

use physweep_compute::data::copies::Repeats;
use physweep_compute::data::split::training_groups;
use physweep_compute::seed::Stream;
use physweep_models::{FileRows, INDEPENDENT};

#[expect(clippy::large_enum_variant, reason = "a data set has only one")]
pub(super) enum Partition {
    /// One file, from which every seed gets at least `train_rows` to train on.
    Split { file: FileRows, train_rows: usize },
    /// The test rows are the same for all seeds. `whole` is the one file that has both sides, if there is one.
    Separate { train: FileRows, test: FileRows, whole: Option<FileRows> },
}

impl Partition {
    pub fn split(file: FileRows, test_fraction: f64) -> Result<Self, String> {
        if !(test_fraction > 0.0 && test_fraction < 1.0) {
            return Err(format!("`test_fraction` must be above 0 and below 1, not {test_fraction}"));
        }
        let (name, count) = (&file.contents.name, file.rows.len());
        if file.layout.task.dynamics().is_some() && file.runs(&file.rows).count() == 1 {
            let test_rows = (test_fraction * count as f64).round() as usize;
            if test_rows < 2 || count - test_rows < 2 {
                return Err(format!("the {count} rows of {name} are one run, and too few to cut in two"));
            }
            let [train, test] = file.split_in_time(count - test_rows);
            return Ok(Self::Separate { train, test, whole: Some(file) });
        }
        // Whichever group comes last must fit among the test rows.
        let largest = file.unit_sizes().into_iter().max().unwrap_or(1);
        match count - largest.max((test_fraction * count as f64).round() as usize) {
            0 if largest == count && file.contents.copies > 0 => Err(format!(
                "copies of rows join all of {name} into one group, which cannot be split. {INDEPENDENT}"
            )),
            0 if largest > 1 && largest == count => {
                Err(format!("all rows of {name} are one group, which cannot be split"))
            }
            0 => Err(format!("of the {count} rows of {name}, none would be left to train on")),
            train_rows => Ok(Self::Split { file, train_rows }),
        }
    }

    pub fn by_formula(file: FileRows) -> Result<Self, String> {
        let ([train, test], name, count) = (file.split_by_formula(), &file.contents.name, file.rows.len());
        match (train.rows.len(), test.rows.len()) {
            (0, _) => {
                Err(format!("`test_where` holds on all {count} rows of {name}, so none is left to train on"))
            }
            (_, 0) => Err(format!(
                "`test_where` holds on none of the {count} rows of {name}, so there is no test row"
            )),
            _ => Ok(Self::Separate { train, test, whole: Some(file) }),
        }
    }

    /// Each file once, with all its usable rows.
    pub fn whole_files(&self) -> Vec<&FileRows> {
        match self {
            Self::Split { file, .. } | Self::Separate { whole: Some(file), .. } => vec![file],
            Self::Separate { train, test, .. } => vec![train, test],
        }
    }

    pub fn separate(train: FileRows, test: FileRows) -> Result<Self, String> {
        let (known, tested) = (train.contents.clone(), test.contents.clone());
        if train.layout.task.dynamics().is_some() {
            // Each file may number its runs from 1, so only their values tell whether they are the same.
            let trained: HashSet<Vec<u64>> = train.runs(&train.rows).map(|run| train.bits(run)).collect();
            let copy = test.runs(&test.rows).find(|run| trained.contains(&test.bits(run))).map(|run| run[0]);
            return match copy {
                Some(row) => Err(format!(
                    "the run that starts on line {} of {} is also in {}, so its errors would not be test errors. \
                     To split one table, give it as `path`",
                    test.number(row),
                    tested.name,
                    known.name
                )),
                None => Ok(Self::Separate { train, test, whole: None }),
            };
        }
        if let Some(cells) =
            tested.group_numbers.keys().filter(|cells| known.group_numbers.contains_key(*cells)).min()
        {
            return Err(format!(
                "the group {} is in both {} and {}",
                cells.join(", "),
                known.name,
                tested.name
            ));
        }
        let count = test.rows.len();
        let test = if known.repeats == Repeats::Copies { test.without_copies_of(&train) } else { test };
        match test.leaked.len() {
            shared if 2 * shared > count.min(train.rows.len()) => Err(format!(
                "{shared} of the {count} rows of {} are also in {}, so its errors would not be test errors. \
                 To split one table, give it as `path`. {INDEPENDENT}",
                tested.name, known.name
            )),
            _ => Ok(Self::Separate { train, test, whole: None }),
        }
    }

    /// The rows of the largest group, if it is so large that some seeds must keep it out of training.
    pub fn huge_group(&self) -> Option<usize> {
        let Self::Split { file, train_rows } = self else { return None };
        file.unit_sizes().into_iter().max().filter(|&rows| rows > (file.rows.len() - train_rows) / 2 + 1)
    }

    pub fn files(&self) -> [&FileRows; 2] {
        match self {
            Self::Split { file, .. } => [file, file],
            Self::Separate { train, test, .. } => [train, test],
        }
    }

    /// A seed's training and test rows, each in a random order. Runs are shuffled whole.
    pub fn draw(&self, seed: u64) -> [Vec<u32>; 2] {
        let mut sides = match self {
            Self::Separate { train, test, .. } => [train.rows.clone(), test.rows.clone()],
            Self::Split { file, train_rows } => {
                let trains = training_groups(&file.unit_sizes(), *train_rows, seed);
                file.rows.iter().partition::<Vec<u32>, _>(|&&row| trains[file.unit(row) as usize]).into()
            }
        };
        for (side, rows) in sides.iter_mut().enumerate() {
            let (mut stream, file) = (Stream::new(seed, "row order", side as u64), self.files()[side]);
            if file.layout.task.dynamics().is_some() {
                let mut runs: Vec<&[u32]> = file.runs(rows).collect();
                stream.shuffle(&mut runs);
                *rows = runs.concat();
            } else {
                stream.shuffle(rows);
            }
        }
        sides
    }
}
