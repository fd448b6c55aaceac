//! One sweep's results never take the place of another's, and a folder's copies are kept sound.

use std::fs;

use crate::support::{TestDir, assert_has};

/// Writes `sweep.toml` and its table into `folder`.
fn study(dir: &TestDir, folder: &str, output: &str, slope: u32) {
    let rows: String = (1..=20).map(|x| format!("{x},{}\n", slope * x)).collect();
    dir.write(&format!("{folder}/it.csv"), format!("x,{output}\n{rows}"));
    let data = format!("data = {{ path = 'it.csv', inputs = 'x', outputs = '{output}' }}");
    let text = format!("task = 'table'\n{data}\nprior.{output} = 'x'\ngrid.method = 'prior'\n");
    dir.write(&format!("{folder}/sweep.toml"), text);
}

#[test]
fn two_sweep_files_with_one_stem_keep_their_own_results() {
    let dir = TestDir::with("");
    study(&dir, "a", "y", 2);
    study(&dir, "other", "z", 2);
    study(&dir, "same-text", "y", 3);
    dir.succeed("run a/sweep.toml --no-report");
    let before = dir.files("results");
    for rival in ["other", "same-text"] {
        assert_has(&dir.refuse(&format!("run {rival}/sweep.toml")), "would replace");
    }
    assert_has(&dir.refuse("run other/sweep.toml --out results/sweep"), "another problem");
    assert_eq!(dir.files("results"), before);
}

#[test]
fn a_sweep_can_be_edited_and_moved() {
    let dir = TestDir::with("");
    study(&dir, "a", "y", 2);
    dir.succeed("run a/sweep.toml --no-report");
    study(&dir, "a", "z", 3);
    dir.succeed("run a/sweep.toml --no-report");
    fs::rename(dir.path("a"), dir.path("b")).unwrap();
    dir.write("b/sweep.toml", dir.read("b/sweep.toml") + "seeds = 2");
    assert_has(&dir.succeed("run b/sweep.toml --no-report").stderr, "read 20 rows of it.csv\nsweep: 1 of 2");
}

#[test]
fn an_edited_copy_of_the_sweep_file_is_left_alone() {
    let dir = TestDir::with("task = 'tossing'\ngrid.method = 'prior'");
    dir.sweep("out");
    dir.write("out/sweep.toml", "# my notes");
    dir.sweep("out");
    assert_eq!(dir.read("out/sweep.toml"), "# my notes");
}

#[test]
fn merge_refuses_another_problem_and_keeps_a_folder_s_own_grid() {
    let dir = TestDir::with("task = 'tossing'\ngrid.method = ['prior', 'linear']");
    for (folder, slope) in [("a", 2), ("b", 3)] {
        study(&dir, folder, "y", slope);
        dir.succeed(&format!("run {folder}/sweep.toml --no-report --out of-{folder}"));
    }
    for arguments in ["both of-a of-b", "of-a of-b"] {
        assert_has(&dir.refuse(&format!("merge {arguments}")), "different problems");
    }
    assert!(!dir.path("both").exists());

    dir.sweep("wide");
    dir.write("sweep.toml", "task = 'tossing'\ngrid.method = 'prior'");
    dir.sweep("narrow");
    dir.succeed("merge wide narrow --no-report");
    dir.succeed("merge narrow wide --no-report");
    assert_eq!([&dir.status("wide")["trials"]["ok"], &dir.status("narrow")["trials"]["ok"]], [2, 2]);
}

#[test]
fn a_damaged_copy_of_the_data_is_never_used() {
    let dir = TestDir::with("");
    study(&dir, "a", "y", 2);
    dir.succeed("run a/sweep.toml --no-report --out out");
    let (copy, intact) = dir.files("out/data").pop_first().unwrap();
    let copy = format!("out/data/{}", copy.display());
    dir.write(&copy, &intact[..intact.len() - 2]);
    dir.succeed("verify out");
    fs::rename(dir.path("a"), dir.path("b")).unwrap();
    assert_has(&dir.refuse("verify out"), "is damaged");
    dir.succeed("run b/sweep.toml --no-report --out out");
    assert_eq!(dir.read(&copy).as_bytes(), intact);
}
