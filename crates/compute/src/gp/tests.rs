//! Processes against their definitions, and the search on functions that it should recognise.

use super::covariance::{Shape, Term, Weight};
use super::points::Points;
use super::posterior::EXACT_ROWS;
use super::*;
use crate::data::rows::Matrix;
use crate::linalg::mean_square;
use crate::seed::Stream;

fn sample(rows: usize, seed: u64, noise: f64, law: fn(&[f64]) -> f64) -> TrainingSet {
    let mut stream = Stream::new(seed, "test", 0);
    let x = Matrix::from_fn(rows, 4, |_, _| stream.uniform(-2.0, 2.0));
    let target = x.rows().map(|row| stream.normal(law(row), noise)).collect();
    training_set(x, target)
}

fn training_set(x: Matrix, target: Vec<f64>) -> TrainingSet {
    let columns = Columns { categories: x.width()..x.width(), ..Columns::default() };
    TrainingSet { x, target, groups: None, noise: Vec::new(), columns, cancel: Default::default() }
}

fn wave(x: &[f64]) -> f64 {
    libm::sin(x[0]) + 0.3 * x[1] * x[2]
}

fn in_threes(sample: TrainingSet) -> TrainingSet {
    TrainingSet { groups: Some((0..sample.len() as u32).map(|row| row / 3).collect()), ..sample }
}

fn targets(sample: &TrainingSet) -> Matrix {
    Matrix::new(1, sample.len(), sample.target.clone())
}

fn predict(covariance: &Covariance, known: &TrainingSet, rows: &Matrix) -> Vec<f64> {
    let gp = covariance.clone().condition(known, &targets(known)).unwrap().gp;
    let mut predicted = Matrix::zeros(1, rows.height());
    add_predictions(&[(1.0, gp)], &known.centres(), rows, &mut predicted);
    predicted.values().to_vec()
}

#[test]
fn shapes_follow_their_formulas() {
    let x = Matrix::from_fn(200, 1, |row, _| row as f64 * row as f64 / 1000.0);
    let sample = training_set(x, vec![0.0; 200]);
    let feature = View::Standardised.features(&sample).remove(0);
    let values = feature.values(&sample.x);
    for shape in [Shape::Gaussian, Shape::Matern52, Shape::Matern32] {
        let term = Term::stationary(shape, vec![Weight::new(feature.clone(), 49.0)], 2.0);
        let covariance = Covariance::new(vec![term]);
        let among = Points::new(&covariance, &sample.x).among(&covariance.terms);
        for (entry, value) in among.row(0).iter().zip(&values) {
            let r = 7.0 * (value - values[0]);
            let [three, five] = [3f64, 5.0].map(|order| order.sqrt() * r);
            let expected = match shape {
                Shape::Gaussian => libm::exp(-0.5 * r * r),
                Shape::Matern52 => (1.0 + five + five * five / 3.0) * libm::exp(-five),
                Shape::Matern32 => (1.0 + three) * libm::exp(-three),
            };
            assert!((entry - 2.0 * expected).abs() < 1e-12 * expected + 1e-40, "{shape:?} at {r}");
        }
    }
}

#[test]
fn gradients_match_finite_differences() {
    // The third column is a category, and the last a sensitivity.
    let mut sample = in_threes(sample(21, 1, 0.1, wave));
    (0..21).for_each(|row| sample.x.row_mut(row)[2] = (row % 4) as f64);
    sample.columns = Columns { categories: 2..3, prior: None, parameter_scales: vec![0.5] };
    sample.noise = (0..21).map(|row| 1.0 + f64::from(row % 5)).collect();
    for (form, shape) in [
        (Form::Varying, Shape::Gaussian),
        (Form::Varying, Shape::Matern52),
        (Form::Additive, Shape::Matern32),
    ] {
        let mut covariance = form.fit(View::Physical, &[], &sample).0;
        covariance.terms[1].shape = shape;
        let point: Vec<f64> = covariance.parameters().iter().map(|value| 0.5 * value).collect();
        let mut evaluate = |at: usize, step: f64| {
            let mut point = point.clone();
            point[at] += step;
            covariance.set_parameters(&point);
            covariance.loss_and_gradient(&likelihood::Design::new(&covariance, &sample.x), &sample).unwrap()
        };
        for (at, slope) in evaluate(0, 0.0).1.into_iter().enumerate() {
            let numeric = (evaluate(at, 1e-5).0 - evaluate(at, -1e-5).0) / 2e-5;
            assert!((slope - numeric).abs() < 1e-6, "{form:?}, parameter {at}: {slope} against {numeric}");
        }
    }
}

