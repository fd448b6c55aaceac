//! What `init` writes runs as it stands.

use crate::support::{Desk, run};

/// The sweep that was written, cut down to what a test has time for.
fn run_briefly(desk: &Desk, sweep: &str) -> String {
    let text = desk.read(sweep);
    desk.write(sweep, text.replace("seeds = 6", "seeds = 1").replace("[32, 128]", "16"));
    desk.succeed(&format!("run {sweep} --no-report")).stdout
}

#[test]
fn init_and_run_work_in_an_empty_folder() {
    let desk = Desk::with("");
    std::fs::remove_file(desk.path("sweep.toml")).unwrap();
    desk.succeed("init");
    desk.refuse_for("init", "sweep.toml exists");
    assert!(run_briefly(&desk, "sweep.toml").contains("auto"));
    assert!(desk.path("results/sweep/trials.parquet").exists());
}

#[test]
fn awkward_names_survive_and_the_commented_lines_work() {
    let desk = Desk::with("");
    let rows: String =
        (1..=20).map(|row| format!("{row};run {row};{row},5;{};{}\n", row * row, row % 3)).collect();
    desk.write("a.csv", format!("Bench 2\n\nID;Run;\"l \"\"in\"\" `\\`\";\"load\n(N)\";T °C\n{rows}"));
    run(desk.command("init a.csv --out deep/s.toml --output").arg("load\n(N)")).ending(0);
    let mut text = desk.read("deep/s.toml");
    assert!(text.contains(r#"inputs = ["l \"in\" `\\`", "T °C"]"#), "{text}");
    let formula = text.split("a formula such as ").nth(1).unwrap().split(",\n").next().unwrap().to_owned();
    text = text
        .replace("= \"0\"", &format!("= {formula}"))
        .replace("\"auto\"]", "\"calibrated\", \"regularized\"]");
    for key in ["group", "constraints", "drop_bad_rows", "a", "b"] {
        text = text.replace(&format!("# {key} ="), &format!("{key} ="));
    }
    desk.write("deep/s.toml", text);
    assert!(run_briefly(&desk, "deep/s.toml").contains("calibrated"));
    desk.refuse_for("init a.csv --output Run", "no column of numbers called `Run`");
}

#[test]
fn copies_of_the_output_are_left_out_and_named() {
    let desk = Desk::with("");
    let row = |age: u32| {
        let strength = 3.0 * f64::from(age) + f64::from(age * age % 7) / 9.0;
        format!("north,{age},{:.0},{:.2},{strength:.3}\n", 145.04 * strength, strength + 273.15)
    };
    desk.write(
        "a.csv",
        format!("quarry,age,psi,shifted,strength\n{}", (1..=30).map(row).collect::<String>()),
    );
    let notes = desk.succeed("init a.csv --out s.toml").stderr;
    assert!(desk.read("s.toml").contains("inputs = [\"age\"]"), "{notes}");
    for note in ["\"quarry\": it is not", "\"psi\": it copies", "\"shifted\": it copies"] {
        assert!(notes.contains(note), "{notes}");
    }
}
