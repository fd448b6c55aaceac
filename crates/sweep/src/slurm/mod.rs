//! A sweep on Slurm: arrays of shards, and a last job that gathers them.

mod client;
mod options;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use physweep_tables::write_atomically;

pub use client::JobId;
pub use options::Options;

use crate::folder::{MANIFEST, keep_copy};
use crate::work::{Workload, owners};
use crate::{Error, Folder, python};

const SUBFOLDER: &str = "slurm";
const SCRIPT: &str = "job.sh";
/// The last job leaves this file once it has found the sweep complete and written its tables.
const GATHERED: &str = "gathered";
/// The last job leaves this file otherwise, unless it is killed.
const FAILED: &str = "failed";
/// Lines of the script that send its output to the log that Slurm would have opened.
const OPEN_LOG: &str = r#"log=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
[ "$1" != gather ] || log=gather
exec >>"$home/$log.log" 2>&1
"#;
/// Unless told otherwise: shards short enough for any partition, and few enough for any quota.
const SECONDS_A_SHARD: f64 = 600.0;
const MOST_SHARDS: f64 = 200.0;

/// What is sent to Slurm for one sweep.
pub struct Submission {
    results: PathBuf,
    /// The folder that holds the sweep's snapshot, the script and the logs.
    pub home: PathBuf,
    options: Options,
    name: String,
    shards: usize,
    /// Each array's first shard and its tasks. Shards with nothing left to do are left out.
    arrays: BTreeMap<usize, Vec<usize>>,
    has_arrays: bool,
}

impl Submission {
    /// Divides the missing jobs into shards and arrays. It writes and submits nothing.
    pub fn new(missing: &Workload, results: &Path, options: Options) -> Result<Self, Error> {
        options.check()?;
        let results = std::path::absolute(results).map_err(Error::at(results))?;
        if results.to_str().is_none() {
            return Err(Error::Input(format!("{}: for Slurm, the path must be UTF-8", results.display())));
        }
        let wanted = || missing.estimate(1).0 / SECONDS_A_SHARD / options.cpus as f64;
        let shards = options.shards.unwrap_or_else(|| wanted().ceil().clamp(1.0, MOST_SHARDS) as usize);
        let owners = owners(&missing.sweep.jobs, shards);
        let array_size = client::array_size();
        let mut arrays = BTreeMap::<_, Vec<_>>::new();
        for shard in missing.jobs.iter().map(|&job| owners[job]).collect::<BTreeSet<_>>() {
            let task = shard % array_size.max(1);
            arrays.entry(shard - task).or_default().push(task);
        }
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let home = results.join(SUBFOLDER).join(format!("{now}-{}", std::process::id()));
        let name = missing.sweep.plan.sweep.clone();
        Ok(Self { results, home, options, name, shards, arrays, has_arrays: array_size > 0 })
    }

    /// How many shards have something to do.
    pub fn shards(&self) -> usize {
        self.arrays.values().map(Vec::len).sum()
    }

    /// The script, and as comments the commands that would submit it.
    pub fn preview(&self) -> String {
        let stand_ins: Vec<_> = (1..=self.arrays.len()).map(|array| format!("JOB{array}")).collect();
        let commands = (0..=stand_ins.len()).map(|job| {
            let arguments = self.arguments(&stand_ins[..job], None);
            let words: Vec<_> = arguments.iter().map(|argument| quoted(argument)).collect();
            format!("# sbatch {}\n", words.join(" ").replace('\n', "\n# "))
        });
        let program =
            python::interpreter().map_or(format!("{SUBFOLDER}/HASH/physweep").into(), PathBuf::from);
        format!("{}\n{}", self.script(&program), commands.collect::<String>())
    }

    /// Copies this program and the folder's sweep, and submits the jobs. The last of them gathers.
    pub fn submit(&self, folder: &Folder) -> Result<Vec<JobId>, Error> {
        let copy = || {
            let program = std::env::current_exe().map_err(Error::at(Path::new("this program's own file")))?;
            keep_copy(&program, &self.results, SUBFOLDER).map(PathBuf::from)
        };
        // The Python package cannot be copied without its environment, so it runs where it is.
        let script = self.script(&python::interpreter().map_or_else(copy, |it| Ok(it.into()))?);
        folder.snapshot()?.write(&self.home.join(MANIFEST))?;
        write_atomically(&self.home.join(SCRIPT), |file| file.write_all(script.as_bytes()))?;

        let mut jobs = Vec::new();
        let submitted = self.submit_into(&mut jobs);
        if submitted.is_err() {
            jobs.iter().for_each(JobId::cancel);
        }
        submitted.map(|()| jobs)
    }

    pub fn is_gathered(&self) -> bool {
        self.home.join(GATHERED).exists()
    }

