//! Results folders of format 1, which every later version must open whole. Never write them again.

use std::path::Path;

use physweep::compute::Registry;
use physweep_sweep::Folder;
use physweep_sweep::journal::RecordedJobs;

use crate::support::{TestDir, assert_has, files_under, run};

fn stored(folder: &str) -> TestDir {
    let dir = TestDir::with("");
    for (name, bytes) in files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli").join(folder)) {
        dir.write(&format!("out/{}", name.display()), bytes);
    }
    dir
}

#[test]
fn its_journal_is_read_whole_and_gives_the_same_bits() {
    let dir = stored("format-1");
    let status = dir.status("out");
    assert_eq!([&status["trials"]["ok"], &status["searches"]["ok"], &status["damaged_records"]], [8, 2, 0]);
    assert_has(&dir.succeed("verify out --all").stdout, "8 trials and 2 searches came out the same");
    assert_has(&dir.succeed("run out/sweep.toml --out out --no-report").stderr, "nothing to run");
}

#[test]
fn its_tables_give_a_report_of_what_its_journal_holds() {
    let dir = stored("format-1");
    let from_tables = dir.succeed("report out").stdout;
    assert_has(&dir.read("out/report.html"), "physics_nas");
    let from_journal = dir.succeed("gather out --no-report").stdout;
    assert_has(&from_tables, "physics_nas");
    assert_eq!(from_tables, from_journal);
}

#[test]
fn results_that_this_program_would_compute_otherwise_are_not_overwritten() {
    let dir = stored("format-1");
    dir.write("out/physweep.json", dir.read("out/physweep.json").replace("hidden = 8", "hidden = 9"));
    let tables = dir.files("out").remove(Path::new("trials.parquet"));
    for command in ["gather", "verify", "status"] {
        assert_has(&dir.refuse(&format!("{command} out")), "has changed since");
    }
    assert_eq!(dir.files("out").remove(Path::new("trials.parquet")), tables);
}

#[test]
fn tables_without_their_journal_are_not_gathered_away() {
    let dir = stored("format-1");
    std::fs::remove_dir_all(dir.path("out/journal")).unwrap();
    let tables = dir.files("out").remove(Path::new("trials.parquet"));
    assert_has(&run(&mut dir.command("gather out")).ending(1).stderr, "left as they are");
    assert_eq!(dir.files("out").remove(Path::new("trials.parquet")), tables);
}

/// The journal of one shard on a table with copies, a huge group and a placeholder, with no tables yet.
const OF_TABLE: &str = "format-1-table";
const TRIALS: usize = 17;

#[test]
fn trials_of_earlier_versions_are_counted_gathered_and_merged() {
    let dir = stored(OF_TABLE);
    let status = dir.status("out");
    assert_eq!(
        [&status["trials"]["ok"], &status["trials"]["total"], &status["outdated_trials"]],
        [TRIALS; 3]
    );
    assert_has(&dir.succeed("verify out").stdout, &format!("{TRIALS} trials of an earlier version"));
    let table = dir.succeed("gather out --no-report").stdout;
    assert_eq!(dir.succeed("merge both out --no-report").stdout, table);
    assert_eq!(dir.status("both")["trials"]["ok"], TRIALS);
    dir.assert_same_tables("out", "both");
    let versions = dir.results("both").plan.cells.into_iter().map(|cell| cell.method_version);
    assert_eq!(versions.max(), Some(2));
    assert_has(&dir.succeed("export out --label auto --out m").stderr, "an earlier version of `auto`");
}

#[test]
fn a_run_computes_anew_only_the_methods_that_changed() {
    let dir = stored("format-1-tuned");
    assert_has(&dir.succeed("verify out --all").stdout, "4 trials of an earlier version");
    assert_has(&dir.succeed("verify out --all").stdout, "3 trials and 0 searches came out the same");
    assert_has(&dir.succeed("run out/sweep.toml --out out --no-report").stderr, "3 of 7 trials done");
    assert_eq!(dir.status("out")["outdated_trials"], 0);
}

#[test]
fn a_folder_of_this_format_outlives_a_rise_in_a_version() {
    let dir = TestDir::with("task = 'tossing'\n[grid]\nmethod = ['prior', 'linear']");
    dir.sweep("out");
    let mut later = Registry::default();
    later.methods.iter_mut().find(|method| method.name == "prior").unwrap().version += 1;
    let folder = Folder::existing(&dir.path("out")).unwrap();
    let sweep = folder.sweep(&later).unwrap();
    let recorded = RecordedJobs::read(&folder.journal(), &sweep).unwrap();
    assert_eq!((recorded.trials.len(), recorded.outdated(&sweep)), (2, 1));
}
