//! For every method of the registry: the same bits however it is run, and nothing learnt from test rows.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use physweep_compute::Registry;
use physweep_records::Status;
use physweep_sweep::{Sweep, SweepText};

use crate::support::{TestDir, assert_has, run};

const PINNED: &str = "tests/cli/model-hashes.txt";
/// Settings that keep the trials brief. Each method is given the ones that it reads.
const SMALL: &[&str] = &["hidden = 20", "epochs = 6", "steps = 12", "search_epochs = 3", "search_steps = 8"];

const TABLE: &str = r#"task = "table"
[data]
train = "train.csv"
test = "test.csv"
inputs = ["va1", "vb1", "ma", "mb"]
outputs = ["vaf"]
constraints = ["vaf <= 10"]
[prior]
vaf = "((ma - mb) * va1 + k * mb * vb1) / (ma + mb)"
[parameters]
k = 2
"#;

/// For each task, the simulator of its rows and the top of its sweep file.
fn studies(from_files: bool) -> Vec<(&'static str, String)> {
    let data = if from_files { "[data]\ntrain = 'train.csv'\ntest = 'test.csv'\n" } else { "" };
    let built_in = Registry::default()
        .tasks
        .into_iter()
        .map(|task| (task.name, format!("task = '{}'\n{data}", task.name)));
    built_in.chain([("collision", TABLE.into())]).collect()
}

/// A directory whose sweep has every method that applies to the task, under each protocol.
fn every_method(simulator: &str, top: &str) -> TestDir {
    let dir = TestDir::with("");
    dir.succeed(&format!("data {simulator} --rows 30 --out train.csv"));
    dir.succeed(&format!("data {simulator} --rows 19 --test --out test.csv"));
    let text =
        |methods: &str| format!("{top}[grid]\ntrain_size = 21\ntest_size = 19\nmethod = [\n{methods}]\n");
    let registry = Registry::default();
    let plan = |methods: &str| {
        let text = SweepText { path: dir.path("sweep.toml"), text: text(methods), ..SweepText::default() };
        Sweep::new(text, &registry).ok()
    };

    let (mut methods, mut seen) = (String::new(), BTreeSet::new());
    for (method, protocol) in
        registry.methods.iter().flat_map(|it| ["paper", "tuned"].map(|protocol| (it.name, protocol)))
    {
        let table = |settings: &str| {
            format!("{{ label = '{method} {protocol}', method = '{method}', {settings} }},\n")
        };
        let mut settings = format!("protocol = '{protocol}'");
        for setting in
            ["architecture = 'h1 = fc_relu(x); y = skip(prior) + fc(h1)'", "retrains = 2"].iter().chain(SMALL)
        {
            if plan(&table(&format!("{settings}, {setting}"))).is_some() {
                settings += &format!(", {setting}");
            }
        }
        if plan(&table(&settings)).is_some_and(|sweep| seen.insert(sweep.fingerprint())) {
            methods += &table(&settings);
        }
    }
    dir.write("sweep.toml", text(&methods));
    dir
}

/// Runs the sweep at each vector level, and compares its tables with those in the folder `one`.
/// Returns the levels that this CPU lacks, at which the program ran another in their place.
fn compare_levels(dir: &TestDir) -> Vec<&'static str> {
    let mut skipped = Vec::new();
    for (threads, level) in [(2, "avx512"), (16, "avx2"), (2, "baseline")] {
        let mut command = dir.command(&format!("run --no-report --threads {threads} --out {level}"));
        run(command.env("PHYSWEEP_SIMD", level)).ending(0);
        dir.assert_same_tables("one", level);
        if dir.results(level).timings.iter().any(|timing| &*timing.simd != level) {
            skipped.push(level);
        }
    }
    skipped
}

/// Writes to the stream itself, since the test harness hides what a passing test prints with `eprintln!`.
fn report_skipped(levels: impl IntoIterator<Item = &'static str>) {
    let test = std::thread::current();
    for level in levels {
        let test = test.name().unwrap_or("same bits");
        let line = format!("{test}: SKIPPED the {level} leg, since this CPU lacks {level}\n");
        std::io::stderr().write_all(line.as_bytes()).unwrap();
    }
}

