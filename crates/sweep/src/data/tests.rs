//! From a sweep file's tables to each seed's rows.

use std::collections::HashSet;
use std::sync::Arc;

use physweep_compute::Registry;
use physweep_compute::rows::Rows;
use toml::Spanned;

use super::*;

const SWEEP: &str = r#"
[data]
path = "a.csv"
inputs = ["x"]
outputs = "y"
# more
[prior]
y = "a * x"
[parameters]
a = 2
"#;

/// An error is given with the text that it points at.
fn load_level(sweep: &str, files: &[(&str, &str)], level: &Level) -> Result<Arc<Dataset>, String> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let kind = Registry::default().task("collision").cloned().filter(|_| !sweep.contains("inputs"));
    let loader = Loader::new(kind, toml::from_str(sweep).unwrap(), move |path| folder.path().join(path));
    let loaded = loader.and_then(|loader| Ok(loader.unwrap().load(&[level])?.remove(0)));
    loaded.map_err(|error| format!("{} @ {}", &sweep[error.span.unwrap()], error.message))
}

fn load(sweep: &str, table: &str) -> Result<Arc<Dataset>, String> {
    load_level(sweep, &[("a.csv", table)], &Level::default())
}

/// Its groups have from one to several rows.
fn table() -> String {
    let rows = (1..=100).map(|x: u32| format!("{x},{},batch {}\n", 3 * x, x.isqrt() + x % 3 * 20));
    format!("x,y,batch\n{}", rows.collect::<String>())
}

fn xs(rows: &Rows) -> Vec<u32> {
    rows.inputs.x.column(0).map(|x| x as u32).collect()
}

#[test]
fn splits_are_disjoint_nested_and_keep_groups_together() {
    let data = load(&SWEEP.replace("# more", "group = 'batch'"), &table()).unwrap();
    assert_eq!(data.sizes(), (75, 25));
    let mut different = HashSet::new();
    for seed in 0..50 {
        let (train, test) = (data.train(seed, 75).unwrap(), data.test(seed, 25).unwrap());
        assert_eq!(xs(&data.train(seed, 10).unwrap()), xs(&train)[..10]);
        assert_eq!([xs(&train), xs(&test)].concat().iter().collect::<HashSet<_>>().len(), 75 + test.len());
        assert!(test.groups.iter().flatten().all(|group| !train.groups.as_ref().unwrap().contains(group)));
        assert!(test.len() > 18 && Arc::ptr_eq(&test, &data.test(seed, 25).unwrap()));
        assert_eq!(
            (train.inputs.prior.row(3)[0] / 2.0, train.y.row(3)[0] / 3.0),
            (xs(&train)[3].into(), xs(&train)[3].into())
        );
        different.insert(xs(&test));
    }
    assert_eq!(different.len(), 50);
    let error = data.check_sizes(76, 25).unwrap_err().0;
    assert_eq!(
        error,
        "`train_size` is 76, but a.csv has 100 usable rows, of which the split leaves 75 to train on"
    );
}

#[test]
fn the_hash_follows_used_values_and_nothing_else() {
    let hash = |sweep: &str, name, table: &str| {
        load_level(&sweep.replace("a.csv", name), &[(name, table)], &Level::default()).unwrap().hashes()[0]
    };
    let original = hash(SWEEP, "a.csv", &table());
    assert_eq!(original, hash(SWEEP, "moved.tsv", &table().replace(',', "\t").replace("batch", "lot")));
    assert_ne!(original, hash(SWEEP, "a.csv", &table().replace("7,21", "7,21.0001")));
    for (old, new) in [
        ("a = 2", "a = 3"),
        ("a * x", "a + x"),
        ("# more", "group = 'batch'"),
        ("# more", "test_fraction = 0.5"),
        ("# more", "constraints = 'y > 0'"),
    ] {
        assert_ne!(original, hash(&SWEEP.replace(old, new), "a.csv", &table()), "{new}");
    }
}

#[test]
fn a_test_file_is_no_part_of_the_training_hash() {
    let sweep = SWEEP.replace("path =", "test = 'b.csv'\ntrain =");
    let with = |test| load_level(&sweep, &[("a.csv", &table()), ("b.csv", test)], &Level::default()).unwrap();
    let (first, second) = (with("x,y\n1,2.5"), with("x,y\n1,3.5"));
    assert!(first.hashes()[0] == second.hashes()[0] && first.hashes()[1] != second.hashes()[1]);
    assert_eq!((first.notes(99).len(), first.notes(100).len(), first.all_rows().unwrap().len()), (0, 1, 101));
    let files = [("a.csv", &*table()), ("b.csv", "x,y,batch\n1,2,batch 21")];
    let straddling = load_level(&sweep.replace("# more", "group = 'batch'"), &files, &Level::default());
    assert_eq!(straddling.err().unwrap(), "'b.csv' @ the group batch 21 is in both a.csv and b.csv");
}

