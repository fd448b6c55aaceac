//! `physweep run --slurm`: submit the sweep, and perhaps follow it.

use std::time::{Duration, Instant};

use physweep_records::Phase;
use physweep_sweep::journal::RecordedJobs;
use physweep_sweep::slurm::{JobId, Options, Submission};
use physweep_sweep::work::{MAX_SHARDS, Workload};
use physweep_sweep::{Error, Folder, Sweep, limits};

use crate::cli::options::{Tables, count_up_to};
use crate::cli::signals;
use crate::cli::terminal::{counted, note, say};
use crate::report::{check_complete, has_tables, summary_table};

/// A cluster's controller is shared by all its users, so it is asked less and less often.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// A controller that restarts is silent for a while; one that stays silent is an error.
const MOST_SILENCES: usize = 10;
/// By default, NFS may go on saying for 60 s that another node's new file is not there.
const FILE_DELAY: Duration = Duration::from_secs(65);

#[derive(clap::Args)]
#[command(next_help_heading = "Slurm")]
pub struct Cluster {
    /// Submit the sweep as job arrays, and a last job that writes the tables and the report
    #[arg(long, conflicts_with_all = ["shard", "threads"])]
    pub slurm: bool,

    /// How many array tasks share the sweep [default: one for each ten minutes of work, up to 200]
    #[arg(long, requires = "slurm", value_name = "N", value_parser = count_up_to(MAX_SHARDS))]
    shards: Option<usize>,

    /// The most shards of a sweep that run at once [default: no limit]
    #[arg(long, requires = "slurm", value_name = "N", value_parser = count_up_to(MAX_SHARDS))]
    throttle: Option<usize>,

    /// CPUs for each task [default: 1]
    #[arg(long, requires = "slurm", alias = "cpus-per-task", value_name = "N")]
    #[arg(value_parser = count_up_to(limits::MAX_THREADS))]
    cpus: Option<usize>,

    /// Each job's time limit, as sbatch takes it [default: the partition's]
    #[arg(long, requires = "slurm")]
    time: Option<String>,

    /// The partition [default: the cluster's]
    #[arg(long, requires = "slurm", value_name = "NAME")]
    partition: Option<String>,

    /// The account to charge [default: yours]
    #[arg(long, requires = "slurm", value_name = "NAME")]
    account: Option<String>,

    /// A further argument for sbatch, such as --sbatch=--mem=4G; may be repeated
    #[arg(long, requires = "slurm", value_name = "ARG", allow_hyphen_values = true)]
    sbatch: Vec<String>,

    /// Follow the jobs until they end, and print the table
    #[arg(long, requires = "slurm")]
    wait: bool,

    /// Print the job script and the sbatch commands; submit and write nothing
    #[arg(long, requires = "slurm", conflicts_with = "wait")]
    dry_run: bool,
}

impl Cluster {
    pub fn submit(&self, sweeps: Vec<(Sweep, Folder)>, tables: Tables) -> Result<(), Error> {
        let mut submitted = Vec::new();
        for (sweep, mut folder) in sweeps {
            let missing = Workload::missing(sweep, folder.journal(), None)?;
            let submission = Submission::new(&missing, folder.path(), self.options(tables))?;
            if self.dry_run {
                say(submission.preview())?;
                continue;
            }
            folder.keep(&missing.sweep)?;
            let mut jobs = submission.submit(&folder)?;
            let numbers: Vec<_> = jobs.iter().map(|job| job.number.as_str()).collect();
            let (name, shards) = (&missing.sweep.plan.sweep, counted(submission.shards(), "shard"));
            say(format!(
                "{name}: submitted {shards} and a job that gathers them, as jobs {}",
                numbers.join(" ")
            ))?;
            note(format!(
                "The logs go to {}. `physweep status` shows the progress.",
                submission.home.display()
            ));
            submitted.extend(jobs.pop().map(|last| (missing.sweep, folder, submission, last)));
        }
        if !self.wait {
            return Ok(());
        }
        signals::watch(
            "Stopped following. The jobs go on: `physweep status` shows them, and `scancel` ends them.",
        )?;
        let outcomes =
            submitted.iter().map(|(sweep, folder, submission, last)| follow(sweep, folder, submission, last));
        outcomes.collect::<Vec<_>>().into_iter().collect()
    }

    fn options(&self, tables: Tables) -> Options {
        let named = [("time", &self.time), ("partition", &self.partition), ("account", &self.account)];
        let named =
            named.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value.as_ref()?)));
        let sbatch = named.chain(self.sbatch.iter().cloned()).collect();
        let Self { shards, throttle, .. } = *self;
        Options { shards, throttle, cpus: self.cpus.unwrap_or(1), sbatch, no_report: tables.no_report }
    }
}

/// Slurm tells only when the last job has ended. What was done is read from the journal.
fn follow(sweep: &Sweep, folder: &Folder, submission: &Submission, last: &JobId) -> Result<(), Error> {
    let (mut pause, mut silences, mut shown) = (Duration::from_millis(500), 0, None);
    while !submission.is_gathered() {
        match last.is_queued() {
            Ok(true) => silences = 0,
            Ok(false) => break,
            Err(error) if silences == MOST_SILENCES => return Err(error),
            Err(_) => silences += 1,
        }
        let counts = RecordedJobs::read(&folder.journal(), sweep)?.counts(sweep, Phase::Train);
        if shown.replace(counts.done()) != Some(counts.done()) {
            note(format!(
                "{}: {} of {} done",
                sweep.plan.sweep,
                counts.done(),
                counted(counts.total, "trial")
            ));
        }
        std::thread::sleep(pause);
        pause = LONGEST_PAUSE.min(pause.mul_f64(1.1));
    }
    wait_for_files(|| submission.is_gathered() || submission.has_failed());
    if submission.is_gathered() {
        wait_for_files(|| has_tables(folder.path()));
        return say(summary_table(folder.path())?);
    }
    note(format!("The logs are in {}", submission.home.display()));
    check_complete(sweep, &RecordedJobs::read(&folder.journal(), sweep)?)?;
    Err(Error::Failed(
        "every trial is done, but the last job did not finish; `physweep gather` does its work".into(),
    ))
}

fn wait_for_files(are_there: impl Fn() -> bool) {
    let (start, mut said) = (Instant::now(), false);
    while !are_there() && start.elapsed() < FILE_DELAY {
        if !std::mem::replace(&mut said, true) {
            note("The jobs have ended. Waiting up to a minute for their files to show on this machine.");
        }
        std::thread::sleep(Duration::from_millis(500));
    }
}
