//! What becomes of the files in a results folder.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use physweep_records::Status;
use physweep_report::{Error, build, terminal_table, write_tables};

use crate::{plain, read, results};

#[test]
fn a_new_plan_leaves_nothing_stale_and_keeps_the_users_files() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    write_tables(&results(&[8, 16], 6, plain), dir).unwrap();
    build(dir).unwrap();
    assert!(read(dir, "report.html").contains("Use a: it beats every other method at the largest size."));
    assert!(read(dir, "tables/errors.md").contains("| a | **3.50** [1.50, 5.50] |"));
    fs::write(dir.join("figures/mine.svg"), "mine").unwrap();

    write_tables(&results(&[8], 6, plain), dir).unwrap();
    assert!(!dir.join("report.html").exists());
    build(dir).unwrap();
    assert!(!dir.join("figures/winners.png").exists() && !dir.join("tables/rows-needed.csv").exists());
    assert_eq!(read(dir, "figures/mine.svg"), "mine");
}

#[test]
fn runs_at_once_never_show_a_mix() {
    let dir = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for seeds in [2, 3] {
            let (dir, results) = (dir.path(), results(&[8], seeds, plain));
            scope.spawn(move || {
                for _ in 0..10 {
                    write_tables(&results, dir).unwrap();
                    terminal_table(dir).unwrap();
                }
            });
        }
    });
}

#[test]
fn tables_that_are_missing_damaged_or_of_two_plans_are_refused() {
    let [dir, other] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let refusal = || match build(dir.path()) {
        Err(error @ Error::Read { .. }) => error.to_string(),
        other => panic!("{other:?}"),
    };
    assert!(refusal().contains("summary.parquet"));
    assert_eq!(fs::read_dir(&dir).unwrap().count(), 0);

    write_tables(&results(&[8], 2, plain), dir.path()).unwrap();
    write_tables(&results(&[8], 3, plain), other.path()).unwrap();
    fs::copy(other.path().join("curves.parquet"), dir.path().join("curves.parquet")).unwrap();
    assert!(refusal().contains("curves.parquet: it is of another run"));
    fs::write(dir.path().join("scores.parquet"), "torn").unwrap();
    assert!(refusal().contains("scores.parquet"));
}

#[test]
fn a_flipped_bit_anywhere_in_a_table_is_noticed() {
    let dir = tempfile::tempdir().unwrap();
    write_tables(&results(&[8], 2, plain), dir.path()).unwrap();
    let path = dir.path().join("scores.parquet");
    let whole = fs::read(&path).unwrap();
    // The checksum itself is among the last bytes, so each of those is tried.
    for at in (0..whole.len()).filter(|at| at % 37 == 0 || at + 200 > whole.len()) {
        let mut damaged = whole.clone();
        damaged[at] ^= 1 << (at % 8);
        fs::write(&path, damaged).unwrap();
        assert!(
            terminal_table(dir.path()).is_err_and(|it| it.to_string().contains("scores.parquet")),
            "{at}"
        );
    }
    fs::write(&path, &whole[..100]).unwrap();
    write_tables(&results(&[8], 2, plain), dir.path()).unwrap();
    assert_eq!(fs::read(&path).unwrap(), whole);
}

#[test]
fn two_runs_of_one_plan_do_not_mix() {
    let [dir, other] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    write_tables(&results(&[8], 2, |_, _, _| (Status::Pending, 0.0)), dir.path()).unwrap();
    write_tables(&results(&[8], 2, plain), other.path()).unwrap();
    let page = build(dir.path()).unwrap().page.unwrap();
    fs::copy(other.path().join("trials.parquet"), dir.path().join("trials.parquet")).unwrap();
    assert!(build(dir.path()).unwrap_err().to_string().contains("trials.parquet: it is of another run"));
    write_tables(&results(&[8], 2, plain), dir.path()).unwrap();
    assert!(!page.exists());
}

#[test]
fn a_users_file_with_the_name_of_a_table_is_refused() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("parameters.parquet"), "mine").unwrap();
    assert!(matches!(write_tables(&results(&[8], 2, plain), dir.path()), Err(Error::InTheWay { .. })));
    assert_eq!(read(dir.path(), "parameters.parquet"), "mine");
}

#[test]
fn an_edited_file_is_kept_and_the_new_one_stands_beside_it() {
    for first_version in [false, true] {
        let dir = tempfile::tempdir().unwrap();
        let dir = dir.path();
        write_tables(&results(&[8], 2, plain), dir).unwrap();
        build(dir).unwrap();
        if first_version {
            let names: String =
                read(dir, ".report.files").lines().map(|it| format!("{}\n", &it[65..])).collect();
            fs::write(dir.join(".report.files"), names).unwrap();
        }
        fs::write(dir.join("tables/errors.csv"), "mine").unwrap();
        let edited = File::options().append(true).open(dir.join("tables/errors.csv")).unwrap();
        edited.set_modified(SystemTime::now() + Duration::from_secs(1)).unwrap();

        write_tables(&results(&[8], 3, plain), dir).unwrap();
        assert_eq!(build(dir).unwrap().displaced.len(), 1);
        assert_eq!(read(dir, "tables/errors.csv"), "mine");
        assert!(read(dir, "tables/errors.physweep.csv").starts_with("method,"));
        assert!(read(dir, "tables/errors.md").contains("3 seeds"));
        assert_eq!(dir.join(".report.earlier/tables/errors.md").exists(), first_version);
    }
}