#[test]
fn a_level_changes_parameters_and_files() {
    let level = Level {
        files: vec![("path".into(), Spanned::new(0..0, "b.csv".into()))],
        parameters: vec![("a".into(), Spanned::new(0..0, 5.0))],
        priors: None,
    };
    let data = load_level(SWEEP, &[("b.csv", "x,y\n1,2\n2,4")], &level).unwrap();
    assert_eq!(data.all_rows().unwrap().inputs.prior.values(), [5.0, 10.0]);
    assert_eq!(data.parameters(), [("a".to_string(), 5.0)]);
}

#[test]
fn bad_rows_are_refused_or_dropped_and_counted() {
    let sweep = SWEEP.replace("a * x", "a / (x - 5)").replace("# more", "group = 'batch'\n# more");
    let message = load(&sweep, &table()).err().unwrap();
    assert!(
        message.contains("a.csv: line 6, column `y`: its prior is inf, not a finite number"),
        "{message}"
    );
    let table = table().replace("\n7,21", "\n7,").replace("batch 21", "");
    let data = load(&sweep.replace("# more", "drop_bad_rows = true"), &table).unwrap();
    assert!(data.notes(1)[0].starts_with("3 of the 100 rows of a.csv were dropped"), "{:?}", data.notes(1));
    assert_eq!(xs(&data.all_rows().unwrap())[..6], [2, 3, 4, 6, 8, 9]);
}

#[test]
fn a_remedy_follows_from_the_fault_and_not_from_the_words_in_a_cell() {
    for (cell, remedy) in [("", "`may_be_empty`"), ("the cell is empty", "`missing`"), ("1e60", "in [data]")]
    {
        let message = load(SWEEP, &format!("x,y\n1,2\n2,{cell}\n3,4")).err().unwrap();
        assert!(message.ends_with(remedy), "{message}");
    }
}

#[test]
fn a_derived_group_holds_together_throughout_a_long_table() {
    let table: String = (0..10_000).map(|x| format!("{x},{}\n", 3 * x)).collect();
    let sweep = SWEEP.replace("# more", "group = 'upper'\n[columns]\nupper = 'x >= 7500'");
    let data = load(&sweep, &format!("x,y\n{table}")).unwrap();
    assert_eq!(data.all_rows().unwrap().groups.unwrap(), [vec![0; 7500], vec![1; 2500]].concat());
}

#[test]
fn mistakes_point_at_their_place_in_the_sweep_file() {
    let cases = [
        ("[\"x\"]", "['x', 'bach']", "'bach' @ a.csv: it has no column `bach` (the nearest is `batch`)"),
        ("[\"x\"]", "['x', 'y']", "'y' @ `y` cannot be both an output and an input"),
        ("[\"x\"]", "['x', 'Y']", "\"y\" @ a.csv: `Y` and `y` both mean its column `y`"),
        ("a * x", "a * y", "\"a * y\" @ the prior uses the output `y`"),
        ("a * x", "a * X", "\"a * X\" @ a.csv: it has no column `X`"),
        ("y = \"", "z = \"", "z @ [prior] has `z`, which is not among `outputs`"),
        ("a = 2", "a = { value = 2, max = 1 }", "a @ `a` is 2, which is outside its bounds"),
        ("# more", "test_fraction = 25", "25 @ `test_fraction` must be above 0 and below 1"),
        ("a.csv", "b.csv", "\"b.csv\" @ b.csv: it cannot be read"),
        ("inputs = [\"x\"]", "", "@ [prior] is for task = \"table\""),
    ];
    for (old, new, expected) in cases {
        let message = load(&SWEEP.replace(old, new), &table()).err().unwrap();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn copies_stay_on_one_side_even_across_groups() {
    let row = |at: u32| format!("{},{},{}\n", at % 40, at % 40 * 3, at % 80);
    let table = format!("x,y,batch\n{}", (0..120).map(row).collect::<String>());
    let shared = |more: &str, seed| {
        let data = load(&SWEEP.replace("# more", more), &table).unwrap();
        let trained = xs(&data.train(seed, 90).unwrap());
        xs(&data.test(seed, 30).unwrap()).iter().filter(|x| trained.contains(x)).count()
    };
    for seed in 0..10 {
        assert_eq!([shared("", seed), shared("group = 'batch'", seed)], [0, 0]);
        assert!(shared("repeats = 'independent'", seed) > 15);
    }
}

#[test]
fn training_rows_in_the_test_file_are_left_out_or_refused() {
    let sweep = SWEEP.replace("path =", "test = 'b.csv'\ntrain =");
    let with = |more, test| {
        load_level(&sweep.replace("# more", more), &[("a.csv", &table()), ("b.csv", test)], &Level::default())
    };
    let data = with("", "x,y\n1,3\n200,1\n300,1").unwrap();
    assert_eq!(xs(&data.test(0, 3).unwrap()), [200, 300]);
    assert!(
        data.check_sizes(100, 3).is_ok() && data.notes(1)[0].starts_with("1 of the 3 rows of b.csv are not")
    );
    let mostly_shared = "x,y\n1,3\n2,6\n300,1";
    assert!(with("", mostly_shared).err().unwrap().contains("2 of the 3 rows of b.csv are also in a.csv"));
    assert_eq!(with("repeats = 'independent'", mostly_shared).unwrap().test(0, 3).unwrap().len(), 3);
}
