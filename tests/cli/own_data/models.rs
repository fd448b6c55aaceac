//! `export` and `predict`.

use std::collections::BTreeSet;

use physweep::compute::method::Method;
use physweep::compute::rows::Matrix;
use physweep::compute::{Column, Registry};
use physweep_models::Trained;
use physweep_sweep::Replay;
use physweep_tables::{Request, Wanted, read};

use super::{EXAMPLE, problem};
use crate::support::{TestDir, run};

/// A directory with the results of one small, brief trial, if the method suits the problem.
pub fn with_trial(problem: &str, method: &Method) -> Option<TestDir> {
    let dir = TestDir::with("");
    let mut brief =
        vec![("hidden", "8"), ("steps", "40"), ("search_steps", "20"), ("architecture", "'y = fc(both)'")];
    brief.retain(|(name, _)| method.settings.iter().any(|setting| setting.name == *name));
    loop {
        let settings: String = brief.iter().map(|(name, value)| format!("{name} = {value}\n")).collect();
        dir.write(
            "sweep.toml",
            format!(
                "{problem}[grid]\nmethod = '{}'\ntrain_size = 16\ntest_size = 12\n{settings}",
                method.name
            ),
        );
        let ran = run(&mut dir.command("run --out results --no-report"));
        let (succeeded, message) = (ran.code == Some(0), ran.stderr);
        match brief.iter().position(|(name, _)| message.contains(&format!("no trial uses `{name}`"))) {
            Some(unused) => _ = brief.remove(unused),
            None => {
                assert!(succeeded || message.contains("cannot run"), "{message}");
                return succeeded.then_some(dir);
            }
        }
    }
}

fn columns(dir: &TestDir, table: &str, prefix: &str, columns: &[Column]) -> Matrix {
    let numbers = columns.iter().map(|column| Wanted::named(&format!("{prefix}{}", column.name))).collect();
    let table = read(&dir.path(table), &Request { numbers, ..Request::default() }).unwrap();
    Matrix::new(table.height(), table.width, table.values)
}

#[test]
fn every_model_of_every_task_reproduces_its_test_error() {
    let registry = Registry::default();
    let simulated = registry.tasks.iter().map(|task| format!("task = '{}'\nseeds = 1\n", task.name));
    let mut exported = BTreeSet::new();
    for problem in simulated.chain([problem(EXAMPLE, 1)]) {
        for method in &registry.methods {
            let Some(dir) = with_trial(&problem, method) else { continue };
            let replay = Replay::labelled(&dir.path("results"), method.name, &registry).unwrap();
            dir.succeed(&format!("export results --trial {} --out m --test-rows rows.csv", replay.trial.id));
            std::fs::remove_dir_all(dir.path("results")).unwrap();
            dir.succeed("predict m rows.csv --out predicted.parquet");

            let task = &replay.config().source.task;
            let predicted = columns(&dir, "predicted.parquet", "predicted_", &task.schema().outputs);
            // The first row of a run is given, and is not scored.
            let written = columns(&dir, "rows.csv", "", &task.schema().outputs);
            let truth = written
                .zip_with(&replay.test_rows().unwrap().y, |it, own| if own.is_nan() { own } else { it });
            let error = task.error(&predicted, &truth);
            assert_eq!(Some(error), replay.result.test_error, "{} on {problem}", method.name);
            exported.insert(method.name);
        }
    }
    assert_eq!(exported, registry.methods.iter().map(|method| method.name).collect());
}

/// A directory with the results of y = 3x, whose prior is a·√x·√x with a = 2.
fn with_results(grid: &str) -> TestDir {
    let dir = TestDir::with("");
    dir.write("a.csv", (1..=40).fold("x,y\n".to_owned(), |text, x| format!("{text}{x},{}\n", 3 * x)));
    let data = "task = 'table'\nseeds = 2\ndata = { path = 'a.csv', inputs = 'x', outputs = 'y' }";
    dir.write("sweep.toml", format!("{data}\nprior.y = 'a * sqrt(x)^2'\nparameters.a = 2\n[grid]\n{grid}"));
    dir.sweep("results");
    dir
}