    pub fn has_failed(&self) -> bool {
        self.home.join(FAILED).exists()
    }

    /// All jobs follow the first to its cluster, since none can wait for a job on another.
    fn submit_into(&self, jobs: &mut Vec<JobId>) -> Result<(), Error> {
        for _ in 0..=self.arrays.len() {
            let earlier: Vec<_> = jobs.iter().map(|job| job.number.clone()).collect();
            let arguments = self.arguments(&earlier, jobs.first().and_then(JobId::cluster_option));
            jobs.push(client::submit(&arguments)?);
        }
        Ok(())
    }

    /// No spelling of a backslash in `--output` suits every version of Slurm, even through `--chdir`.
    fn opens_own_logs(&self) -> bool {
        self.home.to_string_lossy().contains('\\')
    }

    /// A relative `program` is a path from the results folder.
    fn script(&self, program: &Path) -> String {
        let path = |path: &Path| quoted(&path.to_string_lossy());
        let (program, results, home) =
            (path(&self.results.join(program)), path(&self.results), path(&self.home));
        let (shards, no_report) = (self.shards, if self.options.no_report { " --no-report" } else { "" });
        let module = if python::interpreter().is_some() { " -P -m physweep" } else { "" };
        let open_log = if self.opens_own_logs() { OPEN_LOG } else { "" };
        format!(
            r#"#!/bin/sh
# The argument is an array's first shard, or "gather". A job that is requeued goes on from the journal.
set -eu
program={program}
results={results}
home={home}
{open_log}if [ "$1" = gather ]; then
    "$program"{module} gather "$results" --snapshot "$home/{MANIFEST}"{no_report} || {{
        touch "$home/{FAILED}"
        exit 1
    }}
    touch "$home/{GATHERED}"
else
    shard=$(($1 + ${{SLURM_ARRAY_TASK_ID:-0}}))
    exec "$program"{module} run --out "$results" --snapshot "$home/{MANIFEST}" --shard "$shard/{shards}"
fi
"#
        )
    }

    /// The arguments of `sbatch` for the job that follows the `earlier` ones: an array, or at last the
    /// job that gathers. Of two options with one name, `sbatch` takes the later. So the user's go after
    /// the defaults, and before those that the job relies on.
    fn arguments(&self, earlier: &[String], cluster: Option<String>) -> Vec<String> {
        let (log, essential, argument) = match self.arrays.iter().nth(earlier.len()) {
            Some((first, tasks)) => {
                let log = if self.has_arrays { "%A_%a.log" } else { "%j.log" };
                (log, [self.array(tasks), self.turn(earlier)], first.to_string())
            }
            None => ("gather.log", [None, after(earlier)], "gather".into()),
        };
        let home = self.home.to_string_lossy();
        let output = if self.opens_own_logs() {
            "/dev/null".into()
        } else {
            format!("{}/{log}", home.replace('%', "%%"))
        };
        let fixed = ["--parsable", "--requeue", "--open-mode=append", "--nodes=1", "--ntasks=1"];
        let defaults = fixed.map(String::from).into_iter().chain([
            format!("--job-name=physweep-{}", self.name),
            format!("--cpus-per-task={}", self.options.cpus),
            format!("--chdir={home}"),
            format!("--output={output}"),
        ]);
        let essential = essential.into_iter().flatten().chain(cluster);
        let script = [format!("{home}/{SCRIPT}"), argument];
        defaults.chain(self.options.sbatch.clone()).chain(essential).chain(script).collect()
    }

    fn array(&self, tasks: &[usize]) -> Option<String> {
        let runs = tasks.chunk_by(|a, b| a + 1 == *b).map(|run| format!("{}-{}", run[0], run[run.len() - 1]));
        let throttle = self.options.throttle.map(|most| format!("%{most}")).unwrap_or_default();
        self.has_arrays.then(|| format!("--array={}{throttle}", runs.collect::<Vec<_>>().join(",")))
    }

    /// Slurm throttles each array alone, so throttled arrays take turns. Without arrays, a shard
    /// waits for the one that is as many places ahead as may run at once.
    fn turn(&self, earlier: &[String]) -> Option<String> {
        let places = self.options.throttle.map(|most| if self.has_arrays { 1 } else { most })?;
        after(earlier[earlier.len().checked_sub(places)?..].get(..1)?)
    }
}

/// `afterany`, since a shard that ended badly must not leave a job waiting for ever.
fn after(jobs: &[String]) -> Option<String> {
    (!jobs.is_empty()).then(|| format!("--dependency=afterany:{}", jobs.join(":")))
}

fn quoted(text: &str) -> String {
    shlex::try_quote(text).expect("paths and arguments hold no NUL").into()
}
