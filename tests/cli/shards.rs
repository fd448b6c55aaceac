//! A sweep in parts gives the tables of one plain run.

use crate::support::{TestDir, assert_has, run, small_sweep};

#[test]
fn seven_shards_in_one_folder() {
    let dir = TestDir::with(&small_sweep(4));
    dir.sweep("plain");
    for mut shard in [0, 1, 2, 3, 4, 5, 6].map(|shard| dir.start(&format!("run --out out --shard {shard}/7")))
    {
        assert!(shard.wait().unwrap().success());
    }
    assert!(!dir.path("out/trials.parquet").exists());
    assert_has(&dir.sweep("out").stderr, "nothing to run");
    assert_eq!((dir.records("out"), dir.files("out/journal").len()), (4 * 8, 7));
    dir.assert_same_tables("plain", "out");
}

#[test]
fn shards_in_their_own_folders_are_merged() {
    let dir = TestDir::with(&small_sweep(2));
    dir.sweep("plain");
    for shard in 0..3 {
        dir.succeed(&format!("run --out part{shard} --shard {shard}/3"));
    }
    let before = dir.files("part1");
    assert_has(&dir.succeed("merge out part0 part1 --no-report").stderr, "incomplete");
    assert_has(&run(&mut dir.command("gather out --no-report")).ending(1).stderr, "pending");
    dir.succeed("merge out part2 part1 out --no-report");
    dir.assert_same_tables("plain", "out");
    assert_eq!(dir.records("out"), 2 * 8);
    assert_eq!(dir.files("part1"), before);
}

#[test]
fn a_shard_must_be_one_of_its_count() {
    for shard in ["3/3", "0/0", "1", "a/b"] {
        assert_has(&TestDir::with("").refuse(&format!("run --shard {shard}")), "a shard is I/N");
    }
}

#[test]
fn a_dry_run_shows_the_arrays_and_writes_nothing() {
    let dir = TestDir::with(&small_sweep(300));
    let mut command = dir.command("run --slurm --dry-run --shards 1100 --time 5 --sbatch --mem=1G --out");
    // Without Slurm on the path, its usual limit on arrays is assumed.
    let script = run(command.arg("my $HOME").env("PATH", "")).ending(0).stdout;
    for part in
        ["/my $HOME'", "--array=0-1000", "--array=0-98", "job.sh' 1001", "afterany", "--time=5", "--mem=1G"]
    {
        assert_has(&script, part);
    }
    assert_eq!(dir.files("").len(), 1);
}

#[test]
fn memory_limits_only_the_process_that_would_run_a_trial() {
    let dir = TestDir::with("task = 'tossing'\nseeds = 1\n[grid]\nmethod = 'prior'\ntest_size = 20000");
    let small = |arguments: &str| run(dir.command(arguments).env("SLURM_MEM_PER_NODE", "2").env("PATH", ""));
    for arguments in ["plan", "run", "run --shard 0/1"] {
        let message = small(arguments).ending(2).stderr;
        assert_has(&message, "sweep.toml:4:10: with ");
        assert_has(&message, "this Slurm job has");
    }
    assert!(!dir.path("results").exists());
    small("run --slurm --dry-run").ending(0);
    dir.sweep("out");
    for arguments in [
        "status out",
        "gather out --no-report",
        "report out",
        "merge all out --no-report",
        "run -o out --no-report",
    ] {
        small(arguments).ending(0);
    }
}

/// Submissions to stand-ins for Slurm's commands.
#[cfg(unix)]
mod submitted {
    use std::os::unix::fs::PermissionsExt;
    use std::process::Command;

    use super::*;

    /// `sbatch` notes its arguments in `calls`, numbers the jobs from 1 and runs none of them.
    fn cluster(array_size: usize) -> TestDir {
        let dir = TestDir::with(&small_sweep(2));
        let sbatch = r#"printf '%s\n' "$* ${SBATCH_ARRAY_INX-}${SLURM_MEM_PER_CPU-}" >>calls
            echo "$(($(wc -l <calls)));west""#;
        let scontrol = format!("echo MaxArraySize = {array_size}");
        let squeue = "env | grep SQUEUE_ >inherited; exit 0";
        for (name, body) in [("sbatch", sbatch), ("scontrol", &scontrol), ("squeue", squeue), ("scancel", "")]
        {
            let path = format!("bin/{name}");
            dir.write(&path, format!("#!/bin/sh\n{body}\n"));
            std::fs::set_permissions(dir.path(&path), PermissionsExt::from_mode(0o755)).unwrap();
        }
        dir
    }

    fn submit(dir: &TestDir, arguments: &str) -> Command {
        let mut command = dir.command(&format!("run --slurm --no-report {arguments}"));
        command.env("PATH", format!("{}:/usr/bin:/bin", dir.path("bin").display()));
        command
    }

    #[test]
    fn throttled_arrays_take_turns_on_one_cluster() {
        let dir = cluster(3);
        let mut command = submit(&dir, "--shards 5 --throttle 2 --sbatch=--clusters=east,west --out a\\b");
        run(command.env("SBATCH_ARRAY_INX", "stale").env("SLURM_MEM_PER_CPU", "stale")).ending(0);
        let calls = dir.read("calls");
        let [first, second, last] = calls.lines().collect::<Vec<_>>()[..] else { panic!("{calls}") };
        assert_has(first, "--output=/dev/null --clusters=east,west --array=0-2%2 /");
        assert_has(second, "--array=0-1%2 --dependency=afterany:1 --clusters=west /");
        assert_has(last, "east,west --dependency=afterany:1:2 --clusters=west /");
        assert!(!calls.contains("stale"));

        let shard =
            "SLURM_ARRAY_JOB_ID=1 SLURM_ARRAY_TASK_ID=2 sh a?b/slurm/*/job.sh 0; cat a?b/slurm/*/1_2.log";
        assert_has(&run(&mut dir.shell(shard)).ending(0).stdout, "running");
    }

    #[test]
    fn shards_are_throttled_where_there_are_no_arrays() {
        let dir = cluster(0);
        run(&mut submit(&dir, "--shards 4 --throttle 2")).ending(0);
        let calls = dir.read("calls");
        let awaited = calls.lines().map(|call| call.split_once("afterany:")?.1.split(' ').next());
        assert_eq!(awaited.collect::<Vec<_>>(), [None, None, Some("1"), Some("2"), Some("1:2:3:4")]);
    }

    #[test]
    fn options_that_would_break_the_jobs_are_refused_before_any_is_sent() {
        let dir = cluster(3);
        for (option, advice) in [("--array=0-9%2", "--throttle"), ("--quiet", "job IDs")] {
            assert_has(&run(&mut submit(&dir, &format!("--sbatch={option}"))).ending(2).stderr, advice);
        }
        assert!(!dir.path("calls").exists() && !dir.path("results").exists());
    }

    #[test]
    fn waiting_outlasts_files_that_show_late() {
        let dir = cluster(3);
        let mut command = submit(&dir, "--shards 1 --wait");
        command.env("SQUEUE_QOS", "other").env("SQUEUE_USERS", "other");
        std::thread::scope(|scope| {
            let waiting = scope.spawn(|| run(&mut command));
            crate::support::wait_until(|| dir.path("inherited").exists());
            let jobs = "for part in 0 gather; do sh results/sweep/slurm/*/job.sh $part; done";
            run(&mut dir.shell(jobs)).ending(0);
            assert_has(&waiting.join().unwrap().ending(0).stdout, "physics_nas");
        });
        assert_eq!(dir.read("inherited"), "");
    }
}
