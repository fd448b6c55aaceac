//! `physweep report --sweep`: new names and widths for results that are already there.

use crate::support::{TestDir, assert_has};

const SWEEP: &str = "task = 'tossing'\nseeds = 2\n[grid]\nmethod = ['prior', 'linear']\ntest_size = 4\n";

#[test]
fn names_and_a_width_apply_without_a_new_run() {
    let dir = TestDir::with(SWEEP);
    dir.succeed("run --out out --no-report");
    let tables = std::fs::read(dir.path("out/summary.parquet")).unwrap();
    dir.write(
        "paper.toml",
        "[report]\nwidth = '3.5in'\nestimator = 'mean'\nnames = { linear = 'Ridge & co', metric = 'Miss (m)' }",
    );
    let printed = dir.succeed("report out --sweep paper.toml").stdout;
    assert_has(&printed, "Miss (m), mean of 2 seeds");
    assert_has(&printed, "“Ridge & co” has the lowest error");
    assert_has(&dir.read("out/tables/errors.tex"), "Ridge \\& co");
    assert_has(&dir.read("out/tables/errors.csv"), "\nlinear,");
    assert_has(&dir.read("out/figures/seeds.svg"), "width=\"88.75mm\"");
    assert_eq!(std::fs::read(dir.path("out/summary.parquet")).unwrap(), tables);

    for (options, cause) in [
        ("names = { lineal = 'x' }", "paper.toml:2:11"),
        ("names = { linear = 'prior' }", "`prior` is shown under this name too"),
        ("names = { linear = ' ' }", "not blank"),
        ("width = 85", "such as \"89mm\""),
        ("width = '1cm'", "from 70 to 400 mm"),
        ("baseline = 'naive'", "naive"),
    ] {
        dir.write("paper.toml", format!("[report]\n{options}"));
        assert_has(&dir.refuse("report out --sweep paper.toml"), cause);
    }
    assert_has(&dir.refuse("report out --sweep sweep.toml"), "there is no [report]");
}