#[test]
fn held_out_errors_are_those_of_refitting_without_the_group() {
    let sample = in_threes(sample(20, 2, 0.1, wave));
    let covariance = Form::Smooth.fit(View::Standardised, &[], &sample).0;
    let errors = covariance.clone().condition(&sample, &targets(&sample)).unwrap().errors;
    for group in sample.group_ranges() {
        let others: Vec<usize> = (0..20).filter(|row| !group.contains(row)).collect();
        let predicted = predict(&covariance, &sample.select(&others), &sample.x.slice(group.clone()));
        for (row, predicted) in group.zip(predicted) {
            assert!((sample.target[row] - predicted - errors.row(0)[row]).abs() < 1e-9);
        }
    }
}

#[test]
fn the_approximation_learns_from_all_its_rows() {
    let (many, test) = (sample(3 * EXACT_ROWS, 3, 0.3, wave), sample(500, 4, 0.0, wave));
    let covariance = Form::Smooth.fit(View::Standardised, &[], &many.select(&subsample(many.len(), 200))).0;
    let error = |known: &TrainingSet| {
        let predicted = predict(&covariance, known, &test.x);
        mean_square(&predicted.iter().zip(&test.target).map(|(a, b)| a - b).collect::<Vec<_>>())
    };
    let centres_alone = many.select(&subsample(many.len(), centre_count(many.len())));
    assert!(error(&many) < 0.6 * error(&centres_alone));
}

#[test]
fn the_search_finds_a_formula_and_finds_nothing_in_noise() {
    let names = ["a", "b", "c", "d"].map(String::from);
    let found = |sample: &TrainingSet| -> Vec<String> {
        search::search(sample).searched_features().iter().map(|feature| feature.spell(&names)).collect()
    };
    let mut spurious = 0;
    for seed in 0..10 {
        let features = found(&sample(32, seed, 0.05, |x| x[0] * (x[3] - x[1]).abs()));
        assert!(features.contains(&"a * abs(d - b)".into()), "{features:?}");
        spurious += found(&sample(32, seed, 1.0, |_| 0.0)).len();
    }
    assert!(spurious <= 10, "{spurious}");
}

#[test]
fn near_equal_columns_become_differences() {
    let mut sample = sample(32, 5, 0.0, wave);
    sample.x = Matrix::from_fn(32, 4, |row, at| {
        let (x, time) = (sample.x.row(row), 0.01 * at as f64);
        if at == 3 { x[3] } else { x[0] + x[1] * time + x[2] * time * time }
    });
    let names = ["a", "b", "c", "d"].map(String::from);
    let spelt: Vec<_> = View::Reshaped.features(&sample).iter().map(|each| each.spell(&names)).collect();
    assert_eq!(spelt, ["a", "b - a", "(c - b) - (b - a)", "d"]);
}

#[test]
fn spread_rows_are_distinct_and_reach_the_end() {
    for (count, most) in (1..60).flat_map(|count| [(count, 16), (count * 1000, 256)]) {
        let rows = subsample(count, most);
        assert_eq!(rows.len(), count.min(most));
        assert!(rows.is_sorted_by(|a, b| a < b) && rows[rows.len() - 1] < count);
        assert!(rows[rows.len() - 1] + 1 >= count * 3 / 4);
    }
}

#[test]
fn draws_of_the_noise_follow_its_posterior() {
    // With no terms, the logarithm of the variance has a known posterior: near normal, with a deviation of 0.2.
    // The sampler is not exact, and is asked for that within a factor of two.
    let data = sample(50, 3, 0.5, |_| 0.0);
    let mut covariance = Covariance::new(Vec::new());
    covariance.fit(&data, 20);
    let draws = covariance.draws(&data, 400, &mut Stream::new(0, "test", 0));
    let gaps: Vec<f64> = draws.iter().map(|draw| draw.noise - libm::log(mean_square(&data.target))).collect();
    let (bias, spread) = (crate::linalg::mean(&gaps), mean_square(&gaps).sqrt());
    assert!(bias.abs() < 0.08 && (0.1..0.4).contains(&spread), "{bias} and {spread}");
}

#[test]
fn groups_with_functions_of_their_own_are_told_from_groups_without() {
    let factor = |strength: f64| {
        let (mut data, mut stream) = (sample(96, 0, 0.05, |x| x[0]), Stream::new(1, "test", 0));
        let slopes: Vec<f64> = (0..8).map(|_| stream.normal(0.0, strength)).collect();
        (0..96).for_each(|row| data.target[row] += slopes[row / 12] * data.x.row(row)[0]);
        data.groups = Some((0..96).map(|row| row / 12).collect());
        Form::Linear.fit(View::Standardised, &[], &data).0.group_factor()
    };
    assert!(factor(1.0) > 30.0 * factor(0.0), "{} and {}", factor(1.0), factor(0.0));
}
