//! Draws many tables from a known population, and counts how often intervals and tests are right.
//!
//! The target is `u + v + noise`. A method that sees only `u` and one that sees only `v` are equally good.

use physweep_records::{Estimator, Sampling, TestBlock};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::{Bootstrap, Score, SharedRows, influences, sorted};

const TABLES: usize = 1000;
const ROWS: usize = 120;
const TEST: usize = 24;
const SEEDS: [usize; 3] = [8, 20, 50];

#[derive(Clone, Copy)]
struct Row {
    unit: u32,
    /// `u`, `v`, and `u + v / 2`, which makes a better method.
    x: [f64; 3],
    y: f64,
}

#[derive(Clone, Copy, Debug)]
enum Learner {
    Formula,
    Line,
    NearestNeighbour,
}

fn normal(random: &mut ChaCha8Rng) -> f64 {
    let mut uniform = || (f64::from(random.next_u32()) + 0.5) / 2_f64.powi(32);
    (-2.0 * libm::log(uniform())).sqrt() * libm::cos(std::f64::consts::TAU * uniform())
}

/// The rows of a group share half of each variable's variance.
fn draw(random: &mut ChaCha8Rng, rows: usize, group: usize) -> Vec<Row> {
    let mut table = Vec::new();
    for unit in 0..(rows / group) as u32 {
        let common = [(); 3].map(|()| normal(random));
        for _ in 0..group {
            let [u, v, noise] = common.map(|it| (it + normal(random)) / 2_f64.sqrt());
            table.push(Row { unit, x: [u, v, u + v / 2.0], y: u + v + 0.5 * noise });
        }
    }
    table
}

fn shuffled(random: &mut ChaCha8Rng, rows: &[Row], group: usize) -> Vec<Row> {
    let mut groups: Vec<_> = rows.chunks(group).map(|rows| (random.next_u32(), rows)).collect();
    groups.sort_unstable_by_key(|it| it.0);
    groups.into_iter().flat_map(|it| it.1).copied().collect()
}

fn score(learner: Learner, input: usize, train: &[Row], test: &[Row]) -> (f64, Vec<TestBlock>) {
    let mut points: Vec<(f64, f64)> = train.iter().map(|row| (row.x[input], row.y)).collect();
    let mut slope = 1.0;
    match learner {
        Learner::Formula => {}
        Learner::Line => {
            slope = points.iter().map(|(x, y)| x * y).sum::<f64>()
                / points.iter().map(|(x, _)| x * x).sum::<f64>();
        }
        Learner::NearestNeighbour => points.sort_unstable_by(|a, b| a.0.total_cmp(&b.0)),
    }
    let predict = |x: f64| match learner {
        Learner::NearestNeighbour => {
            let above = points.partition_point(|it| it.0 < x).clamp(1, points.len() - 1);
            points[above - usize::from(x - points[above - 1].0 < points[above].0 - x)].1
        }
        _ => slope * x,
    };
    let mut sums = [(0, 0.0); 31];
    for row in test {
        let (miss, sum) = (predict(row.x[input]) - row.y, &mut sums[row.unit as usize % 31]);
        *sum = (sum.0 + 1, sum.1 + miss * miss);
    }
    let blocks = (0..).zip(sums).filter(|it| it.1.0 > 0);
    let blocks =
        blocks.map(|(block, (rows, sum))| TestBlock { block, rows, error: (sum / f64::from(rows)).sqrt() });
    ((sums.iter().map(|it| it.1).sum::<f64>() / test.len() as f64).sqrt(), blocks.collect())
}

/// With blocks and without, and for each number of seeds: the shares of tables in which
/// the median's interval holds, the mean's holds, one of two equal methods wins, and a better one wins.
fn simulate(learner: Learner, group: usize, fixed: bool) -> [[[f64; 4]; 3]; 2] {
    let random = &mut ChaCha8Rng::seed_from_u64(0);
    // With a test file, each seed trains on half of the training file.
    let (sampling, train, test) = match fixed {
        true => (Sampling::Fixed { train_rows: ROWS, test_rows: ROWS }, ROWS / 2, ROWS),
        false => (Sampling::Resplit { rows: ROWS }, ROWS - TEST, TEST),
    };
    let fresh = |_| score(learner, 0, &draw(random, train, group), &draw(random, 240, 1)).0;
    let truth = (0..400).map(fresh).sum::<f64>() / 400.0;
    let mut counts = [[[0.0; 4]; 3]; 2];
    for _ in 0..TABLES {
        let [table, test_file] = [(); 2].map(|()| draw(random, ROWS, group));
        let seed = |_| {
            let rows = shuffled(random, &table, group);
            let tested = if fixed { &test_file[..] } else { &rows[train..] };
            [0, 1, 2].map(|input| score(learner, input, &rows[..train], tested))
        };
        let trials: Vec<_> = (0..SEEDS[2]).map(seed).collect();
        let cases = [true, false].into_iter().flat_map(|blocks| SEEDS.map(|seeds| (blocks, seeds)));
        for ((with_blocks, seeds), counts) in cases.zip(counts.as_flattened_mut()) {
            let [first, equal, better] = [0, 1, 2].map(|input| {
                let own = trials[..seeds].iter().map(|it| (it[input].0, &it[input].1[..]));
                let blocks = if with_blocks { influences(own.clone()) } else { Vec::new() };
                let scores: Vec<_> = (0..).zip(own).map(|(seed, it)| Score { seed, error: it.0 }).collect();
                (SharedRows::new(sampling, (train as f64, test as f64), "rmse", blocks).unwrap(), scores)
            });
            let errors = sorted(first.1.iter().map(|score| score.error));
            let holds = |estimator| {
                let (low, high) = first.0.interval(estimator, &errors, &mut Bootstrap::default()).unwrap();
                (low..=high).contains(&truth)
            };
            let [even, uneven] = [equal, better].map(|other| first.0.compare(&first.1, &other.0, &other.1));
            let events = [
                holds(Estimator::Median),
                holds(Estimator::Mean),
                even.p <= 0.05,
                uneven.p <= 0.05 && uneven.worse,
            ];
            counts.iter_mut().zip(events).for_each(|(count, event)| *count += f64::from(event));
        }
    }
    counts.map(|it| it.map(|counts| counts.map(|count| count / TABLES as f64)))
}

fn check(fixed: bool) {
    let mut all = Vec::new();
    for learner in [Learner::Formula, Learner::Line, Learner::NearestNeighbour] {
        for group in [1, 6] {
            let [with_blocks, without] = simulate(learner, group, fixed);
            println!("{learner:?}, groups of {group}: {with_blocks:.3?}\n  without blocks: {without:.3?}");
            all.extend([with_blocks, without].concat());
        }
    }
    for [median, mean, false_wins, real_wins] in all {
        assert!(median >= 0.9 && mean >= 0.9 && false_wins < 0.08 && real_wins > 0.8);
    }
}

#[test]
fn seeds_that_resplit_one_table_give_honest_statistics() {
    check(false);
}

#[test]
fn seeds_that_share_a_test_file_give_honest_statistics() {
    check(true);
}
