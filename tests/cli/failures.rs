//! Trials that diverge or panic are rows with a status, and the sweep goes on.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use physweep_compute::learner::{Cost, Fit, Job, Learner, Observer, Search};
use physweep_compute::method::Method;
use physweep_compute::seed::Stream;
use physweep_compute::setting::{Settings, Values};
use physweep_compute::task::{Simulator, Task, TaskKind};
use physweep_compute::{Cancel, ComputeError, Registry};
use physweep_records::{Phase, SearchOutcome, Status};
use physweep_sweep::work::{self, Workload};
use physweep_sweep::{Error, Folder, Sweep, SweepText};

use crate::support::{TestDir, assert_has};

static MENDED: AtomicBool = AtomicBool::new(false);

/// The prior, but it panics at seeds 1 and from 100 on; seed 1 only until it is mended.
fn fragile(name: &str) -> Method {
    Method::new(name, 1, "", |_, _| Ok(Box::new(Fragile)), |_| Err(ComputeError::new("it is never loaded")))
}

struct Fragile;

impl Learner for Fragile {
    fn cost(&self, _: &dyn Task, _: usize) -> Result<Cost, ComputeError> {
        Ok(Cost::default())
    }

    fn fit(&self, job: Job, observer: &mut dyn Observer) -> Result<Fit, ComputeError> {
        assert!(job.seed < 100 && (job.seed != 1 || MENDED.load(Ordering::Relaxed)), "it broke");
        let prior = Registry::default().method("prior").unwrap().clone();
        (prior.learner)(&mut Settings::new(&Values::new()), job.task)?.fit(job, observer)
    }
}

impl Search for Fragile {
    fn cost(&self, _: &dyn Task, _: usize) -> Result<Cost, ComputeError> {
        Ok(Cost::default())
    }

    fn search(&self, _: Job) -> Result<SearchOutcome, ComputeError> {
        Err(ComputeError::new("it found nothing"))
    }
}

impl Simulator for Fragile {
    fn draw(&self, _: &mut Stream, _: &mut [f64], _: &mut [f64]) -> Result<(), ComputeError> {
        Err(ComputeError::new("the solver did not converge"))
    }
}

fn run(dir: &TestDir) -> (Workload, Result<(), Error>) {
    let mut registry = Registry::default();
    registry.methods.extend([fragile("fragile"), fragile("lost").with_search(|_, _| Ok(Box::new(Fragile)))]);
    registry.tasks.push(TaskKind {
        name: "broken",
        simulator: Arc::new(|_| Ok(Box::new(Fragile))),
        ..registry.tasks[0].clone()
    });
    let sweep = Sweep::new(SweepText::read(&dir.path("sweep.toml")).unwrap(), &registry).unwrap();
    let mut folder = Folder::at(&dir.path("out")).unwrap();
    folder.keep(&sweep).unwrap();
    let mut workloads = [Workload::missing(sweep, folder.journal(), None).unwrap()];
    let outcome = work::record(&mut workloads, 1, &Cancel::default(), |_| {});
    let [workload] = workloads;
    (workload, outcome)
}

#[test]
fn a_panic_is_a_failed_trial_which_the_next_run_retries() {
    let dir = TestDir::with("task = 'tossing'\nseeds = 3\n[grid]\nmethod = 'fragile'");
    let (first, outcome) = run(&dir);
    outcome.unwrap();
    assert_eq!(first.recorded.statuses, [Status::Ok, Status::Failed, Status::Ok]);
    assert_eq!(first.recorded.failures(&first.sweep).next().unwrap().1, "panicked: it broke");

    MENDED.store(true, Ordering::Relaxed);
    assert_eq!(run(&dir).0.jobs, [1]);
    assert_eq!(run(&dir).0.recorded.statuses, [Status::Ok; 3]);
}

#[test]
fn a_failed_search_fails_its_retrainings_with_its_cause() {
    let (done, outcome) = run(&TestDir::with("task = 'tossing'\n[grid]\nmethod = 'lost'\nretrains = 30"));
    outcome.unwrap();
    assert_eq!(done.recorded.counts(&done.sweep, Phase::Train).failed, 30);
    assert_eq!(done.recorded.failures(&done.sweep).last().unwrap().1, "the search failed: it found nothing");
}

#[test]
fn a_run_of_failures_stops_the_sweep_with_the_cause() {
    let (done, outcome) =
        run(&TestDir::with("task = 'tossing'\nseeds = { from = 99, to = 200 }\n[grid]\nmethod = 'fragile'"));
    let message = outcome.unwrap_err().to_string();
    assert_has(&message, "20 failures in a row");
    assert_has(&message, "seed 119): panicked: it broke");
    assert_eq!(done.recorded.counts(&done.sweep, Phase::Train).ok, 1);
}

#[test]
fn a_diverged_trial_is_a_result() {
    let grid = "protocol = 'paper'\nmethod = 'naive'\nlearning_rate = 1e6\nepochs = 50";
    let dir = TestDir::with(&format!("task = 'tossing'\n[grid]\n{grid}"));
    dir.sweep("out");
    let trial = dir.results("out").trials.into_values().next().unwrap();
    assert_eq!((trial.status, trial.test_error), (Status::Diverged, None));
    assert_eq!(trial.message.unwrap(), "the loss was not finite");
    assert_has(&dir.sweep("out").stderr, "nothing to run");
    dir.succeed("verify out");
}

#[test]
fn a_simulator_s_error_is_a_failed_trial() {
    let (done, outcome) = run(&TestDir::with("task = 'broken'\n[grid]\nmethod = 'prior'"));
    outcome.unwrap();
    assert_eq!(done.recorded.failures(&done.sweep).next().unwrap().1, "the solver did not converge");
}
