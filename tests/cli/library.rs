//! The library's calls, as a binding makes them: sweeps from memory, events, and cancelling.

use physweep::compute::Registry;
use physweep::{Cancel, Context, Error, Event, RunOptions, SweepText, TrialChoice};
use physweep_sweep::Folder;

use crate::support::{TestDir, assert_has, small_sweep};

fn options(dir: &TestDir) -> RunOptions {
    RunOptions { out: Some(dir.path("library")), threads: Some(1), no_report: true, shard: None }
}

#[test]
fn a_cancelled_run_goes_on_to_the_tables_of_the_command() {
    let (dir, registry, cancel) = (TestDir::with(&small_sweep(8)), Registry::default(), Cancel::default());
    let (sweep, options) = (|| [SweepText::new("sweep", &small_sweep(8))], options(&dir));
    let stop = |event: Event| {
        if matches!(event, Event::Progress(progress) if progress.finished > 0) {
            cancel.cancel();
        }
    };
    let stopped = physweep::run(
        sweep(),
        &options,
        &mut Context::new(&registry).with_cancel(cancel.clone()).on_event(stop),
    );
    assert!(matches!(stopped, Err(Error::Interrupted)));
    assert!(!dir.path("library/trials.parquet").exists());

    let plan = physweep::plan(sweep(), &options, &registry).unwrap().remove(0);
    assert!(plan.trials.done() + plan.searches.done() > 0);
    let mut finished = 0;
    let count = |event: Event| {
        if let Event::Progress(progress) = event {
            finished = progress.finished;
        }
    };
    physweep::run(sweep(), &options, &mut Context::new(&registry).on_event(count)).unwrap();
    assert_eq!(finished, plan.trials.pending + plan.searches.pending);
    dir.sweep("command");
    dir.assert_same_tables("library", "command");

    let export = |cancel| {
        let mut context = Context::new(&registry).with_cancel(cancel);
        physweep::export(&dir.path("library"), TrialChoice::Label("naive"), false, &mut context)
    };
    assert!(matches!(export(cancel), Err(Error::Interrupted)));
    assert_eq!(export(Cancel::default()).unwrap().train_rows, 16);
}

#[test]
fn waiting_for_a_folder_can_be_cancelled() {
    let (dir, registry, cancel) = (TestDir::with(""), Registry::default(), Cancel::default());
    let _lock = Folder::at(&dir.path("library")).unwrap().lock(|| Ok(())).unwrap();
    let mut context = Context::new(&registry).with_cancel(cancel.clone()).on_event(|event| {
        assert!(matches!(event, Event::Waiting(_)));
        cancel.cancel();
    });
    let stopped = physweep::run([SweepText::new("sweep", &small_sweep(1))], &options(&dir), &mut context);
    assert!(matches!(stopped, Err(Error::Interrupted)));
}

#[test]
fn an_error_in_a_sweep_from_memory_names_its_place() {
    let sweep = SweepText::new("mine", "task = 'tossing'\n[grid]\nmethod = 'prio'");
    let message =
        physweep::plan([sweep], &RunOptions::default(), &Registry::default()).unwrap_err().to_string();
    assert_has(&message, "<mine>:3:10: unknown method `prio`");
    assert_has(&message, "3 | method = 'prio'\n  |          ^^^^^^");
}
