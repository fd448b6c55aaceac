//! Kills, signals, damage, full disks and rival runs lose nothing and change no byte.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use physweep_compute::seed::Stream;

use crate::support::{TestDir, assert_has, run, small_sweep, wait_until};

const RUN: &str = "run --no-report --out out";

/// One quick job first, then one that would take days.
const ENDLESS: &str = r#"task = "tossing"
seeds = 2
[grid]
protocol = "paper"
method = ["naive"]
min_learning_rate = 0
"#;

/// Starts a run that never ends, in a folder where one trial is done.
fn endless_run(dir: &TestDir, command: &mut Command) -> Child {
    dir.write("sweep.toml", format!("{ENDLESS}epochs = 1"));
    dir.sweep("out");
    dir.write("sweep.toml", format!("{ENDLESS}epochs = [1, 100_000_000]"));
    let child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| dir.status("out")["running"] == 1);
    child
}

fn send(signal: &str, child: &Child) {
    run(Command::new("sh").args(["-c", &format!("kill -s {signal} {}", child.id())])).ending(0);
}

#[test]
fn fifty_kills_lose_and_repeat_nothing() {
    const SEEDS: usize = 30;
    let dir = TestDir::with(&small_sweep(SEEDS).replace("epochs = 40", "epochs = 400"));
    let start = Instant::now();
    dir.sweep("plain");
    let whole = start.elapsed();

    let (mut random, mut progress) = (Stream::new(0, "kills", 0), Vec::new());
    for kill in 0..50 {
        let before = dir.records("out");
        let mut child = dir.start(RUN);
        // Some kills land in the start-up, most in the work, and the last in the writing of the tables.
        match kill {
            ..40 if kill % 4 == 0 => {}
            ..40 => wait_until(|| dir.records("out") > before || before == SEEDS * 8),
            _ => wait_until(|| dir.records("out") == SEEDS * 8),
        }
        std::thread::sleep(whole.mul_f64(random.unit() * if kill < 40 { 0.02 } else { 0.3 }));
        child.kill().unwrap();
        child.wait().unwrap();
        progress.push(dir.records("out"));
    }
    progress.dedup();
    assert!(progress.len() > 3, "the kills should fall at many stages, not only at {progress:?}");

    dir.sweep("out");
    dir.assert_same_tables("plain", "out");
    assert_eq!(dir.records("out"), SEEDS * 8);
}

#[test]
fn a_torn_or_damaged_record_costs_only_its_job() {
    let dir = TestDir::with(&small_sweep(2));
    dir.sweep("plain");
    dir.succeed(&format!("{RUN} --threads 1"));
    let (name, mut bytes) = dir.files("out/journal").pop_first().unwrap();
    bytes[40] = bytes[40] % 255 + 1;
    bytes.truncate(bytes.len() - 9);
    dir.write(&format!("out/journal/{}", name.display()), bytes);

    let status = dir.status("out");
    assert_eq!((&status["damaged_records"], &status["complete"]), (&1.into(), &false.into()));
    assert_has(&dir.sweep("out").stderr, "1 damaged record");
    assert_eq!(dir.records("out"), 15 + 2);
    dir.assert_same_tables("plain", "out");

    dir.write("out/physweep.json", "{ \"form");
    dir.sweep("out");
    assert_eq!(dir.status("out")["complete"], true);
}

#[test]
fn after_a_full_disk_the_same_command_finishes() {
    let dir = TestDir::with(&small_sweep(3));
    dir.sweep("plain");
    // A limit on the size of files fails a write just as a full disk does.
    let limited = || run(&mut dir.shell(&format!("trap '' XFSZ; ulimit -f 16; exec \"$0\" {RUN}"))).ending(1);
    assert_has(&limited().stderr, "journal");
    dir.sweep("out");
    assert_eq!(dir.records("out"), 3 * 8);
    assert_has(&limited().stderr, "cannot write");
    dir.assert_same_tables("plain", "out");
}

#[test]
fn a_signal_stops_a_long_job_and_says_how_to_go_on() {
    for (signal, number) in [("INT", 2), ("TERM", 15)] {
        let dir = TestDir::with("");
        let child = endless_run(&dir, &mut dir.command(RUN));
        send(signal, &child);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.signal(), Some(number));
        assert_has(&String::from_utf8_lossy(&output.stderr), "run the same command again");
        let status = dir.status("out");
        assert_eq!([&status["trials"]["ok"], &status["trials"]["pending"], &status["running"]], [2, 2, 0]);
    }
}

#[test]
fn a_run_under_nohup_outlives_a_hangup() {
    let dir = TestDir::with("");
    let mut child = endless_run(&dir, &mut dir.shell(&format!("exec nohup \"$0\" {RUN}")));
    send("HUP", &child);
    std::thread::sleep(Duration::from_millis(300));
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(9));
}

#[test]
fn closed_pipes_are_harmless() {
    let dir = TestDir::with(&small_sweep(1));
    for arguments in [RUN, "status out", "plan", "verify out", "data tossing", "completions bash"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = dir.command(arguments).stdout(writer.try_clone().unwrap()).stderr(writer).status();
        assert!(status.unwrap().success(), "{arguments}");
    }
}

#[test]
fn rival_runs_double_no_row() {
    let dir = TestDir::with(&small_sweep(6));
    dir.sweep("plain");
    let all_at_once = |commands: [&str; 3]| {
        for child in commands.map(|arguments| dir.start(arguments)) {
            let output = child.wait_with_output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }
    };
    all_at_once([RUN; 3]);
    dir.assert_same_tables("plain", "out");
    assert_eq!((dir.records("out"), dir.files("out/journal").len()), (6 * 8, 1));

    // Shards do not lock the folder, so these repeat each other's work, as runs do where there are no locks.
    all_at_once(["run --out both --shard 0/1", "run --out both --shard 0/1", "run --out both --no-report"]);
    dir.assert_same_tables("plain", "both");
}
