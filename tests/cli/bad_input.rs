//! Bad input is refused before any work, with its place and its cause.

use crate::support::{TestDir, assert_has, run, small_sweep};

/// What follows `[grid]` on line 2, the line to blame, and words of the message.
const GRIDS: &[(&str, usize, &str)] = &[
    ("method = 'naive'\nlearnig_rate = 0.1", 4, "did you mean `learning_rate`?"),
    ("metod = 'naive'", 3, "did you mean `method`?"),
    ("method = ['prior',\n'physicsnas']", 4, "did you mean `physics_nas`?"),
    ("method = 'naive'\nprotocol = 'papr'", 4, "did you mean `paper`?"),
    ("method = 'prior'\ndrag = [0.5,\n1.5]", 5, "`drag` must be a number from 0.0 to 1.0, not 1.5"),
    ("method = 'prior'\ndrag = nan", 4, "`drag` must be a number"),
    ("method = 'prior'\ntrain_size = 0", 4, "`train_size` must be a whole number from 1"),
    ("method = 'prior'\ntrain_size = 2.5", 4, "not 2.5"),
    ("method = 'prior'\ntrain_size = '32'", 4, "not \"32\""),
    ("method = 'prior'\ntrain_size = []", 4, "empty list"),
    ("method = 'prior'\nseeds = 3", 4, "belongs at the top"),
    ("train_size = 8", 2, "no `method`"),
    ("method = ['prior',\n'prior']", 4, "the label `prior` is repeated"),
    ("method = { label = 'a' }", 3, "needs a `method`"),
    ("method = { method = 'naive', hidden = [8, 9] }", 3, "one value"),
    ("method = { method = 'prior', label = ' ' }", 3, "not blank"),
    ("method = 'prior'\nhidden = 8", 4, "no trial uses `hidden`"),
    ("method = 'prior'\nfriction = 0.1", 4, "no trial uses `friction`"),
    ("method = 'naive'\nretrains = 2", 4, "no trial uses `retrains`"),
    ("method = ['naive',\n{ method = 'prior', hidden = 8 }]", 4, "no trial uses `hidden`"),
    ("method = { method = 'naive', hidden = 8 }\nhidden = 9", 4, "no trial uses `hidden`"),
    ("method = { method = 'prior', wind = 1 }\nmismatch = { wind = 2 }", 4, "both set `wind`"),
    ("method = 'physics_feature'", 3, "`physics_feature` cannot run"),
    ("method = 'physics_nas'\ntrain_size = 1", 3, "`physics_nas` cannot run"),
    ("method = 'prior'\nmismatch = 'low'", 4, "a table of settings"),
    ("method = 'prior'\nmismatch = [{ label = 'a' },\n{ label = 'a', wind = 2 }]", 5, "`a` is repeated"),
    ("method = 'prior'\nmismatch = { wind = { from = 0, to = 1 } }", 4, "needs `steps`"),
    ("method = 'prior'\nwind = { from = 0, to = 1 }", 4, "needs `steps`"),
    ("method = 'prior'\nwind = { from = 0, to = 1, step = 3 }", 4, "did you mean `steps`?"),
    ("method = 'prior'\nwind = { from = 0, to = 1, steps = 3, log = true }", 4, "above 0"),
    ("method = 'prior'\nwind = { from = 0, to = 1, steps = 99999999999 }", 4, "from 2 to 100000"),
    ("method = 'prior'\n[[exclude]]\ntrain_size = 5", 4, "matches nothing"),
    ("method = 'prior'\n[[exclude]]\nmethod = 'prio'", 5, "did you mean `prior`?"),
    ("method = 'prior'\n[[exclude]]\nmethod = 'prior'", 4, "the grid is empty"),
    ("method = 'prior'\n[report]\nbaseline = 'naive'", 5, "unknown method label `naive`"),
    ("method = 'prior'\n[report]\nrows = ['mismach']", 5, "did you mean `mismatch`?"),
    ("method = 'prior'\n[reprot]", 4, "did you mean `report`?"),
    ("method = 'prior'\nmethod = 'naive'", 4, "duplicate key"),
    ("method = “prior”", 3, "curly quotes"),
    ("method\u{a0}= 'prior'", 3, "no-break"),
    ("method = 'prior'\n[data]\ntrian = 'a.csv'", 5, "did you mean `train`?"),
    ("method = 'prior'\n[data]\npath = \"C:\\Users\"", 5, "'single quotes'"),
    ("method = prior", 3, "quoted"),
];

