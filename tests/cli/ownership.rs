//! One sweep's results never take the place of another's, and a folder's copies are kept sound.

use std::fs;

use crate::support::{Desk, assert_has};

/// Writes `sweep.toml` and its table into `folder`.
fn study(desk: &Desk, folder: &str, output: &str, slope: u32) {
    let rows: String = (1..=20).map(|x| format!("{x},{}\n", slope * x)).collect();
    desk.write(&format!("{folder}/it.csv"), format!("x,{output}\n{rows}"));
    let data = format!("data = {{ path = 'it.csv', inputs = 'x', outputs = '{output}' }}");
    let text = format!("task = 'table'\n{data}\nprior.{output} = 'x'\ngrid.method = 'prior'\n");
    desk.write(&format!("{folder}/sweep.toml"), text);
}

#[test]
fn two_sweep_files_with_one_stem_keep_their_own_results() {
    let desk = Desk::with("");
    study(&desk, "a", "y", 2);
    study(&desk, "other", "z", 2);
    study(&desk, "same-text", "y", 3);
    desk.succeed("run a/sweep.toml --no-report");
    let before = desk.files("results");
    for rival in ["other", "same-text"] {
        assert_has(&desk.refuse(&format!("run {rival}/sweep.toml")), "would replace");
    }
    assert_has(&desk.refuse("run other/sweep.toml --out results/sweep"), "another problem");
    assert_eq!(desk.files("results"), before);
}

#[test]
fn a_sweep_can_be_edited_and_moved() {
    let desk = Desk::with("");
    study(&desk, "a", "y", 2);
    desk.succeed("run a/sweep.toml --no-report");
    study(&desk, "a", "z", 3);
    desk.succeed("run a/sweep.toml --no-report");
    fs::rename(desk.path("a"), desk.path("b")).unwrap();
    desk.write("b/sweep.toml", desk.read("b/sweep.toml") + "seeds = 2");
    assert_has(&desk.succeed("run b/sweep.toml --no-report").stderr, "read 20 rows of it.csv\nsweep: 1 of 2");
}

#[test]
fn an_edited_copy_of_the_sweep_file_is_left_alone() {
    let desk = Desk::with("task = 'tossing'\ngrid.method = 'prior'");
    desk.sweep("out");
    desk.write("out/sweep.toml", "# my notes");
    desk.sweep("out");
    assert_eq!(desk.read("out/sweep.toml"), "# my notes");
}

#[test]
fn merge_refuses_another_problem_and_keeps_a_folder_s_own_grid() {
    let desk = Desk::with("task = 'tossing'\ngrid.method = ['prior', 'linear']");
    for (folder, slope) in [("a", 2), ("b", 3)] {
        study(&desk, folder, "y", slope);
        desk.succeed(&format!("run {folder}/sweep.toml --no-report --out of-{folder}"));
    }
    for arguments in ["both of-a of-b", "of-a of-b"] {
        assert_has(&desk.refuse(&format!("merge {arguments}")), "different problems");
    }
    assert!(!desk.path("both").exists());

    desk.sweep("wide");
    desk.write("sweep.toml", "task = 'tossing'\ngrid.method = 'prior'");
    desk.sweep("narrow");
    desk.succeed("merge wide narrow --no-report");
    desk.succeed("merge narrow wide --no-report");
    assert_eq!([&desk.status("wide")["trials"]["ok"], &desk.status("narrow")["trials"]["ok"]], [2, 2]);
}

#[test]
fn a_damaged_copy_of_the_data_is_never_used() {
    let desk = Desk::with("");
    study(&desk, "a", "y", 2);
    desk.succeed("run a/sweep.toml --no-report --out out");
    let (copy, intact) = desk.files("out/data").pop_first().unwrap();
    let copy = format!("out/data/{}", copy.display());
    desk.write(&copy, &intact[..intact.len() - 2]);
    desk.succeed("verify out");
    fs::rename(desk.path("a"), desk.path("b")).unwrap();
    assert_has(&desk.refuse("verify out"), "is damaged");
    desk.succeed("run b/sweep.toml --no-report --out out");
    assert_eq!(desk.read(&copy).as_bytes(), intact);
}
