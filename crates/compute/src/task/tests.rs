//! The simulators against the authors' data and against their own laws.

use super::{GRAVITY, Part, collision, projectile, simulate, tossing};
use crate::Registry;
use crate::data::rows::Rows;
use crate::setting::{Settings, Values};
use crate::testing::{Released, released, task, values};

fn rows(name: &str, settings: &Values, part: Part, count: usize) -> Rows {
    let simulator =
        (Registry::default().task(name).unwrap().simulator)(&mut Settings::new(settings)).unwrap();
    simulate(&*task(name), &*simulator, 1000, part, count).unwrap()
}

#[track_caller]
fn assert_within(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance),
        "{found:?} is not {expected:?}"
    );
}

/// `simulate` makes a row's x and y from the hidden columns.
fn reproduces_released(name: &str, simulate: impl Fn(&dyn Fn(&str) -> f64) -> (Vec<f64>, Vec<f64>)) {
    let (task, mut checked) = (task(name), 0);
    for Released { rows, records } in ["train", "test"].map(|part| released(name, part)) {
        for (row, record) in records.iter().enumerate() {
            let (x, y) = simulate(&|column| record[column]);
            assert_within(&x, rows.inputs.x.row(row), 1e-9);
            assert_within(&y, rows.y.row(row), 1e-9);
            let prior: Vec<_> = task
                .schema()
                .outputs
                .iter()
                .map(|output| record[&format!("prior_{}", output.name)])
                .collect();
            assert_within(rows.inputs.prior.row(row), &prior, 1e-9);
            checked += 1;
        }
    }
    assert_eq!(checked, 544);
}

#[test]
#[ignore = "needs ../shared"]
fn tossing_reproduces_the_released_rows() {
    reproduces_released("tossing", |value| {
        let across = tossing::fly(value("x1"), value("vx"), value("wind_x"), 0.2);
        let up = tossing::fly(value("y1"), value("vy"), value("wind_y") - GRAVITY, 0.2);
        ([&across[..3], &up[..3]].concat(), [&across[3..], &up[3..]].concat())
    });
}

#[test]
#[ignore = "needs ../shared"]
fn collision_reproduces_the_released_rows() {
    reproduces_released("collision", |value| {
        let bodies = ["ua", "ub", "ma", "mb"].map(value);
        (collision::approach(bodies, value("friction"), false).into(), collision::elastic(bodies).into())
    });
}

#[test]
fn without_mismatch_the_prior_is_exact() {
    for (name, settings) in
        [("tossing", "wind=0 drag=0"), ("collision", "friction=0"), ("projectile", "drag=0")]
    {
        let rows = rows(name, &values(settings), Part::Test, 200);
        assert_within(rows.inputs.prior.values(), rows.y.values(), 1e-9);
    }
}

#[test]
fn small_sets_are_prefixes_and_levels_share_their_draws() {
    let first: Vec<usize> = (0..10).collect();
    for name in ["tossing", "collision", "projectile"] {
        let draw = |part, count| rows(name, &Values::new(), part, count);
        assert_eq!(draw(Part::Train, 10), draw(Part::Train, 40).select(&first));
        assert_ne!(draw(Part::Train, 10), draw(Part::Test, 10));
    }
    let [low, high] = ["friction=0.1", "friction=0.9 noise=0.1"]
        .map(|level| rows("collision", &values(level), Part::Train, 20));
    assert_eq!(low.y, high.y);
    assert_ne!(low.inputs.x, high.inputs.x);
}

#[test]
fn the_exact_distance_is_the_gap_that_the_bodies_close() {
    for bodies in [[5.0, -4.0, 1.0, 2.0], [8.0, 3.0, 1.0, 2.0], [-3.0, -9.0, 1.0, 2.0]] {
        let [va, vb, .., distance] = collision::approach(bodies, 0.3, true);
        let time = 4.0 / f64::max(bodies[0], bodies[1]).abs();
        let [a, b] = [(va, bodies[0]), (vb, bodies[1])].map(|(start, end)| (start + end) / 2.0 * time);
        assert_within(&[distance], &[(a - b).abs()], 1e-12);
    }
}

#[test]
fn a_shot_in_thin_air_flies_as_in_a_vacuum_and_drag_shortens_it() {
    let vacuum = 2.0 * 30.0 * 20.0 / GRAVITY;
    assert_within(&[projectile::range(30.0, 20.0, 1e-12)], &[vacuum], 0.01);
    let ranges = [0.001, 0.01, 0.1, 1.0].map(|drag| projectile::range(30.0, 20.0, drag));
    assert!(ranges.is_sorted_by(|a, b| a > b) && ranges[0] < vacuum && ranges[3] > 0.0);
}
