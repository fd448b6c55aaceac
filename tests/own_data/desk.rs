//! A temporary folder in which a user runs commands.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use physweep::compute::rows::Matrix;
use physweep::compute::{Column, Registry};
use physweep_records::{Cell, TrialResult};
use physweep_sweep::Folder;
use physweep_sweep::data::file::{self, Request, Wanted};
use physweep_sweep::journal::Ledger;

pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn attempt(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_physweep"));
        command.args(arguments.split(' ')).current_dir(&self.0).output().unwrap()
    }

    /// Its standard output.
    pub fn succeed(&self, arguments: &str) -> String {
        let output = self.attempt(arguments);
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn be_refused(&self, arguments: &str, cause: &str) {
        let output = self.attempt(arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(cause), "{arguments}: {message}");
        assert!(output.stdout.is_empty());
    }

    /// Every trial of a results folder, in the plan's order.
    pub fn trials(&self, results: &str) -> Vec<(Cell, TrialResult)> {
        let folder = Folder::at(&self.path(results)).unwrap();
        let sweep = folder.sweep(&Registry::default()).unwrap();
        let ledger = Ledger::read(&folder.journal(), &sweep).unwrap();
        let trials = sweep.plan.trials.iter();
        trials
            .map(|trial| (sweep.plan.cells[trial.cell as usize].clone(), (*ledger.trials[&trial.id]).clone()))
            .collect()
    }

    pub fn columns(&self, table: &str, prefix: &str, columns: &[Column]) -> Matrix {
        let numbers =
            columns.iter().map(|column| Wanted::named(&format!("{prefix}{}", column.name))).collect();
        file::read(&self.path(table), &Request { numbers, ..Request::default() }).unwrap().values
    }
}

pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// One of the checkout's sweeps down to its grid, with its paths made absolute.
pub fn problem(sweep: &str, seeds: u32) -> String {
    let path = in_checkout(sweep);
    let text = std::fs::read_to_string(&path).unwrap();
    let located = |line: &str| match line.strip_prefix("path = ") {
        Some(table) => format!("path = {:?}\n", path.with_file_name(table.trim_matches('"'))),
        None if line.starts_with("seeds") => format!("seeds = {seeds}\n"),
        None => format!("{line}\n"),
    };
    text.lines().take_while(|&line| line != "[grid]").map(located).collect()
}

pub const EXAMPLE: &str = "sweeps/examples/settling.toml";
