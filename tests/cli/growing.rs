//! Editing a sweep runs what is new, and only that.

use physweep_records::Value;

use crate::support::{TestDir, small_sweep};

/// How many jobs each edit's run does, all in one folder.
fn jobs_done(dir: &TestDir, sweeps: &[&str]) -> Vec<usize> {
    let count = |sweep: &&str| {
        let before = dir.records("out");
        dir.write("sweep.toml", sweep);
        dir.sweep("out");
        dir.records("out") - before
    };
    sweeps.iter().map(count).collect()
}

#[test]
fn growing_runs_only_the_new_trials_and_shrinking_loses_none() {
    let small = small_sweep(1);
    let more_seeds = small_sweep(2);
    let more_sizes = more_seeds.replace("[8, 16]", "[8, 12, 16]");
    let large = more_sizes.replace("[\"naive\",", "[\"naive\", \"prior\",");
    let dir = TestDir::with("");
    assert_eq!(jobs_done(&dir, &[&small, &small, &more_seeds, &more_sizes, &large]), [8, 0, 8, 8, 6]);
    dir.sweep("large");
    dir.assert_same_tables("out", "large");

    assert_eq!(jobs_done(&dir, &[&small]), [0]);
    dir.sweep("small");
    dir.assert_same_tables("out", "small");
    assert_eq!(jobs_done(&dir, &[&large]), [0]);
}

#[test]
fn a_search_outlives_changes_to_its_retraining_and_its_test_rows() {
    let first = small_sweep(1);
    let edits = [
        ("\nepochs = 40", "\nepochs = 41"),
        ("test_size = 16", "test_size = 17"),
        ("retrains = 2", "retrains = 3"),
    ];
    let [epochs, test_size, retrains] = edits.map(|(old, new)| first.replace(old, new));
    let search = first.replace("search_epochs = 20", "search_epochs = 21");
    assert_eq!(
        jobs_done(&TestDir::with(""), &[&first, &epochs, &test_size, &retrains, &search]),
        [8, 6, 6, 2, 6]
    );
}

#[test]
fn a_value_counts_and_its_spelling_order_and_label_do_not() {
    let grids = [
        "method = 'naive'\nlearning_rate = [0.10, 3.5e-6]",
        "learning_rate = [35e-7, 1e-1]\nmethod = 'naive'",
        "method = { label = 'mine', method = 'naive', learning_rate = 0.1, hidden = 128.0 }",
        "method = 'naive'\nlearning_rate = 0.1\nmismatch = [{ label = 'a', wind = 1 }, { label = 'b' }]",
        "method = 'naive'\nlearning_rate = 3.4999e-6",
        "method = 'prior'\ndrag = { from = 0.1, to = 0.5, steps = 5 }",
        "method = 'prior'\ndrag = 0.3",
    ];
    let sweeps = grids.map(|grid| {
        let epochs = if grid.contains("naive") { "epochs = 1" } else { "" };
        format!("task = 'tossing'\n[grid]\nprotocol = 'paper'\ntest_size = 4\n{epochs}\n{grid}")
    });
    assert_eq!(jobs_done(&TestDir::with(""), &sweeps.each_ref().map(String::as_str)), [2, 0, 0, 0, 1, 5, 0]);
}

#[test]
fn every_grid_point_has_its_row_and_equal_ones_share_a_trial() {
    let dir = TestDir::with(
        r#"task = "tossing"
        seeds = { from = 7, to = 8 }
        [grid]
        protocol = "paper"
        method = ["prior", { label = "wide", method = "naive", hidden = 24 }]
        epochs = 1
        test_size = 4
        learning_rate = { from = 1e-4, to = 1e-2, steps = 3, log = true }
        mismatch = { steps = 2, wind = { from = 0, to = 4 }, drag = 0.5 }
        [[exclude]]
        method = "wide"
        learning_rate = [1e-4, 1e-3]"#,
    );
    dir.sweep("out");
    let results = dir.results("out");
    let plan = &results.plan;
    assert_eq!((plan.cells.len(), plan.trials.len(), results.trials.len()), (8, 16, 8));
    assert_eq!(plan.seeds, [7, 8]);
    assert_eq!(plan.cells[2].settings["learning_rate"], Value::Real(1e-3));
    let last = &plan.cells[7];
    assert_eq!(
        (&*last.label, &*last.method, &*last.mismatch, last.mismatch_level),
        ("wide", "naive", "wind=4", 1)
    );
    assert_eq!([&last.settings["hidden"], &last.settings["drag"]], [&Value::Integer(24), &Value::Real(0.5)]);
}

#[test]
fn a_folder_outlives_its_sweep_file_and_data() {
    let dir = TestDir::with("");
    dir.write(
        "study/a.toml",
        "task = 'collision'\n[data]\ntrain = 'a.csv'\ntest = 'b.csv'\n[grid]\nmethod = 'linear'",
    );
    dir.succeed("data collision --out study/a.csv");
    dir.succeed("data collision --test --out study/b.csv");
    dir.succeed("run study/a.toml --no-report --out out");
    std::fs::remove_dir_all(dir.path("study")).unwrap();
    std::fs::rename(dir.path("out"), dir.path("moved")).unwrap();
    dir.succeed("verify moved");
    assert_eq!(dir.status("moved")["trials"]["ok"], 1);
}
