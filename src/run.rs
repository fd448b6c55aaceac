//! Computes what a sweep's folder lacks, then writes its tables and its report.

use std::path::PathBuf;

use physweep_records::{Phase, Status};
use physweep_sweep::work::{self, Workload};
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
    let (mut workloads, mut folders, mut locks) = (Vec::new(), Vec::new(), Vec::new());
    for (sweep, mut folder) in sweeps {
        locks.push(options.shard.is_none().then(|| context.lock(&folder)).transpose()?);
        folder.keep(&sweep)?;
        workloads.push(Workload::missing(sweep, folder.journal(), options.shard)?);
        folders.push(folder.path().to_owned());
    }

    let mut outcome = compute(&mut workloads, options, context);
    // After a series of failed trials, the tables still show what was done and what went wrong.
    if options.shard.is_some() || matches!(outcome, Err(Error::Interrupted | Error::Io { .. })) {
        return outcome.map(|()| folders);
    }
    for ((Workload { sweep, recorded, .. }, folder), _lock) in workloads.into_iter().zip(&folders).zip(locks)
    {
        outcome = outcome.and(check_complete(&sweep, &recorded));
        let results = physweep_sweep::gather(&sweep, recorded);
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
    compute(&mut [Workload::missing(sweep, folder.journal(), options.shard)?], options, context)
}

fn compute(workloads: &mut [Workload], options: &RunOptions, context: &mut Context) -> Result<(), Error> {
    let threads = workloads.iter().map(|it| threads_for(&it.sweep, options.threads)).min().unwrap_or(1);
    for workload @ Workload { sweep, recorded, .. } in &*workloads {
        context.emit(Event::Starting(Start {
            sweep: &sweep.plan.sweep,
            rows_read: sweep.rows_read().into_iter().collect(),
            damaged_records: recorded.damaged,
            trials: recorded.counts(sweep, Phase::Train),
            trials_to_run: workload.count(Phase::Train),
            searches_to_run: workload.count(Phase::Search),
            threads,
        }));
    }
    let (mut progress, cancel) = (Progress::new(workloads, threads), context.cancel.clone());
    work::record(workloads, threads, &cancel, |event| progress.update(event, context))?;
    if options.shard.is_some() { workloads.iter().try_for_each(check_shard) } else { Ok(()) }
}

/// Fails if one of the shard's own jobs failed.
fn check_shard(Workload { sweep, recorded, jobs, .. }: &Workload) -> Result<(), Error> {
    let Some(&failed) = jobs.iter().find(|&&job| recorded.statuses[job] == Status::Failed) else {
        return Ok(());
    };
    let job = &sweep.jobs[failed];
    Err(Error::Failed(format!(
        "{} failed: {}",
        sweep.describe(job),
        recorded.message(job.id).unwrap_or_default()
    )))
}
