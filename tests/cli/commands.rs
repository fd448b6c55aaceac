//! The commands around a run: plan, status, verify, data, help and completions.

use physweep_sweep::Folder;
use physweep_sweep::journal::RecordedJobs;
use physweep_sweep::work::{self, Workload};

use crate::support::{TestDir, assert_has, run, small_sweep};

#[test]
fn plan_counts_new_and_done_trials_and_writes_nothing() {
    let dir = TestDir::with(&small_sweep(1));
    assert_has(&dir.succeed("plan").stdout, "trials    6 new, 0 done");
    assert!(!dir.path("results").exists());
    assert_has(&dir.succeed("run --no-report").stdout, "physics_nas");

    dir.write("sweep.toml", small_sweep(3));
    let before = dir.files("results/sweep");
    let plan = dir.succeed("plan").stdout;
    assert_has(&plan, "trials    12 new, 6 done");
    assert_has(&plan, "searches  4 new, 2 done");
    assert_eq!(dir.files("results/sweep"), before);
    assert_has(&dir.succeed("status results/sweep").stdout, "sweep: complete");
}

#[test]
fn several_sweeps_in_one_run_give_what_each_gives_alone() {
    let dir = TestDir::with(&small_sweep(2));
    dir.write("other.toml", small_sweep(1).replace("[8, 16]", "[16, 12]"));
    dir.succeed("run sweep.toml other.toml --out both --no-report");
    for name in ["sweep", "other"] {
        dir.succeed(&format!("run {name}.toml --no-report"));
        dir.assert_same_tables(&format!("both/{name}"), &format!("results/{name}"));
    }
}

#[test]
fn slurm_sets_the_default_thread_count() {
    let dir = TestDir::with(&small_sweep(1));
    assert_has(&run(dir.command("plan").env("SLURM_CPUS_PER_TASK", "1")).stdout, "on 1 thread ");
}

#[test]
fn verify_finds_one_changed_bit() {
    let dir = TestDir::with(&small_sweep(1));
    dir.sweep("out");
    assert_has(&dir.succeed("verify out --sample 2").stdout, "2 trials and 1 search came out the same");

    let folder = Folder::existing(&dir.path("out")).unwrap();
    let sweep = folder.sweep(&Default::default()).unwrap();
    let mut recorded = RecordedJobs::read(&folder.journal(), &sweep).unwrap();
    let changed = sweep.plan.trials[3].id;
    let error = recorded.trials.get_mut(&changed).unwrap().test_error.as_mut().unwrap();
    *error = error.next_up();
    let jobs = work::sample(&sweep, &recorded, usize::MAX);
    let again = Workload { sweep: sweep.into(), journal: folder.journal(), recorded, jobs };
    let different = work::verify(&again, 2, &Default::default(), |_| {}).unwrap();
    assert_eq!(different.iter().map(|job| job.id).collect::<Vec<_>>(), [changed]);
}

#[test]
fn data_gives_the_rows_that_a_sweep_tests_on() {
    let top = "task = 'tossing'\nseeds = [5]\n";
    let dir = TestDir::with(&format!("{top}[grid]\nmethod = 'prior'\nwind = 3"));
    dir.sweep("simulated");
    dir.succeed("data tossing --test --seed 5 --set wind=3 --out rows.csv");
    dir.write(
        "sweep.toml",
        format!("{top}[data]\ntrain = 'rows.csv'\ntest = 'rows.csv'\nrepeats = 'independent'\n[grid]\nmethod = 'prior'"),
    );
    dir.sweep("read");
    let error = |out| dir.results(out).trials.into_values().next().unwrap().test_error.unwrap();
    assert_eq!(error("simulated"), error("read"));

    assert_has(&dir.refuse("data tossing --out rows.csv"), "would be lost");
    assert_has(&dir.refuse("data tossing --set wnd=3"), "did you mean `wind`?");
    assert_has(&dir.refuse("data tossing --set drag=3"), "from 0.0 to 1.0");
}

#[test]
fn every_command_has_examples_and_completions() {
    let dir = TestDir::with("");
    let (help, completions) = (dir.succeed("--help").stdout, dir.succeed("completions fish").stdout);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> =
        listed.map_while(|line| line.split_whitespace().next()).filter(|it| *it != "help").collect();
    assert!(commands.len() >= 12);
    for command in commands {
        assert_has(&dir.succeed(&format!("{command} --help")).stdout, &format!("  physweep {command}"));
        assert_has(&completions, &format!("-a \"{command}\""));
    }
}
