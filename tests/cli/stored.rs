//! A results folder of format 1, which every later version must open whole. Never write it again.

use std::path::Path;

use crate::support::{Desk, assert_has, files_under, run};

fn stored() -> Desk {
    let desk = Desk::with("");
    for (name, bytes) in files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/format-1")) {
        desk.write(&format!("out/{}", name.display()), bytes);
    }
    desk
}

#[test]
fn its_journal_is_read_whole_and_gives_the_same_bits() {
    let desk = stored();
    let status = desk.status("out");
    assert_eq!([&status["trials"]["ok"], &status["searches"]["ok"], &status["damaged_records"]], [8, 2, 0]);
    assert_has(&desk.succeed("verify out --all").stdout, "8 trials and 2 searches came out the same");
    assert_has(&desk.succeed("run out/sweep.toml --out out --no-report").stderr, "nothing to run");
}

#[test]
fn its_tables_give_a_report_of_what_its_journal_holds() {
    let desk = stored();
    let from_tables = desk.succeed("report out").stdout;
    assert_has(&desk.read("out/report.html"), "physics_nas");
    let from_journal = desk.succeed("gather out --no-report").stdout;
    assert_has(&from_tables, "physics_nas");
    assert_eq!(from_tables, from_journal);
}

#[test]
fn results_that_this_program_would_compute_otherwise_are_not_overwritten() {
    let desk = stored();
    desk.write("out/physweep.json", desk.read("out/physweep.json").replace("hidden = 8", "hidden = 9"));
    let tables = desk.files("out").remove(Path::new("trials.parquet"));
    for command in ["gather", "verify", "status"] {
        assert_has(&desk.refuse(&format!("{command} out")), "has changed since");
    }
    assert_eq!(desk.files("out").remove(Path::new("trials.parquet")), tables);
}

#[test]
fn tables_without_their_journal_are_not_gathered_away() {
    let desk = stored();
    std::fs::remove_dir_all(desk.path("out/journal")).unwrap();
    let tables = desk.files("out").remove(Path::new("trials.parquet"));
    assert_has(&run(&mut desk.command("gather out")).ending(1).stderr, "left as they are");
    assert_eq!(desk.files("out").remove(Path::new("trials.parquet")), tables);
}