#[test]
fn predict_matches_names_keeps_text_and_counts_bad_rows() {
    let dir = with_results("method = 'prior'");
    dir.succeed("export results --label prior --out m");
    dir.write("new.csv", "serial;note; x \n007;=1+1;0,25\n8;\"a, b\";4\n9;;-1\n");
    dir.refuse_for("predict m new.csv", "line 4, column `y`: its prior is NaN");
    let table = dir.succeed("predict m new.csv --keep serial --keep note --drop-bad-rows").stdout;
    assert_eq!(
        table,
        "serial,note,x,prior_y,predicted_y,outside\n007,'=1+1,0.25,0.5,0.5,true\n8,\"a, b\",4,8,8,false\n"
    );
}

#[test]
fn intervals_come_by_default_and_widen_with_their_share() {
    let dir = with_results("method = 'gp'\ntrain_size = 8");
    dir.succeed("export results --label gp --out m");
    dir.write("new.csv", "x\n400\n");
    let [usual, wide] = ["", " --interval 0.99"].map(|option| {
        let table = dir.succeed(&format!("predict m new.csv{option}")).stdout;
        let row = table.strip_prefix("x,prior_y,predicted_y,lower_y,upper_y,outside\n400,800,").unwrap();
        row.strip_suffix(",true\n")
            .unwrap()
            .split(',')
            .map(|cell| cell.parse().unwrap())
            .collect::<Vec<f64>>()
    });
    assert!(
        [wide[1], usual[1], usual[0], usual[2], wide[2]].is_sorted_by(|a, b| a < b),
        "{usual:?} {wide:?}"
    );
}

#[test]
fn all_rows_are_fitted_and_a_label_must_be_one_grid_point() {
    let dir =
        with_results("method = ['calibrated', 'naive']\ntrain_size = [4, 8]\nhidden = [4, 8]\nsteps = 5");
    for (option, rows) in [("", "train_rows = 8"), (" --all-rows", "train_rows = 40")] {
        dir.succeed(&format!("export results --label calibrated --out m{option}"));
        assert!(String::from_utf8_lossy(&dir.bytes("m")).contains(rows));
    }
    dir.refuse_for("export results --label naive --out m", "`naive` has 2 grid points");
    dir.refuse_for("export results --label gp --out m", "there are calibrated, naive");
    dir.refuse_for("export results --label calibrated --out m.onnx", "only a network");
}

#[test]
fn nothing_is_lost_and_no_damaged_model_is_used() {
    let dir = with_results("method = 'calibrated'");
    let table = dir.bytes("a.csv");
    dir.succeed("export results --label calibrated --out m");
    for _ in 0..2 {
        dir.succeed("predict m a.csv --out p.csv");
    }
    dir.refuse_for("export results --label calibrated --out a.csv", "would be lost");
    dir.refuse_for("export results --label calibrated --out m --test-rows a.csv", "would be lost");
    dir.refuse_for("predict m p.csv --out a.csv", "would be lost");
    dir.refuse_for("predict m p.csv --out ./p.csv", "would be lost");
    assert_eq!(dir.bytes("a.csv"), table);

    dir.refuse_for("predict a.csv m", "not a model file");
    let model = dir.bytes("m");
    let format = model.windows(10).position(|bytes| bytes == b"format = 2").unwrap() + 9;
    for (at, cause) in [(format, "a newer physweep"), (model.len() - 36, "changed after it was written")] {
        let mut changed = model.clone();
        changed[at] ^= 1;
        dir.write("changed", changed);
        dir.refuse_for("predict changed a.csv", cause);
    }
    dir.write("short", &model[..model.len() / 2]);
    dir.refuse_for("predict short a.csv", "cut short");
}

#[test]
fn one_path_cannot_take_both_the_model_and_its_test_rows() {
    let dir = with_results("method = 'prior'");
    dir.refuse_for(
        "export results --label prior --out new/m.csv --test-rows ./results/../new/m.csv",
        "both name",
    );
    assert!(!dir.path("new").exists());
}

#[test]
fn a_model_of_an_earlier_task_version_is_refused() {
    let dir = TestDir::with("task = 'collision'\n[grid]\nmethod = 'prior'");
    dir.sweep("results");
    dir.succeed("export results --label prior --out m");
    let mut registry = Registry::default();
    registry.tasks.iter_mut().for_each(|task| task.version += 1);
    let refusal = Trained::read(&dir.path("m"), &registry).err().unwrap().to_string();
    assert!(refusal.contains("version 1 of the task `collision`"), "{refusal}");
}
