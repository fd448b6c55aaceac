//! Slurm's own commands. None of them needs accounting, which a cluster may lack.

use std::process::{Command, Stdio};

use crate::Error;

/// Slurm's default for `MaxArraySize`.
const USUAL_ARRAY_SIZE: usize = 1001;
/// The beginnings of the variables that Slurm's commands must not inherit.
const UNWANTED_VARIABLES: [&str; 6] = [
    // Users set these for their own jobs, and they could hide ours or ask for a confirmation.
    "SQUEUE_",
    "SCANCEL_",
    // These are `--array` and `--wait` by other names.
    "SBATCH_ARRAY_INX",
    "SBATCH_WAIT=",
    // These describe the job from which the sweep is submitted, and would be passed on to the shards.
    "SLURM_MEM_PER_",
    "SLURM_ARRAY_",
];

#[derive(Clone, Debug)]
pub struct JobId {
    pub number: String,
    /// Slurm names it only where it was given a choice of clusters.
    cluster: Option<String>,
}

/// The most tasks in one array; 0 where arrays are switched off.
pub(super) fn array_size() -> usize {
    array_size_in(&output(command("scontrol").args(["show", "config"])).unwrap_or_default())
}

fn array_size_in(config: &str) -> usize {
    let number_after = |key: &str| {
        let rest = config.split_once(key)?.1.trim_start_matches([' ', '=']);
        rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok()
    };
    let size = number_after("MaxArraySize").unwrap_or(USUAL_ARRAY_SIZE);
    number_after("max_array_tasks").map_or(size, |tasks| tasks.min(size))
}

pub(super) fn submit(arguments: &[String]) -> Result<JobId, Error> {
    let printed = output(command("sbatch").args(arguments)).map_err(Error::Failed)?;
    // A site's wrapper may print a banner first.
    let line = printed.lines().last().unwrap_or_default().trim();
    let (number, cluster) =
        line.split_once(';').map_or((line, None), |(number, cluster)| (number, Some(cluster)));
    if number.parse::<u64>().is_err() {
        return Err(Error::Failed(format!("sbatch printed no job ID, but `{line}`")));
    }
    Ok(JobId { number: number.into(), cluster: cluster.map(String::from) })
}

impl JobId {
    /// Whether the job is still waiting or running.
    pub fn is_queued(&self) -> Result<bool, Error> {
        match output(self.command("squeue").args(["--noheader", "--format=%i", "--jobs", &self.number])) {
            Ok(printed) => Ok(printed.lines().any(|line| line.trim() == self.number)),
            // Slurm forgets a job some minutes after its end.
            Err(message) if message.contains("Invalid job id") => Ok(false),
            Err(message) => Err(Error::Failed(message)),
        }
    }

    pub(super) fn cancel(&self) {
        let _ = output(self.command("scancel").arg(&self.number));
    }

    /// The option that sends a command to this job's cluster.
    pub(super) fn cluster_option(&self) -> Option<String> {
        self.cluster.as_ref().map(|cluster| format!("--clusters={cluster}"))
    }

    fn command(&self, program: &str) -> Command {
        let mut command = command(program);
        command.args(self.cluster_option());
        command
    }
}

fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        let assignment = format!("{}=", name.display());
        if UNWANTED_VARIABLES.iter().any(|beginning| assignment.starts_with(beginning)) {
            command.env_remove(name);
        }
    }
    command
}

fn output(command: &mut Command) -> Result<String, String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output();
    let output =
        output.map_err(|error| format!("`{program}` cannot be run ({error}); is Slurm on the PATH?"))?;
    if !output.status.success() {
        return Err(format!("`{program}` failed: {}", String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

#[cfg(test)]
mod tests {
    use super::array_size_in;

    #[test]
    fn the_smaller_limit_on_arrays_holds() {
        assert_eq!(array_size_in("MailProg = x\nMaxArraySize            = 5\nMaxJobCount = 9"), 5);
        assert_eq!(
            array_size_in("MaxArraySize = 9000\nSchedulerParameters = a=1,max_array_tasks=300,b"),
            300
        );
        assert_eq!(array_size_in(""), 1001);
    }
}
