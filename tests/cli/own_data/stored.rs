//! Model files of earlier builds still predict what they did.
//!
//! `PHYSWEEP_KEEP_MODELS=1 cargo test --test cli stored` adds those that are missing.

use physweep::compute::Registry;

use super::models::with_trial;
use super::{EXAMPLE, in_checkout, problem};
use crate::support::TestDir;

const FOLDER: &str = "tests/cli/own_data/stored";
/// One for each way in which a model is saved.
const METHODS: [&str; 6] = ["prior", "calibrated", "embedded", "linear", "gp", "auto"];

fn predictions(model: &[u8]) -> String {
    let dir = TestDir::with("");
    dir.write("m", model);
    dir.write("new.csv", "diameter_mm,tube_mm,sphere_density,liquid_density,viscosity\n3,40,2500,1000,0.5\n");
    dir.succeed("predict m new.csv").stdout
}

fn keep_missing_models() {
    for method in METHODS.map(|name| Registry::default().method(name).unwrap().clone()) {
        let path = in_checkout(&format!("{FOLDER}/{}-{}.model", method.name, method.version));
        if !path.exists() {
            let dir = with_trial(&problem(EXAMPLE, 1), &method).unwrap();
            dir.succeed(&format!("export results --label {} --out m", method.name));
            std::fs::write(path.with_extension("csv"), predictions(&dir.bytes("m"))).unwrap();
            std::fs::write(path, dir.bytes("m")).unwrap();
        }
    }
}

#[test]
fn stored_models_predict_as_they_did() {
    if std::env::var_os("PHYSWEEP_KEEP_MODELS").is_some() {
        keep_missing_models();
    }
    let files = std::fs::read_dir(in_checkout(FOLDER)).unwrap().map(|entry| entry.unwrap().path());
    let models: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|ending| ending == "model")).collect();
    assert!(models.len() >= METHODS.len());
    for path in models {
        let expected = std::fs::read_to_string(path.with_extension("csv")).unwrap();
        assert_eq!(predictions(&std::fs::read(&path).unwrap()), expected, "{}", path.display());
    }
}
