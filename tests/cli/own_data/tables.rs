//! Placeholders, kept IDs, and the files that `predict` may replace.

use crate::support::TestDir;

/// A directory with the model `m` of y = 2·x, where x is called `-dz`, and a table whose line 8 holds -9999.
fn with_model() -> TestDir {
    let dir = TestDir::with("");
    let rows: String = (1..=20).map(|x| format!("{x},{}\n", if x == 7 { -9999 } else { 3 * x })).collect();
    dir.write("a.csv", format!("-dz,y\n{rows}"));
    write_sweep(&dir, "missing = [-9999, 'n/a']\ndrop_bad_rows = true");
    dir.sweep("results");
    dir.succeed("export results --label prior --all-rows --out m");
    dir
}

fn write_sweep(dir: &TestDir, keys: &str) {
    let data = format!("[data]\npath = 'a.csv'\ninputs = '-dz'\noutputs = 'y'\n{keys}");
    dir.write(
        "sweep.toml",
        format!("task = 'table'\nseeds = 1\n{data}\n[prior]\ny = '2 * `-dz`'\n[grid]\nmethod = 'prior'"),
    );
}

#[test]
fn placeholders_are_refused_until_they_are_declared() {
    let dir = with_model();
    assert!(String::from_utf8_lossy(&dir.bytes("m")).contains("train_rows = 19"));
    for (keys, cause) in [
        ("drop_bad_rows = true", "line 8, column `y`: -9999 looks like a placeholder"),
        ("missing = ['n/a']", "`missing = [-9999]`"),
        ("missing = [-9999.0]", "line 8, column `y`: the cell is empty"),
        ("missing = [true]", "lists numbers, and texts"),
    ] {
        write_sweep(&dir, keys);
        dir.refuse_for("plan", cause);
    }
    write_sweep(&dir, "missing = []");
    dir.succeed("plan");

    dir.write("new.csv", "-dz\n4\n-9999\n");
    dir.refuse_for("predict m new.csv", "pass --missing -9999");
    let dropped = dir.succeed("predict m new.csv --missing -9999 --drop-bad-rows").stdout;
    assert_eq!(dropped, "'-dz,prior_y,predicted_y,outside\n4,8,8,false\n");
    assert!(dir.succeed("predict m new.csv --missing=").stdout.ends_with("-9999,-19998,-19998,true\n"));
}

#[test]
fn ids_come_back_as_they_were_and_predictions_can_be_read_again() {
    let dir = with_model();
    dir.write("new.csv", "id,-dz\n1.10,1\n1.5e3,2\n");
    let expected = "id,'-dz,prior_y,predicted_y,outside\n1.10,1,2,2,false\n1.5e3,2,4,4,false\n";
    for out in ["p.csv", "p.tsv", "p.parquet"] {
        dir.succeed(&format!("predict m new.csv --keep id --out {out}"));
        assert_eq!(dir.succeed(&format!("predict m {out} --keep id")).stdout, expected);
    }
    dir.write("new.csv", b"id,-dz\n\xc41,1\n");
    dir.refuse_for("predict m new.csv --keep id", "line 2, column `id`: it holds text that is not UTF-8");
}

#[test]
fn predictions_are_replaced_only_until_they_are_edited() {
    let dir = with_model();
    for _ in 0..2 {
        dir.succeed("predict m a.csv --out p.csv");
    }
    let edited = dir.read("p.csv").replace("\n1,", "\n1.5,");
    dir.write("p.csv", &edited);
    dir.refuse_for("predict m a.csv --out p.csv", "would be lost");
    assert_eq!(dir.read("p.csv"), edited);
}
