//! Reads each cell's scores, estimate and interval.

use std::collections::HashMap;

use physweep_records::{Estimator, Sampling};

use super::{Cell, Role};
use crate::Result;
use crate::stats::{self, Bootstrap, Counts, Influence, Score, SharedRows, Standing};
use crate::store::{Row, SweepMetadata, TableSet};

/// Also gives the method of each label on the axis `methods`. The tables' own intervals are those of the
/// `stored` estimator.
pub fn read(
    tables: &TableSet,
    about: &SweepMetadata,
    stored: Estimator,
    methods: usize,
) -> Result<(Vec<Cell>, Vec<String>)> {
    let mut scores: HashMap<u64, Vec<Score>> = HashMap::new();
    let mut prior_errors: HashMap<u64, Vec<f64>> = HashMap::new();
    tables.scan("scores", "grid_index seed status test_error prior_error", |row| {
        let place = row.integer("grid_index")?;
        if matches!(row.text("status")?, "ok" | "diverged") {
            let score = Score { seed: row.integer("seed")?, error: row.real_or_infinite("test_error") };
            scores.entry(place).or_default().push(score);
        }
        prior_errors.entry(place).or_default().extend(row.real("prior_error"));
        Some(())
    })?;
    let mut influences = read_influences(tables, about)?;

    let (mut cells, mut bootstrap) = (Vec::new(), Bootstrap::default());
    let mut kinds = vec![String::new(); about.axes.len(methods)];
    let estimator = about.report.estimator;
    let columns = format!(
        "grid_index method physics? ok diverged failed pending median mean interval_low interval_high {}",
        match about.is_first_version() {
            true => "train_size? test_size? wind? friction? drag?",
            false => "sampling mean_train_rows mean_test_rows train_file_rows test_file_rows",
        }
    );
    tables.scan("summary", &columns, |row| {
        let place = row.integer("grid_index")?;
        let mut scores = scores.remove(&place).unwrap_or_default();
        scores.sort_by_key(|score| score.seed);
        let errors = stats::sorted(scores.iter().map(|score| score.error));
        // Tables without checksums show their damage, or a mix of two runs, only by disagreeing.
        let finite = |value: Option<f64>| value.filter(|it| it.is_finite());
        if [row.real("median"), row.real("mean")]
            != [stats::median(&errors), stats::mean(&errors)].map(finite)
        {
            return None;
        }
        let prior_errors = stats::sorted(prior_errors.remove(&place)?);
        let (sampling, sizes) = match about.is_first_version() {
            true => inferred_sampling(row, &about.task, &prior_errors),
            false => recorded_sampling(row)?,
        };
        row.text("method")?.clone_into(&mut kinds[about.axes.coordinate(place, methods)]);
        let influences = influences.remove(&place).unwrap_or_default();
        let shared = SharedRows::new(sampling, sizes, &about.schema.metric.name, influences);
        let interval = match &shared {
            Some(shared) => shared.interval(estimator, &errors, &mut bootstrap),
            None if estimator != stored => bootstrap.interval(estimator, &errors),
            None => (errors.len() > 1)
                .then(|| (row.real_or_infinite("interval_low"), row.real_or_infinite("interval_high"))),
        };
        cells.push(Cell {
            place,
            role: Role::of(row.text("method")?, row.flag("physics")),
            test_rows: (sizes.1 * scores.len() as f64)
                .min(row.integer::<u32>("test_file_rows").map_or(f64::MAX, f64::from)),
            counts: Counts {
                ok: row.integer("ok")?,
                diverged: row.integer("diverged")?,
                failed: row.integer("failed")?,
                pending: row.integer("pending")?,
            },
            estimate: stats::estimate(estimator, &errors),
            interval,
            prior_error: stats::estimate(estimator, &prior_errors),
            scores,
            shared,
            standing: Standing::default(),
        });
        Some(())
    })?;
    Ok((cells, kinds))
}

fn read_influences(tables: &TableSet, about: &SweepMetadata) -> Result<HashMap<u64, Vec<Influence>>> {
    let mut influences: HashMap<u64, Vec<Influence>> = HashMap::new();
    if !about.is_first_version() {
        tables.scan("blocks", "grid_index block share excess", |row| {
            let (block, share, excess) = (row.integer("block")?, row.real("share")?, row.real("excess")?);
            influences.entry(row.integer("grid_index")?).or_default().push(Influence {
                block,
                share,
                excess,
            });
            Some(())
        })?;
    }
    Ok(influences)
}

/// The sampling, with a seed's training and test rows.
fn recorded_sampling(row: Row) -> Option<(Sampling, (f64, f64))> {
    let (train_rows, test_rows) = (row.integer("train_file_rows"), row.integer("test_file_rows"));
    let sampling = match row.text("sampling")? {
        "resplit" => Sampling::Resplit { rows: train_rows? },
        "fixed" => Sampling::Fixed { train_rows: train_rows?, test_rows: test_rows? },
        _ => Sampling::Simulated,
    };
    Some((sampling, (row.real("mean_train_rows").unwrap_or(1.0), row.real("mean_test_rows").unwrap_or(1.0))))
}

/// The same for tables of version 0.1, which do not say where their rows came from. A simulator leaves
/// its settings in them, and a fixed test file gives the prior the same error in every seed.
fn inferred_sampling(row: Row, task: &str, prior_errors: &[f64]) -> (Sampling, (f64, f64)) {
    let simulated = match task {
        "table" => false,
        "tossing" | "collision" | "projectile" => {
            ["wind", "friction", "drag"].iter().any(|it| row.real(it).is_some())
        }
        _ => true,
    };
    let [train_rows, test_rows]: [usize; 2] =
        ["train_size", "test_size"].map(|it| row.integer(it).unwrap_or(1));
    let sampling = match prior_errors {
        _ if simulated => Sampling::Simulated,
        [first, rest @ ..] if rest.iter().all(|it| it == first) => Sampling::Fixed { train_rows, test_rows },
        _ => Sampling::Resplit { rows: train_rows + test_rows },
    };
    (sampling, (train_rows as f64, test_rows as f64))
}
