//! Each kernel beside a plain reference, on shapes of every remainder.

use fearless_simd::{Level, dispatch};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;

use super::adam::{Moments, Pace, Rule, STEPS_TO_REST};
use super::dense::Destination;
use super::rest::Rest;
use super::transpose::Samples;
use super::update::{self, Layer};
use super::{Activation, Block, Weights, dense, gradient_norm, slices};

fn unit(stream: &mut ChaCha8Rng) -> f32 {
    stream.next_u32() as f32 / u32::MAX as f32
}

/// Like a ReLU's output: some columns are all zero, and so are half of the other entries.
fn sparse_block(stream: &mut ChaCha8Rng, width: usize, rows: usize) -> Block {
    let mut block = Block::new(width, rows);
    for column in block.columns_mut() {
        if unit(stream) < 0.7 {
            column[..rows].fill_with(|| if unit(stream) < 0.5 { 0.0 } else { 2.0 * unit(stream) - 1.0 });
        }
    }
    block
}

fn layer(seed: u64, inputs: usize, outputs: usize, rows: usize) -> (Weights, Block, Block) {
    let mut stream = ChaCha8Rng::seed_from_u64(seed);
    let weights = Weights::from_fn(inputs, outputs, |_, _| 2.0 * unit(&mut stream) - 1.0);
    (weights, sparse_block(&mut stream, inputs, rows), sparse_block(&mut stream, outputs, rows))
}

/// `a × b + c`, rounded once. The product is exact in double precision, and a sum that is rounded to
/// odd there can safely be rounded again (Boldo and Melquiond's method).
fn fused(a: f32, b: f32, c: f32) -> f32 {
    let (product, c) = (f64::from(a) * f64::from(b), f64::from(c));
    let sum = product + c;
    let lost = if product.abs() > c.abs() { c - (sum - product) } else { product - (sum - c) };
    let neighbour = if lost > 0.0 { sum.next_up() } else { sum.next_down() };
    (if lost != 0.0 && sum.to_bits() & 1 == 0 { neighbour } else { sum }) as f32
}

#[test]
fn a_subnormal_step_is_rounded_once_at_every_level() {
    // The step is just under half of the last place of a value whose last bit is set.
    let (value, root) = (f32::from_bits(0x0040_0001), f32::from_bits((127 - 75) << 23));
    let (distance, heading) = (root * (1.0 + f32::EPSILON), root * (1.0 - f32::EPSILON));
    assert_eq!(fused(heading, distance, value), value);
    for level in [Level::baseline(), Level::new()] {
        let mut values = [value; 16];
        dispatch!(level, simd => slices::advance_on(simd, &mut values, 1.0, distance, &[heading; 16]));
        assert_eq!(values, [value; 16]);
    }
}

/// Every term in order, zeros included.
fn fused_sum(terms: impl Iterator<Item = (f32, f32)>) -> f32 {
    terms.fold(0.0, |sum, (left, right)| fused(left, right, sum))
}

fn weight_gradient(input: &Block, delta: &Block, output: usize, at: usize) -> f32 {
    let input = |row: usize| if at < input.width() { input.column(at)[row] } else { 1.0 };
    fused_sum((0..delta.rows()).map(|row| (input(row), delta.column(output)[row])))
}

fn weight(weights: &Weights, output: usize, at: usize) -> f32 {
    weights.values[output * weights.stride() + at]
}

