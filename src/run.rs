//! Computes what a sweep's folder lacks, then writes its tables and its report.

use std::path::PathBuf;

use physweep_records::{Phase, Status};
use physweep_sweep::work::{self, Assignment};
use physweep_sweep::{Folder, Sweep};

use crate::load::{load, threads_for};
use crate::report::{check_complete, write_results};
use crate::{Context, Error, Event, Progress, Shard, Start, SweepText};

#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// The results folder; with several sweeps, the folder of their folders. By default, `results/<name>`.
    pub out: Option<PathBuf>,
    /// By default, one for each core that this process may use.
    pub threads: Option<usize>,
    /// Write the Parquet tables, but no report.
    pub no_report: bool,
    /// Run only this part of the jobs, and write no tables.
    pub shard: Option<Shard>,
}

/// Runs the missing jobs of the sweeps on one pool of threads, and writes their tables and reports.
/// Returns their results folders, in the order of the sweeps' names.
///
/// If a trial fails, so does the call, but only after it has written the tables of all the rest.
pub fn run(
    sweeps: impl IntoIterator<Item = SweepText>,
    options: &RunOptions,
    context: &mut Context,
) -> Result<Vec<PathBuf>, Error> {
    let sweeps = load(sweeps, options.out.as_deref(), context.registry)?;
    sweeps.iter().try_for_each(|(sweep, it)| sweep.check_missing_jobs_fit(&it.journal(), options.shard))?;
    let (mut assignments, mut folders, mut locks) = (Vec::new(), Vec::new(), Vec::new());
    for (sweep, mut folder) in sweeps {
        locks.push(options.shard.is_none().then(|| context.lock(&folder)).transpose()?);
        folder.keep(&sweep)?;
        assignments.push(Assignment::missing(sweep, folder.journal(), options.shard)?);
        folders.push(folder.path().to_owned());
    }

    let mut outcome = compute(&mut assignments, options, context);
    // After a series of failed trials, the tables still show what was done and what went wrong.
    if options.shard.is_some() || matches!(outcome, Err(Error::Interrupted | Error::Io { .. })) {
        return outcome.map(|()| folders);
    }
    for ((Assignment { sweep, ledger, .. }, folder), _lock) in
        assignments.into_iter().zip(&folders).zip(locks)
    {
        outcome = outcome.and(check_complete(&sweep, &ledger));
        let results = physweep_sweep::gather(&sweep, ledger);
        drop(sweep);
        write_results(results, folder, options.no_report, context)?;
    }
    outcome.map(|()| folders)
}

/// Runs one shard of a sweep that was submitted to Slurm. The folder's own sweep is left as it is.
pub(crate) fn run_submitted(
    sweep: Sweep,
    folder: &Folder,
    options: &RunOptions,
    context: &mut Context,
) -> Result<(), Error> {
    sweep.check_missing_jobs_fit(&folder.journal(), options.shard)?;
    compute(&mut [Assignment::missing(sweep, folder.journal(), options.shard)?], options, context)
}

fn compute(assignments: &mut [Assignment], options: &RunOptions, context: &mut Context) -> Result<(), Error> {
    let threads = assignments.iter().map(|it| threads_for(&it.sweep, options.threads)).min().unwrap_or(1);
    for assignment @ Assignment { sweep, ledger, .. } in &*assignments {
        context.emit(Event::Starting(Start {
            sweep: &sweep.plan.sweep,
            rows_read: sweep.rows_read().into_iter().collect(),
            damaged_records: ledger.damaged,
            trials: ledger.tally(sweep, Phase::Train),
            trials_to_run: assignment.count(Phase::Train),
            searches_to_run: assignment.count(Phase::Search),
            threads,
        }));
    }
    let (mut progress, cancel) = (Progress::new(assignments, threads), context.cancel.clone());
    work::record(assignments, threads, &cancel, |event| progress.update(event, context))?;
    if options.shard.is_some() { assignments.iter().try_for_each(check_shard) } else { Ok(()) }
}

/// Fails if one of the shard's own jobs failed.
fn check_shard(Assignment { sweep, ledger, jobs, .. }: &Assignment) -> Result<(), Error> {
    let Some(&failed) = jobs.iter().find(|&&job| ledger.statuses[job] == Status::Failed) else {
        return Ok(());
    };
    let job = &sweep.jobs[failed];
    Err(Error::Failed(format!(
        "{} failed: {}",
        sweep.describe(job),
        ledger.message(job.id).unwrap_or_default()
    )))
}
