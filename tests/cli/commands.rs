//! The commands around a run: plan, status, verify, data, help and completions.

use physweep_sweep::Folder;
use physweep_sweep::journal::Ledger;
use physweep_sweep::work::{self, Assignment};

use crate::support::{Desk, assert_has, run, small_sweep};

#[test]
fn plan_counts_new_and_done_trials_and_writes_nothing() {
    let desk = Desk::with(&small_sweep(1));
    assert_has(&desk.succeed("plan").stdout, "trials    6 new, 0 done");
    assert!(!desk.path("results").exists());
    assert_has(&desk.succeed("run --no-report").stdout, "physics_nas");

    desk.write("sweep.toml", small_sweep(3));
    let before = desk.files("results/sweep");
    let plan = desk.succeed("plan").stdout;
    assert_has(&plan, "trials    12 new, 6 done");
    assert_has(&plan, "searches  4 new, 2 done");
    assert_eq!(desk.files("results/sweep"), before);
    assert_has(&desk.succeed("status results/sweep").stdout, "sweep: complete");
}

#[test]
fn several_sweeps_in_one_run_give_what_each_gives_alone() {
    let desk = Desk::with(&small_sweep(2));
    desk.write("other.toml", small_sweep(1).replace("[8, 16]", "[16, 12]"));
    desk.succeed("run sweep.toml other.toml --out both --no-report");
    for name in ["sweep", "other"] {
        desk.succeed(&format!("run {name}.toml --no-report"));
        desk.assert_same_tables(&format!("both/{name}"), &format!("results/{name}"));
    }
}

#[test]
fn slurm_sets_the_default_thread_count() {
    let desk = Desk::with(&small_sweep(1));
    assert_has(&run(desk.command("plan").env("SLURM_CPUS_PER_TASK", "1")).stdout, "on 1 thread ");
}

#[test]
fn verify_finds_one_changed_bit() {
    let desk = Desk::with(&small_sweep(1));
    desk.sweep("out");
    assert_has(&desk.succeed("verify out --sample 2").stdout, "2 trials and 1 search came out the same");

    let folder = Folder::existing(&desk.path("out")).unwrap();
    let sweep = folder.sweep(&Default::default()).unwrap();
    let mut ledger = Ledger::read(&folder.journal(), &sweep).unwrap();
    let changed = sweep.plan.trials[3].id;
    let error = ledger.trials.get_mut(&changed).unwrap().test_error.as_mut().unwrap();
    *error = error.next_up();
    let jobs = work::sample(&sweep, &ledger, usize::MAX);
    let again = Assignment { sweep: sweep.into(), journal: folder.journal(), ledger, jobs };
    let different = work::verify(&again, 2, &Default::default(), |_| {}).unwrap();
    assert_eq!(different.iter().map(|job| job.id).collect::<Vec<_>>(), [changed]);
}

#[test]
fn data_gives_the_rows_that_a_sweep_tests_on() {
    let top = "task = 'tossing'\nseeds = [5]\n";
    let desk = Desk::with(&format!("{top}[grid]\nmethod = 'prior'\nwind = 3"));
    desk.sweep("simulated");
    desk.succeed("data tossing --test --seed 5 --set wind=3 --out rows.csv");
    desk.write(
        "sweep.toml",
        format!("{top}[data]\ntrain = 'rows.csv'\ntest = 'rows.csv'\nrepeats = 'independent'\n[grid]\nmethod = 'prior'"),
    );
    desk.sweep("read");
    let error = |out| desk.results(out).trials.into_values().next().unwrap().test_error.unwrap();
    assert_eq!(error("simulated"), error("read"));

    assert_has(&desk.refuse("data tossing --out rows.csv"), "would be lost");
    assert_has(&desk.refuse("data tossing --set wnd=3"), "did you mean `wind`?");
    assert_has(&desk.refuse("data tossing --set drag=3"), "from 0.0 to 1.0");
}

#[test]
fn every_command_has_examples_and_completions() {
    let desk = Desk::with("");
    let (help, completions) = (desk.succeed("--help").stdout, desk.succeed("completions fish").stdout);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> =
        listed.map_while(|line| line.split_whitespace().next()).filter(|it| *it != "help").collect();
    assert!(commands.len() >= 12);
    for command in commands {
        assert_has(&desk.succeed(&format!("{command} --help")).stdout, &format!("  physweep {command}"));
        assert_has(&completions, &format!("-a \"{command}\""));
    }
}
