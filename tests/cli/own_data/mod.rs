//! A user's own table: `init`, `export` and `predict`.

mod init;
mod measured;
mod models;
mod pipes;
mod stored;
mod tables;

use std::path::{Path, PathBuf};

use crate::support::TestDir;

const EXAMPLE: &str = "sweeps/examples/settling.toml";

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// One of the checkout's sweeps down to its grid, with its paths made absolute.
fn problem(sweep: &str, seeds: u32) -> String {
    let path = in_checkout(sweep);
    let text = std::fs::read_to_string(&path).unwrap();
    let located = |line: &str| match line.strip_prefix("path = ") {
        Some(table) => format!("path = {:?}\n", path.with_file_name(table.trim_matches('"'))),
        None if line.starts_with("seeds") => format!("seeds = {seeds}\n"),
        None => format!("{line}\n"),
    };
    text.lines().take_while(|&line| line != "[grid]").map(located).collect()
}

impl TestDir {
    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    #[track_caller]
    fn refuse_for(&self, arguments: &str, cause: &str) {
        let message = self.refuse(arguments);
        assert!(message.contains(cause), "{message}");
    }
}
