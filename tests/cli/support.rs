//! A scratch folder in which to run the binary, and ways to look at what it wrote.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use physweep_compute::Registry;
use physweep_records::Results;
use physweep_sweep::journal::RecordedJobs;
use physweep_sweep::{Folder, gather};
use serde_json::Value;
use tempfile::TempDir;

/// 4 grid points; at each seed, 6 trials and 2 searches.
pub fn small_sweep(seeds: usize) -> String {
    format!(
        r#"task = "tossing"
seeds = {seeds}

[grid]
protocol = "paper"
method = ["naive", "physics_nas"]
train_size = [8, 16]
test_size = 16
hidden = 16
epochs = 40
search_epochs = 20
retrains = 2
curve_points = 2
"#
    )
}

pub struct TestDir(TempDir);

pub struct CommandOutput {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl TestDir {
    /// Makes a temporary directory that has this text as `sweep.toml`.
    pub fn with(sweep: &str) -> Self {
        let dir = Self(tempfile::tempdir().unwrap());
        dir.write("sweep.toml", sweep);
        dir
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_physweep"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// A line of shell, in which `$0` is the binary.
    pub fn shell(&self, line: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", line, env!("CARGO_BIN_EXE_physweep")]).current_dir(self.0.path());
        command
    }

    pub fn start(&self, arguments: &str) -> Child {
        self.command(arguments).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> CommandOutput {
        run(&mut self.command(arguments)).ending(0)
    }

    /// The message of a refusal.
    #[track_caller]
    pub fn refuse(&self, arguments: &str) -> String {
        run(&mut self.command(arguments)).ending(2).stderr
    }

    /// Runs `sweep.toml` into `out`, without a report.
    #[track_caller]
    pub fn sweep(&self, out: &str) -> CommandOutput {
        self.succeed(&format!("run --no-report --out {out}"))
    }

    pub fn status(&self, out: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("status {out} --json")).stdout).unwrap()
    }

    pub fn results(&self, out: &str) -> Results {
        let folder = Folder::existing(&self.path(out)).unwrap();
        let sweep = folder.sweep(&Registry::default()).unwrap();
        gather(&sweep, RecordedJobs::read(&folder.journal(), &sweep).unwrap())
    }

    pub fn files(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        files_under(&self.path(folder))
    }

    /// How many times a job has been finished there, repeats included.
    pub fn records(&self, out: &str) -> usize {
        self.files(&format!("{out}/journal")).values().flatten().filter(|&&byte| byte == 0).count()
    }

    #[track_caller]
    pub fn assert_same_tables(&self, out: &str, other: &str) {
        let [files, others] = [out, other].map(|folder| self.files(folder));
        let is_table = |path: &&PathBuf| path.extension().is_some_and(|extension| extension == "parquet");
        let tables: Vec<_> =
            files.keys().filter(is_table).filter(|path| !path.ends_with("timings.parquet")).collect();
        assert!(tables.len() >= 6, "{out} has only {tables:?}");
        for table in tables {
            assert!(files.get(table) == others.get(table), "{table:?} differs between {out} and {other}");
        }
    }
}

/// Every file under a folder, with its bytes.
pub fn files_under(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = PathBuf::from(entry.file_name());
        match fs::read(entry.path()) {
            Ok(bytes) => drop(files.insert(name, bytes)),
            Err(_) => {
                files.extend(files_under(&entry.path()).into_iter().map(|(path, it)| (name.join(path), it)))
            }
        }
    }
    files
}

pub fn run(command: &mut Command) -> CommandOutput {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    CommandOutput { code: output.status.code(), stdout, stderr }
}

impl CommandOutput {
    #[track_caller]
    pub fn ending(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(2));
    }
}
