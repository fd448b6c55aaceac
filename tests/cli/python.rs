//! The plain program, given a sweep with Python code. `python/tests` runs such sweeps.

use crate::support::{TestDir, assert_has};

#[test]
fn it_says_to_install_the_package() {
    let method = "task = 'tossing'\n[grid]\nmethod = [{ method = 'python', estimator = 'mine:Model' }]";
    let simulator = "task = 'python'\nsimulator = 'mine:simulate'\n[grid]\nmethod = 'prior'";
    for sweep in [method, simulator] {
        let dir = TestDir::with(sweep);
        assert_has(&dir.refuse("run"), "pip install");
        assert!(!dir.path("results").exists());
    }
}
