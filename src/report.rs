//! Turns a folder's journal into Parquet tables, and those into the report.

use std::path::Path;

use physweep_records::{Phase, ReportOptions, Results};
use physweep_report::counted;
use physweep_sweep::journal::RecordedJobs;
use physweep_sweep::{Folder, Sweep};

use crate::{Context, Error, Event, Report, SweepText};

/// Builds tables, figures and the HTML page from a folder's Parquet files. A folder that has only a
/// journal, as a stopped first run and shards leave it, gets its Parquet files first.
pub fn report(folder: &Path, context: &mut Context) -> Result<Report, Error> {
    report_with(folder, None, context)
}

/// Like [`report`], but the `[report]` table of any `sweep` takes the place of the one that the results
/// were gathered with. Nothing else of that sweep is read.
pub fn report_with(folder: &Path, sweep: Option<&SweepText>, context: &mut Context) -> Result<Report, Error> {
    let build = |context: &mut Context| {
        let options =
            |sweep: &SweepText| sweep.report_options(&physweep_report::axes(folder).map_err(from_report)?);
        build_report(folder, sweep.map(options).transpose()?.as_ref(), context)
    };
    if has_tables(folder) {
        Folder::check_format(folder)?;
        if sweep.is_none() {
            context.emit(Event::TablesReady(folder));
        }
        return build(context);
    }
    let stored = Folder::existing(folder)?;
    let _lock = context.lock(&stored)?;
    let missing = write_finished(stored.sweep(context.registry)?, &stored, true, context)?;
    let report = build(context)?;
    missing.iter().for_each(|missing| context.emit(Event::Note(&missing.to_string())));
    Ok(report)
}

/// Writes the tables and the report of what is finished. It runs nothing, and afterwards fails if
/// trials are missing.
pub fn gather(folder: &Path, no_report: bool, context: &mut Context) -> Result<(), Error> {
    gather_snapshot(folder, None, no_report, context)
}

/// The methods' errors and the report's first answer in plain text, from a folder's Parquet files.
pub fn summary_table(folder: &Path) -> Result<String, Error> {
    physweep_report::terminal_table(folder).map_err(from_report)
}

/// Like [`gather`], but a `snapshot` from a Slurm submission takes the place of the folder's sweep.
pub(crate) fn gather_snapshot(
    path: &Path,
    snapshot: Option<&Path>,
    no_report: bool,
    context: &mut Context,
) -> Result<(), Error> {
    let _lock = context.lock(&Folder::existing(path)?)?;
    // The folder is opened again, since a run that this call waited for may have changed its sweep.
    let mut folder = Folder::existing(path)?;
    let submitted = Folder::existing(path)?.with_snapshot(snapshot)?;
    let sweep = submitted.sweep(context.registry)?;
    folder.adopt(&submitted, &sweep)?;
    write_finished(sweep, &folder, no_report, context)?.map_or(Ok(()), Err)
}

/// Writes the results that the journal holds. If trials are missing, it returns the error that says so.
pub(crate) fn write_finished(
    sweep: Sweep,
    folder: &Folder,
    no_report: bool,
    context: &mut Context,
) -> Result<Option<Error>, Error> {
    let recorded = RecordedJobs::read(&folder.journal(), &sweep)?;
    let missing = check_complete(&sweep, &recorded).err();
    // Tables that were copied without their journal may be all that is left of a sweep.
    if recorded.trials.is_empty() && has_tables(folder.path()) {
        context
            .emit(Event::Note("The journal has no trial of this sweep, so the tables are left as they are."));
        return Ok(missing);
    }
    let results = physweep_sweep::gather(&sweep, recorded);
    drop(sweep);
    write_results(results, folder.path(), no_report, context)?;
    Ok(missing)
}

pub(crate) fn write_results(
    results: Results,
    folder: &Path,
    no_report: bool,
    context: &mut Context,
) -> Result<(), Error> {
    context.check_cancelled()?;
    physweep_report::write_tables(&results, folder).map_err(from_report)?;
    drop(results);
    context.emit(Event::TablesReady(folder));
    if no_report { Ok(()) } else { build_report(folder, None, context).map(drop) }
}

fn build_report(
    folder: &Path,
    options: Option<&ReportOptions>,
    context: &mut Context,
) -> Result<Report, Error> {
    context.check_cancelled()?;
    let report = physweep_report::build_with(folder, options).map_err(from_report)?;
    context.emit(Event::ReportWritten(&report));
    Ok(report)
}

pub(crate) fn has_tables(folder: &Path) -> bool {
    folder.join("trials.parquet").exists()
}

/// Fails unless every trial has a result.
pub(crate) fn check_complete(sweep: &Sweep, recorded: &RecordedJobs) -> Result<(), Error> {
    let counts = recorded.counts(sweep, Phase::Train);
    if counts.done() == counts.total {
        return Ok(());
    }
    let (name, total) = (&sweep.plan.sweep, counted(counts.total, "trial"));
    let mut message = format!(
        "{name} is incomplete: of {total}, {} failed and {} are pending",
        counts.failed, counts.pending
    );
    if let Some((job, cause)) = recorded.failures(sweep).next() {
        message += &format!("\nThe first failure is {}: {cause}", sweep.describe(job));
    }
    Err(Error::Failed(message + "\nThe next `physweep run` does what is missing."))
}

pub(crate) fn from_report(error: physweep_report::Error) -> Error {
    match error {
        physweep_report::Error::Write { .. } => Error::Failed(error.to_string()),
        _ => Error::Input(error.to_string()),
    }
}