#[test]
fn an_error_in_the_grid_names_its_line_and_cause() {
    for (grid, line, cause) in GRIDS {
        let dir = TestDir::with(&format!("task = 'tossing'\n[grid]\n{grid}\n"));
        let message = dir.refuse("run");
        assert_has(&message, &format!("sweep.toml:{line}:"));
        assert_has(&message, cause);
        assert!(!dir.path("results").exists());
    }
}

#[test]
fn an_error_at_the_top_names_its_cause() {
    for (top, cause) in [
        ("", "`task` is missing"),
        ("task = 'tosing'", "did you mean `tossing`?"),
        ("task = 'tossing'\nseed = 3", "did you mean `seeds`?"),
        ("task = 'tossing'\nseeds = 0", "from 1 to"),
        ("task = 'tossing'\nseeds = [1, -1]", "from 0 to"),
        ("task = 'tossing'\nseeds = [1, 1]", "the seed 1 is repeated"),
        ("task = 'tossing'\nhidden = 3", "belongs under [grid]"),
    ] {
        assert_has(&TestDir::with(&format!("{top}\n[grid]\nmethod = 'prior'")).refuse("plan"), cause);
    }
    assert_has(&TestDir::with("").refuse("run other.toml"), "other.toml: the sweep file cannot be read");
}

#[test]
fn a_grid_past_the_limit_is_refused_before_it_is_expanded() {
    let axes =
        ["wind", "drag", "noise"].map(|name| format!("{name} = {{ from = 0, to = 1, steps = 9000 }}\n"));
    let dir = TestDir::with(&format!("task = 'tossing'\n[grid]\nmethod = 'prior'\n{}", axes.concat()));
    assert_has(&dir.refuse("run"), "729000000000 trials, and the limit is 10000000");
}

#[test]
fn a_sweep_past_the_memory_is_refused() {
    let grid = "method = 'physics_nas'\nretrains = 1000\ncurve_points = 10000";
    assert_has(
        &TestDir::with(&format!("task = 'tossing'\nseeds = 9000\n[grid]\n{grid}")).refuse("run"),
        "GiB of memory",
    );
}

#[test]
fn a_bad_data_file_names_its_row_and_column() {
    let dir = TestDir::with(
        "task = 'collision'\n[data]\ntrain = 'a.csv'\ntest = 'a.csv'\n[grid]\nmethod = 'prior'",
    );
    let table = dir.succeed("data collision --rows 3").stdout;
    dir.write("a.csv", table.replacen("mb", "mass", 1));
    assert_has(&dir.refuse("run"), "`mb`");
    dir.write("a.csv", format!("{table}1,1,1,1,heavy,1,1,1,1,1,1\n"));
    for part in ["a.csv", "5", "`ma`", "heavy"] {
        assert_has(&dir.refuse("run"), part);
    }
}

#[test]
fn a_bad_second_sweep_stops_the_first_from_starting() {
    let dir = TestDir::with(&small_sweep(1));
    dir.write("z.toml", "task = 3");
    dir.refuse("run sweep.toml z.toml");
    dir.write("other/sweep.toml", small_sweep(1));
    assert_has(&dir.refuse("run sweep.toml other/sweep.toml"), "would share a results folder");
    assert!(!dir.path("results").exists());
}

#[test]
fn someone_elses_folder_is_left_untouched() {
    let dir = TestDir::with(&small_sweep(1));
    dir.sweep("ours");
    dir.write("theirs/trials.parquet", "a thesis");
    let before = dir.files("theirs");
    for command in ["run --out theirs", "run --out theirs --shard 0/2", "merge theirs ours", "gather theirs"]
    {
        assert_has(&dir.refuse(command), "theirs");
    }
    assert_has(&dir.refuse("run --out sweep.toml"), "is not a folder");
    assert_eq!(dir.files("theirs"), before);
}

#[test]
fn a_folder_from_a_newer_format_is_left_untouched() {
    let dir = TestDir::with(&small_sweep(1));
    dir.sweep("out");
    dir.write("out/physweep.json", r#"{ "format": 999 }"#);
    let before = dir.files("out");
    for command in ["run --out", "plan --out", "status", "verify", "gather", "report", "merge new"] {
        assert_has(&dir.refuse(&format!("{command} out")), "from a newer physweep");
    }
    assert_eq!(dir.files("out"), before);
}

#[test]
fn a_job_past_the_address_space_is_refused() {
    let dir = TestDir::with("task = 'tossing'\n[grid]\nmethod = 'linear'\ntrain_size = 4_000_000");
    let output = run(&mut dir.shell("ulimit -v 700000 && exec $0 run --no-report")).ending(2);
    assert_has(&output.stderr, "under `ulimit -v`, has 0.5 GiB");
}
