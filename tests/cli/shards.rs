//! A sweep in parts gives the tables of one plain run.

use crate::support::{Desk, assert_has, run, small_sweep};

#[test]
fn seven_shards_in_one_folder() {
    let desk = Desk::with(&small_sweep(4));
    desk.sweep("plain");
    for mut shard in
        [0, 1, 2, 3, 4, 5, 6].map(|shard| desk.start(&format!("run --out out --shard {shard}/7")))
    {
        assert!(shard.wait().unwrap().success());
    }
    assert!(!desk.path("out/trials.parquet").exists());
    assert_has(&desk.sweep("out").stderr, "nothing to run");
    assert_eq!((desk.records("out"), desk.files("out/journal").len()), (4 * 8, 7));
    desk.assert_same_tables("plain", "out");
}

#[test]
fn shards_in_their_own_folders_are_merged() {
    let desk = Desk::with(&small_sweep(2));
    desk.sweep("plain");
    for shard in 0..3 {
        desk.succeed(&format!("run --out part{shard} --shard {shard}/3"));
    }
    let before = desk.files("part1");
    assert_has(&desk.succeed("merge out part0 part1 --no-report").stderr, "incomplete");
    assert_has(&run(&mut desk.command("gather out --no-report")).ending(1).stderr, "pending");
    desk.succeed("merge out part2 part1 out --no-report");
    desk.assert_same_tables("plain", "out");
    assert_eq!(desk.records("out"), 2 * 8);
    assert_eq!(desk.files("part1"), before);
}

#[test]
fn a_shard_must_be_one_of_its_count() {
    for shard in ["3/3", "0/0", "1", "a/b"] {
        assert_has(&Desk::with("").refuse(&format!("run --shard {shard}")), "a shard is I/N");
    }
}

#[test]
fn a_dry_run_shows_the_arrays_and_writes_nothing() {
    let desk = Desk::with(&small_sweep(300));
    let mut command = desk.command("run --slurm --dry-run --shards 1100 --time 5 --sbatch --mem=1G --out");
    // Without Slurm on the path, its usual limit on arrays is assumed.
    let script = run(command.arg("my $HOME").env("PATH", "")).ending(0).stdout;
    for part in
        ["/my $HOME'", "--array=0-1000", "--array=0-98", "job.sh' 1001", "afterany", "--time=5", "--mem=1G"]
    {
        assert_has(&script, part);
    }
    assert_eq!(desk.files("").len(), 1);
}