/// Inputs and rows. Half are near the shapes that are compiled apart.
fn shapes() -> impl Strategy<Value = (usize, usize)> {
    let usual = prop::sample::select(vec![7, 9, 30, 64, 128, 135, 256]);
    prop_oneof![(1..150usize, 1..140usize), (usual, 1..=16usize)]
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

    #[test]
    fn products_equal_plain_sums(seed: u64, (inputs, rows) in shapes(), outputs in 1..40usize) {
        let (weights, input, delta) = layer(seed, inputs, outputs, rows);
        let mut scratch = dense::Scratch::new(inputs.max(outputs));
        let (mut output, mut all, mut rectified) = (Block::new(outputs, rows), Block::new(inputs, rows), Block::new(inputs, rows));
        dense::forward(&weights, &input, &mut output, &mut scratch);
        dense::backward(&weights, &delta, Destination { rectified: None, begun: true }, &mut all, &mut scratch);
        rectified.values_mut().fill(7.0);
        dense::backward(&weights, &delta, Destination { rectified: Some(&input), begun: false }, &mut rectified, &mut scratch);
        for row in 0..rows {
            for unit in 0..outputs {
                let sum = fused_sum(input.columns().map(|column| column[row]).zip(weights.row(unit).iter().copied()));
                prop_assert_eq!(output.column(unit)[row], sum + weights.bias(unit));
            }
            for at in 0..inputs {
                let sum = fused_sum((0..outputs).map(|unit| (delta.column(unit)[row], weights.row(unit)[at])));
                prop_assert_eq!(all.column(at)[row], sum);
                let mut group = input.column(at)[row / 16 * 16..].iter().take(16);
                prop_assert_eq!(rectified.column(at)[row], if group.all(|&it| it == 0.0) { 7.0 } else { sum });
            }
        }
    }

    #[test]
    fn descent_follows_the_plain_gradient(seed: u64, (inputs, rows) in shapes(), outputs in prop_oneof![1..12usize, 60..70usize]) {
        let (before, input, delta) = layer(seed, inputs, outputs, rows);
        let (mut weights, mut moments, mut rest) = (before.clone(), Moments::new(before.values.len()), vec![Rest::default(); outputs]);
        let pace = Pace { rule: Rule::Sgd, size: 0.5, epsilon: 0.0, first_decay: 0.0, second_decay: 0.0, keep: 1.0 };
        let state = Layer { weights: &mut weights, moments: &mut moments, rest: &mut rest };
        update::update(state, &input, &delta, &pace, &mut update::Scratch::new(inputs, rows));
        let mut squares = 0.0;
        for (unit, at) in (0..outputs).flat_map(|unit| (0..=inputs).map(move |at| (unit, at))) {
            let gradient = weight_gradient(&input, &delta, unit, at);
            prop_assert!((weight(&weights, unit, at) - (weight(&before, unit, at) - 0.5 * gradient)).abs() < 1e-6);
            squares += gradient * gradient;
        }
        prop_assert!((gradient_norm::squared_norm(&input, &delta) - squares).abs() <= 1e-3 * squares.max(1.0));
    }

    #[test]
    fn gathering_picks_rows_and_pads_with_the_last(width in 1..20usize, rows in prop::collection::vec(0..50u32, 1..30)) {
        let mut block = Block::new(width, 30);
        Samples::from_fn(50, width, |row, column| (row * 100 + column) as f64).gather(&rows, &mut block);
        for (at, column) in block.columns().enumerate() {
            for (lane, &value) in column.iter().enumerate() {
                prop_assert_eq!(value, (rows[lane.min(rows.len() - 1)] * 100) as f32 + at as f32);
            }
        }
    }

    #[test]
    fn dot_products_are_close(seed: u64, width in 1..40usize) {
        let (_, left, right) = layer(seed, width, width, 8);
        let expected = fused_sum(left.values().iter().copied().zip(right.values().iter().copied()));
        prop_assert!((slices::dot(left.values(), right.values()) - expected).abs() < 1e-5);
    }
}

#[test]
fn silu_is_close_everywhere() {
    let inputs: Vec<f32> = (-400..400).map(|step| step as f32 / 8.0).collect();
    let (mut values, mut slopes) = (inputs.clone(), inputs.clone());
    Activation::Silu.apply(&mut slopes, &mut values);
    Activation::Silu.back(&mut slopes, &vec![1.0; inputs.len()]);
    for ((x, value), slope) in inputs.into_iter().map(f64::from).zip(values).zip(slopes) {
        let sigmoid = 1.0 / (1.0 + (-x).exp());
        assert!((f64::from(value) - x * sigmoid).abs() < 5e-7 * x.abs().max(1.0), "{x}");
        assert!((f64::from(slope) - sigmoid * (1.0 + x * (1.0 - sigmoid))).abs() < 5e-6, "{x}");
    }
}

#[test]
fn a_unit_that_rests_and_wakes_ends_where_plain_adam_does() {
    let (mut weights, mut moments, mut rest) =
        (Weights::from_fn(0, 1, |_, _| 0.5), Moments::new(8), [Rest::default()]);
    let (input, mut delta, mut scratch) = (Block::new(0, 1), Block::new(1, 1), update::Scratch::new(0, 1));
    let pace = Pace {
        rule: Rule::Adam,
        size: 0.01,
        epsilon: 1e-8,
        first_decay: 0.9,
        second_decay: 0.999,
        keep: 1.0,
    };
    let (mut value, mut mean, mut square) = (0.5, 0.0, 0.0);
    for step in 0..10 * STEPS_TO_REST {
        let gradient = if step % (4 * STEPS_TO_REST) < 3 { 1.0 } else { 0.0 };
        delta.column_mut(0)[0] = gradient as f32;
        let state = Layer { weights: &mut weights, moments: &mut moments, rest: &mut rest };
        update::update(state, &input, &delta, &pace, &mut scratch);
        (mean, square) = (0.9 * mean + gradient, 0.999 * square + gradient * gradient);
        value -= 0.01 * mean / (f64::sqrt(square) + 1e-8);
    }
    assert!((f64::from(weights.bias(0)) - value).abs() < 1e-5);
    assert!(moments.first.iter().chain(moments.second.iter()).all(|moment| !moment.is_subnormal()));
}
