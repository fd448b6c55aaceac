//! The features among which a search chooses: the columns, and short formulas of them.

use super::feature::{Feature, Quantity};
use super::training_set::TrainingSet;
use super::view::{differences, most_correlated, varying_columns};
use crate::formula::{Binary, Unary};
use crate::linalg::Panel;

/// Formulas of several columns draw on this many at most, so that wide tables stay quick.
const MOST_PAIRED: usize = 14;
/// A feature must raise the log likelihood by this share of the logarithm of its tier's size.
/// The share is under 1 because many features in a tier are nearly the same.
const PENALTY_SHARE: f64 = 0.6;

/// Features that are about equally simple.
pub struct Tier {
    pub features: Vec<Feature>,
    /// A column for each feature.
    pub values: Panel,
    pub penalty: f64,
}

impl Tier {
    fn new(quantities: Vec<Quantity>, rows: usize) -> Self {
        let usable: Vec<_> =
            quantities.into_iter().filter_map(|each| Some((each.feature()?, each))).collect();
        let (mut values, mut features) = (Panel::zeros(rows, usable.len()), Vec::new());
        for (column, (feature, quantity)) in usable.into_iter().enumerate() {
            for (row, value) in feature.rescale(quantity.values).into_iter().enumerate() {
                values.row_mut(row)[column] = value;
            }
            features.push(feature);
        }
        Self { penalty: PENALTY_SHARE * libm::log(features.len().max(1) as f64), features, values }
    }
}

/// The columns; functions of one; of two; and a column times or over the size of a mix of two.
pub fn dictionary(data: &TrainingSet) -> [Tier; 4] {
    let mut plain = varying_columns(data);
    plain.extend(differences(&plain));
    let singles = plain.iter().flat_map(of_one).collect();
    let paired = most_correlated(&plain, |it| it.values.clone(), &data.target, MOST_PAIRED);
    let (mut pairs, mut sizes) = (Vec::new(), Vec::new());
    for (at, left) in paired.iter().enumerate() {
        sizes.extend(size(left));
        for right in &paired[..at] {
            pairs.extend(scaled(left, right).chain(ratio(right, left)));

            for mix in mixes(left, right) {
                sizes.extend(size(&mix));
                pairs.push(mix);
            }
        }
    }
    let triples =
        sizes.iter().flat_map(|size| paired.iter().flat_map(|column| scaled(column, size))).collect();
    pairs.extend(sizes);
    [plain, singles, pairs, triples].map(|quantities| Tier::new(quantities, data.len()))
}

fn of_one(quantity: &Quantity) -> Vec<Quantity> {
    let mut derived = vec![quantity.join(Binary::Multiply, quantity)];
    if let Some(size) = size(quantity) {
        derived.extend([quantity.map(Unary::Sign), quantity.join(Binary::Multiply, &size), size]);
    }
    if quantity.is_positive() {
        derived.push(quantity.map(Unary::Ln));
    }
    if quantity.values.iter().all(|value| value.fract() == 0.0) {
        derived.push(quantity.join(Binary::Remainder, &Quantity::constant(2.0, quantity.values.len())));
    }
    derived
}

/// The absolute value, where that is something new.
fn size(quantity: &Quantity) -> Option<Quantity> {
    let has = |sign: f64| quantity.values.iter().any(|&value| sign * value > 0.0);
    (has(1.0) && has(-1.0)).then(|| quantity.map(Unary::Abs))
}

fn ratio(quantity: &Quantity, by: &Quantity) -> Option<Quantity> {
    by.is_positive().then(|| quantity.join(Binary::Divide, by))
}

fn scaled(quantity: &Quantity, by: &Quantity) -> impl Iterator<Item = Quantity> + use<> {
    [quantity.join(Binary::Multiply, by)].into_iter().chain(ratio(quantity, by))
}

/// What makes sense only for two quantities of one kind, which is judged by their spreads.
fn mixes(left: &Quantity, right: &Quantity) -> Vec<Quantity> {
    if !(0.2..5.0).contains(&(left.variance() / right.variance())) {
        return Vec::new();
    }
    let mixes = [Binary::Subtract, Binary::Add, Binary::Max, Binary::Min].map(|mix| left.join(mix, right));
    mixes.into_iter().filter(|mix| mix.values != left.values && mix.values != right.values).collect()
}