/// Above 512 rows, candidate kernels are compared on a subset. Above 2,048, the posterior is approximate.
#[test]
fn large_gaussian_processes_change_no_byte() {
    let dir = TestDir::with(
        "task = 'table'\n[data]\npath = 'wave.csv'\ninputs = 'x'\noutputs = 'y'\n[prior]\ny = 'x'\n\
         [grid]\nmethod = 'gp'\ntrain_size = [520, 2060]\ntest_size = 16",
    );
    let row = |row: u32| {
        let x = f64::from(row) / 400.0;
        format!("{x},{}\n", x + libm::sin(x) + 0.05 * libm::sin(f64::from(row * row)))
    };
    dir.write("wave.csv", format!("x,y\n{}", (0..2800).map(row).collect::<String>()));
    dir.succeed("run --no-report --threads 1 --out one");
    let fitted: BTreeSet<_> =
        dir.results("one").trials.values().map(|it| (it.train_rows, it.status)).collect();
    assert_eq!(fitted, [520, 2060].map(|rows| (Some(rows), Status::Ok)).into());
    report_skipped(compare_levels(&dir));
}

#[test]
fn threads_and_vector_levels_change_no_byte() {
    let (mut covered, mut skipped) = (BTreeSet::new(), BTreeSet::new());
    for (simulator, top) in studies(false) {
        let dir = every_method(simulator, &top);
        dir.succeed("run --no-report --threads 1 --out one");
        skipped.extend(compare_levels(&dir));
        assert_has(&dir.succeed("verify baseline --all").stdout, "came out the same");

        let results = dir.results("one");
        let fitted =
            results.plan.trials.iter().filter(|trial| results.trials[&trial.id].status == Status::Ok);
        covered.extend(fitted.map(|trial| results.plan.cells[trial.cell as usize].method.clone()));
    }
    report_skipped(skipped);
    assert_eq!(covered, Registry::default().methods.iter().map(|method| method.name.into()).collect());
}

/// Whoever changes a method's bits must raise its version, so that old results are never mixed in.
#[test]
fn each_method_version_keeps_its_model_hashes() {
    let mut found = BTreeMap::new();
    for (simulator, top) in studies(false) {
        let dir = every_method(simulator, &top);
        dir.sweep("out");
        let results = dir.results("out");
        for trial in results.plan.trials.iter().filter(|trial| trial.retrain == 0) {
            let (task, cell) = (&results.plan.task, &results.plan.cells[trial.cell as usize]);
            let hash = results.trials[&trial.id].model_hash.unwrap_or_default();
            found.insert(
                format!("{}, version {}, on {task}", cell.label, cell.method_version),
                hash.to_string(),
            );
        }
    }
    let text = std::fs::read_to_string(PINNED).unwrap();
    let pinned: BTreeMap<_, _> = text.lines().filter_map(|line| line.split_once(": ")).collect();
    let changed: Vec<_> =
        found.iter().filter(|(key, hash)| pinned.get(key.as_str()).is_some_and(|old| old != hash)).collect();
    assert!(changed.is_empty(), "these hashes changed, so their methods' versions must rise: {changed:#?}");

    let lines: String = found.iter().map(|(key, hash)| format!("{key}: {hash}\n")).collect();
    if std::env::var_os("UPDATE_HASHES").is_some() {
        std::fs::write(PINNED, lines).unwrap();
    } else {
        assert!(found.keys().eq(pinned.keys()), "run with UPDATE_HASHES=1 to pin the new versions:\n{lines}");
    }
}

#[test]
fn test_targets_change_no_model() {
    for (simulator, top) in studies(true) {
        let dir = every_method(simulator, &top);
        dir.sweep("before");
        dir.write("test.csv", with_targets_reversed(&dir.read("test.csv")));
        dir.sweep("after");

        let [before, after] = ["before", "after"].map(|out| dir.results(out));
        assert_eq!(before.searches, after.searches);
        let mut errors_changed = 0;
        for (old, new) in before.plan.trials.iter().zip(&after.plan.trials) {
            assert_ne!(old.id, new.id);
            let [old, new] = [&before.trials[&old.id], &after.trials[&new.id]];
            assert_eq!(
                (old.model_hash, old.epochs_run, &old.choice),
                (new.model_hash, new.epochs_run, &new.choice)
            );
            errors_changed += usize::from(old.test_error != new.test_error);
        }
        assert!(errors_changed > 0);
    }
}

/// Gives each row the targets of its mirror row. The targets are the columns that have a prior.
fn with_targets_reversed(table: &str) -> String {
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split(',').collect()).collect();
    let is_target = |column: usize| rows[0].contains(&format!("prior_{}", rows[0][column]).as_str());
    let line = |row: usize| {
        let cell = |column| rows[if row > 0 && is_target(column) { rows.len() - row } else { row }][column];
        (0..rows[0].len()).map(cell).collect::<Vec<_>>().join(",") + "\n"
    };
    (0..rows.len()).map(line).collect()
}
