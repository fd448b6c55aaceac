//! Ways to present the columns of a training set to a covariance.

use super::feature::{Feature, Quantity};
use super::training_set::TrainingSet;
use crate::data::Affine;
use crate::formula::{Binary, Unary};
use crate::linalg::{dot, highest, mean, quantile};

/// Two columns are near-equal if their difference has less than this share of the variance.
const NEAR: f64 = 0.2;
/// Beyond this correlation with another feature, a sensitivity adds nothing.
const ALIKE: f64 = 0.95;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    Standardised,
    Whitened,
    /// Near-equal columns give way to their differences, and long-tailed ones to their logarithms.
    Reshaped,
    /// As reshaped, but the near-equal columns stay beside their differences.
    Extended,
    /// Positive, skewed columns give way to their logarithms.
    Logarithmic,
    /// As logarithmic, with the prior's sensitivity to each parameter. Those tend to be the coordinates in
    /// which the formula is written, such as a Reynolds number, and so the ones in which it fails.
    Physical,
}

impl View {
    pub(super) fn features(self, data: &TrainingSet) -> Vec<Feature> {
        let columns = varying_columns(data);
        let quantities: Vec<Quantity> = match self {
            Self::Standardised => columns,
            Self::Whitened => {
                let matrix = Affine::whitening(&data.x.columns(0..data.columns.categories.start)).matrix();
                let axes = (0..matrix.width()).map(|at| matrix.column(at).collect());
                return axes.filter_map(|axis| Feature::projection(axis, &data.x)).collect();
            }
            Self::Reshaped => differenced(columns).into_iter().map(without_tail).collect(),
            Self::Extended => {
                columns.iter().cloned().map(without_tail).chain(differences(&columns)).collect()
            }
            Self::Logarithmic => columns.into_iter().map(without_skew).collect(),
            Self::Physical => with_sensitivities(columns.into_iter().map(without_skew).collect(), data),
        };
        quantities.iter().filter_map(Quantity::feature).collect()
    }
}

/// The columns of numbers that are not constant.
pub(super) fn varying_columns(data: &TrainingSet) -> Vec<Quantity> {
    let columns = (0..data.columns.categories.start).map(|column| Quantity::column(column, &data.x));
    columns.filter(|column| column.feature().is_some()).collect()
}

/// Three samples of a signal become its level, its first difference and its second.
///
/// Unlike whitening, this mixes in no column that is correlated by chance.
fn differenced(mut quantities: Vec<Quantity>) -> Vec<Quantity> {
    for _order in 1..=3 {
        for at in (1..quantities.len()).rev() {
            let own = &quantities[at];
            let gaps = quantities[..at].iter().map(|earlier| own.join(Binary::Subtract, earlier));
            let nearest = gaps.map(|gap| (gap.variance(), gap)).min_by(|a, b| a.0.total_cmp(&b.0));
            match nearest.map(|(variance, gap)| (variance / own.variance(), gap)) {
                Some((share, _)) if share < 1e-18 => drop(quantities.remove(at)),
                Some((share, gap)) if share < NEAR => quantities[at] = gap,
                _ => {}
            }
        }
    }
    quantities
}

/// What [`differenced`] puts in place of near-equal columns.
pub(super) fn differences(columns: &[Quantity]) -> impl Iterator<Item = Quantity> + use<> {
    differenced(columns.to_vec()).into_iter().filter(|each| each.formula.nodes().len() > 1)
}

/// Adds each of the prior's derivatives that is unlike the quantities so far. A positive prior is
/// mostly a product, so there the derivative is taken of its logarithm.
fn with_sensitivities(mut quantities: Vec<Quantity>, data: &TrainingSet) -> Vec<Quantity> {
    let prior = data.columns.prior.map(|at| Quantity::column(at, &data.x)).filter(Quantity::is_positive);
    for at in data.columns.categories.end..data.x.width() {
        let slope = Quantity::column(at, &data.x);
        let slope = prior.iter().fold(slope, |slope, prior| slope.join(Binary::Divide, prior));
        let negated = Some(slope.map(Unary::Negate)).filter(Quantity::is_positive);
        let slope = without_skew(negated.unwrap_or(slope));
        if slope.feature().is_some()
            && quantities.iter().all(|other| correlation(&slope, other).abs() < ALIKE)
        {
            quantities.push(slope);
        }
    }
    quantities
}

fn correlation(a: &Quantity, b: &Quantity) -> f64 {
    let centre = mean(&a.values);
    let deviations: Vec<f64> = a.values.iter().map(|value| value - centre).collect();
    dot(&deviations, &b.values) / (deviations.len() as f64 * (a.variance() * b.variance()).sqrt())
}

fn without_tail(quantity: Quantity) -> Quantity {
    logarithm_beyond(quantity, 6.0, 1.15)
}

fn without_skew(quantity: Quantity) -> Quantity {
    logarithm_beyond(quantity, 3.0, 1.0)
}

/// The logarithm of a positive quantity whose greatest value exceeds `span` times its least, and whose mean
/// exceeds `skew` times its median. Any other stays as it is.
fn logarithm_beyond(quantity: Quantity, span: f64, skew: f64) -> Quantity {
    let mut values = quantity.values.clone();
    let [least, median, greatest] = [0.0, 0.5, 1.0].map(|share| quantile(&mut values, share));
    let is_skewed = least > 0.0 && greatest > span * least && mean(&quantity.values) > skew * median;
    if is_skewed { quantity.map(Unary::Ln) } else { quantity }
}

/// At most `most` of the items: those most correlated with the target, in their given order.
pub(super) fn most_correlated<T: Clone>(
    items: &[T],
    values: impl Fn(&T) -> Vec<f64>,
    target: &[f64],
    most: usize,
) -> Vec<T> {
    if items.len() <= most {
        return items.to_vec();
    }
    let score = |item: &T| {
        let mut values = values(item);
        let centre = mean(&values);
        values.iter_mut().for_each(|value| *value -= centre);
        dot(&values, target).abs() / dot(&values, &values).sqrt()
    };
    let mut chosen = highest(&items.iter().map(score).collect::<Vec<_>>(), most);
    chosen.sort_unstable();
    chosen.into_iter().map(|at| items[at].clone()).collect()
}
