//! Which rows a seed trains on, and which it is tested on.

use physweep_compute::seed::Stream;

use super::pool::Pool;

pub(super) enum Parts {
    /// One file, from which every seed gets at least `train_rows` to train on.
    Split {
        pool: Pool,
        train_rows: usize,
    },
    Separate {
        train: Pool,
        test: Pool,
    },
}

impl Parts {
    pub fn split(pool: Pool, test_fraction: f64) -> Result<Self, String> {
        if !(test_fraction > 0.0 && test_fraction < 1.0) {
            return Err(format!("`test_fraction` must be above 0 and below 1, not {test_fraction}"));
        }
        let (name, count) = (&pool.contents.name, pool.rows.len());
        let mut sizes = vec![0; pool.contents.group_numbers.len()];
        pool.rows.iter().filter_map(|&row| pool.group(row)).for_each(|group| sizes[group as usize] += 1);
        // Whichever group comes last must fit among the test rows.
        let largest = sizes.into_iter().max().unwrap_or(1);
        match count - largest.max((test_fraction * count as f64).round() as usize) {
            0 if largest > 1 && largest == count => {
                Err(format!("all rows of {name} are one group, which cannot be split"))
            }
            0 => Err(format!("of the {count} rows of {name}, none would be left to train on")),
            train_rows => Ok(Self::Split { pool, train_rows }),
        }
    }

    pub fn separate(train: Pool, test: Pool) -> Result<Self, String> {
        let (known, tested) = (&train.contents, &test.contents);
        match tested.group_numbers.keys().filter(|cells| known.group_numbers.contains_key(*cells)).min() {
            Some(cells) => {
                Err(format!("the group {} is in both {} and {}", cells.join(", "), known.name, tested.name))
            }
            None => Ok(Self::Separate { train, test }),
        }
    }

    pub fn pools(&self) -> [&Pool; 2] {
        match self {
            Self::Split { pool, .. } => [pool, pool],
            Self::Separate { train, test } => [train, test],
        }
    }

    /// A seed's training and test rows, each in a random order.
    pub fn draw(&self, seed: u64) -> [Vec<u32>; 2] {
        let mut sides = match self {
            Self::Separate { train, test } => [train.rows.clone(), test.rows.clone()],
            Self::Split { pool, train_rows } => {
                let unit = |row: u32| pool.group(row).unwrap_or(row) as usize;
                let mut sizes = vec![0; pool.rows.iter().map(|&row| unit(row) + 1).max().unwrap_or(0)];
                pool.rows.iter().for_each(|&row| sizes[unit(row)] += 1);
                let mut units: Vec<usize> = (0..sizes.len()).collect();
                Stream::new(seed, "split", 0).shuffle(&mut units);
                let (mut trains, mut taken) = (vec![false; sizes.len()], 0);
                for unit in units {
                    trains[unit] = taken < *train_rows;
                    taken += sizes[unit];
                }
                pool.rows.iter().partition::<Vec<u32>, _>(|&&row| trains[unit(row)]).into()
            }
        };
        for (side, rows) in sides.iter_mut().enumerate() {
            Stream::new(seed, "row order", side as u64).shuffle(rows);
        }
        sides
    }
}
