//! A sweep on Slurm: arrays of shards, and a last job that gathers them.

mod client;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use client::JobId;

use crate::folder::{MANIFEST, keep_copy};
use crate::work::{Assignment, owners};
use crate::{Error, Folder, write_atomically};

const SHELF: &str = "slurm";
const SCRIPT: &str = "job.sh";
/// The last job leaves this file once it has found the sweep complete and written its tables.
const GATHERED: &str = "gathered";
/// Unless told otherwise: shards short enough for any partition, and few enough for any quota.
const SECONDS_A_SHARD: f64 = 600.0;
const MOST_SHARDS: f64 = 200.0;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub shards: Option<usize>,
    pub cpus: usize,
    /// Further arguments of `sbatch`.
    pub sbatch: Vec<String>,
    pub no_report: bool,
}

/// What is sent to Slurm for one sweep.
pub struct Submission {
    results: PathBuf,
    /// It holds the sweep's snapshot, the script and the logs.
    pub home: PathBuf,
    options: Options,
    name: String,
    shards: usize,
    /// Each array's first shard and its tasks. Shards with nothing left to do are left out.
    arrays: BTreeMap<usize, Vec<usize>>,
    has_arrays: bool,
}

impl Submission {
    /// It writes nothing.
    pub fn new(missing: &Assignment, results: &Path, options: Options) -> Result<Self, Error> {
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
        let home = results.join(SHELF).join(format!("{now}-{}", std::process::id()));
        let name = missing.sweep.plan.sweep.clone();
        Ok(Self { results, home, options, name, shards, arrays, has_arrays: array_size > 0 })
    }

    /// How many shards have something to do.
    pub fn shards(&self) -> usize {
        self.arrays.values().map(Vec::len).sum()
    }

    /// The script, and as comments the commands that would submit it.
    pub fn preview(&self) -> String {
        let gather = self.gather_arguments(&["ARRAYS"][..self.arrays.len().min(1)]);
        let commands = self.array_arguments().chain([gather]).map(|arguments| {
            let words: Vec<_> = arguments.iter().map(|argument| quoted(argument)).collect();
            format!("# sbatch {}\n", words.join(" ").replace('\n', "\n# "))
        });
        format!("{}\n{}", self.script(&format!("{SHELF}/HASH/physweep")), commands.collect::<String>())
    }

    /// Copies this program and the folder's sweep, and submits the jobs. The last of them gathers.
    pub fn submit(&self, folder: &Folder) -> Result<Vec<JobId>, Error> {
        let program = std::env::current_exe().map_err(Error::at(Path::new("this program's own file")))?;
        let script = self.script(&keep_copy(&program, &self.results, SHELF)?);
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

    fn submit_into(&self, jobs: &mut Vec<JobId>) -> Result<(), Error> {
        for arguments in self.array_arguments() {
            jobs.push(client::submit(&arguments)?);
        }
        let arrays: Vec<_> = jobs.iter().map(|job| job.number.as_str()).collect();
        jobs.push(client::submit(&self.gather_arguments(&arrays))?);
        Ok(())
    }

    /// `program` is a path from the results folder.
    fn script(&self, program: &str) -> String {
        let path = |path: &Path| quoted(&path.to_string_lossy());
        let (program, results, home) =
            (path(&self.results.join(program)), path(&self.results), path(&self.home));
        let (shards, no_report) = (self.shards, if self.options.no_report { " --no-report" } else { "" });
        format!(
            r#"#!/bin/sh
# The argument is an array's first shard, or "gather". A job that is requeued goes on from the journal.
set -eu
program={program}
results={results}
home={home}
if [ "$1" = gather ]; then
    "$program" gather "$results" --snapshot "$home/{MANIFEST}"{no_report}
    touch "$home/{GATHERED}"
else
    shard=$(($1 + ${{SLURM_ARRAY_TASK_ID:-0}}))
    exec "$program" run --out "$results" --snapshot "$home/{MANIFEST}" --shard "$shard/{shards}"
fi
"#
        )
    }

    fn array_arguments(&self) -> impl Iterator<Item = Vec<String>> {
        self.arrays.iter().map(|(first, tasks)| {
            let runs =
                tasks.chunk_by(|a, b| a + 1 == *b).map(|run| format!("{}-{}", run[0], run[run.len() - 1]));
            let array = self.has_arrays.then(|| format!("--array={}", runs.collect::<Vec<_>>().join(",")));
            self.arguments(if self.has_arrays { "%A_%a.log" } else { "%j.log" }, array, &first.to_string())
        })
    }

    /// `afterany`, since a shard that ended badly must not leave this job waiting for ever.
    fn gather_arguments(&self, arrays: &[&str]) -> Vec<String> {
        let after = (!arrays.is_empty()).then(|| format!("--dependency=afterany:{}", arrays.join(":")));
        self.arguments("gather.log", after, "gather")
    }

    /// Of two options with one name, `sbatch` takes the later. So the user's go after the defaults,
    /// and before the one that the job relies on.
    fn arguments(&self, log: &str, essential: Option<String>, argument: &str) -> Vec<String> {
        let home = self.home.to_string_lossy();
        let defaults = [
            "--parsable --requeue --open-mode=append --nodes=1 --ntasks=1"
                .split(' ')
                .map(String::from)
                .collect(),
            vec![
                format!("--job-name=physweep-{}", self.name),
                format!("--cpus-per-task={}", self.options.cpus),
                format!("--chdir={home}"),
                format!("--output={}/{log}", in_pattern(&home)),
            ],
        ];
        let script = vec![format!("{home}/{SCRIPT}"), argument.into()];
        [defaults.concat(), self.options.sbatch.clone(), essential.into_iter().collect(), script].concat()
    }
}

fn quoted(text: &str) -> String {
    shlex::try_quote(text).expect("paths and arguments hold no NUL").into()
}

/// A path as the beginning of one of `sbatch`'s file name patterns. A backslash switches off
/// every `%` in a pattern, so that shards then share one log.
fn in_pattern(path: &str) -> String {
    if path.contains('\\') { path.replace('\\', "\\\\") } else { path.replace('%', "%%") }
}
