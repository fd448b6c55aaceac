//! What `init` writes runs as it stands.

use crate::support::{TestDir, run};

/// The sweep that was written, cut down to what a test has time for.
fn run_briefly(dir: &TestDir, sweep: &str) -> String {
    let text = dir.read(sweep);
    dir.write(sweep, text.replace("seeds = 6", "seeds = 1").replace("[32, 128]", "16"));
    dir.succeed(&format!("run {sweep} --no-report")).stdout
}

#[test]
fn init_and_run_work_in_an_empty_folder() {
    let dir = TestDir::with("");
    std::fs::remove_file(dir.path("sweep.toml")).unwrap();
    dir.succeed("init");
    dir.refuse_for("init", "sweep.toml exists");
    assert!(run_briefly(&dir, "sweep.toml").contains("auto"));
    assert!(dir.path("results/sweep/trials.parquet").exists());
}

#[test]
fn awkward_names_survive_and_the_commented_lines_work() {
    let dir = TestDir::with("");
    let rows: String =
        (1..=20).map(|row| format!("{row};run {row};{row},5;{};{}\n", row * row, row % 3)).collect();
    dir.write("a.csv", format!("Bench 2\n\nID;Run;\"l \"\"in\"\" `\\`\";\"load\n(N)\";T °C\n{rows}"));
    run(dir.command("init a.csv --out deep/s.toml --output").arg("load\n(N)")).ending(0);
    let mut text = dir.read("deep/s.toml");
    assert!(text.contains(r#"inputs = ["l \"in\" `\\`", "T °C"]"#), "{text}");
    let formula = text.split("a formula such as ").nth(1).unwrap().split(",\n").next().unwrap().to_owned();
    text = text
        .replace("= \"0\"", &format!("= {formula}"))
        .replace("\"auto\", {", "\"calibrated\", \"regularized\", {");
    for key in ["group", "constraints", "drop_bad_rows", "a", "b"] {
        text = text.replace(&format!("# {key} ="), &format!("{key} ="));
    }
    dir.write("deep/s.toml", text);
    assert!(run_briefly(&dir, "deep/s.toml").contains("calibrated"));
    dir.refuse_for("init a.csv --output Run", "no column of numbers called `Run`");
}

#[test]
fn copies_of_the_output_are_left_out_and_named() {
    let dir = TestDir::with("");
    let row = |age: u32| {
        let strength = 3.0 * f64::from(age) + f64::from(age * age % 7) / 9.0;
        format!("north,{age},{:.0},{:.2},{strength:.3}\n", 145.04 * strength, strength + 273.15)
    };
    dir.write("a.csv", format!("quarry,age,psi,shifted,strength\n{}", (1..=30).map(row).collect::<String>()));
    let notes = dir.succeed("init a.csv --out s.toml").stderr;
    assert!(dir.read("s.toml").contains("inputs = [\"age\"]"), "{notes}");
    for note in ["\"quarry\": it is not", "\"psi\": it copies", "\"shifted\": it copies"] {
        assert!(notes.contains(note), "{notes}");
    }
}
