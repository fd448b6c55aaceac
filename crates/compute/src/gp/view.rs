//! Ways to present the columns of a training set to a covariance.

use super::feature::Quantity;
use super::formula::{Binary, Formula, Unary};
use super::training_set::TrainingSet;
use crate::data::Affine;
use crate::linalg::{dot, highest, mean, quantile};

/// Two columns are near-equal if their difference has less than this share of the variance.
const NEAR: f64 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    Standardised,
    Whitened,
    /// Near-equal columns give way to their differences, and long-tailed ones to their logarithms.
    Reshaped,
    /// As reshaped, but the near-equal columns stay beside their differences.
    Extended,
}

impl View {
    pub(super) fn quantities(self, data: &TrainingSet) -> Vec<Quantity> {
        let columns = (0..data.x.width()).map(|column| Quantity::new(Formula::Column(column), &data.x));
        let columns: Vec<Quantity> = columns.filter(|column| column.feature().is_some()).collect();
        match self {
            Self::Standardised => columns,
            Self::Whitened => {
                let matrix = Affine::whitening(&data.x).matrix();
                let formulas = (0..matrix.width()).map(|at| Formula::Weighted(matrix.column(at).collect()));
                formulas.map(|formula| Quantity::new(formula, &data.x)).collect()
            }
            Self::Reshaped => differenced(columns).into_iter().map(without_tail).collect(),
            Self::Extended => {
                columns.iter().cloned().map(without_tail).chain(differences(&columns)).collect()
            }
        }
    }
}

/// Three samples of a signal become its level, its first difference and its second.
///
/// Unlike whitening, this mixes in no column that is correlated by chance.
fn differenced(mut quantities: Vec<Quantity>) -> Vec<Quantity> {
    for _order in 1..=3 {
        for at in (1..quantities.len()).rev() {
            let own = &quantities[at];
            let gaps = quantities[..at].iter().map(|earlier| own.join(Binary::Difference, earlier));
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
    differenced(columns.to_vec()).into_iter().filter(|each| !matches!(*each.formula, Formula::Column(_)))
}

fn without_tail(quantity: Quantity) -> Quantity {
    let mut values = quantity.values.clone();
    let [least, median, greatest] = [0.0, 0.5, 1.0].map(|share| quantile(&mut values, share));
    let long_tailed = least > 0.0 && greatest > 6.0 * least && mean(&quantity.values) > 1.15 * median;
    if long_tailed { quantity.map(Unary::Log) } else { quantity }
}

/// At most `most` of the quantities: those most correlated with the target, in their given order.
pub(super) fn most_correlated(quantities: &[Quantity], target: &[f64], most: usize) -> Vec<Quantity> {
    let centre = mean(target);
    let target: Vec<f64> = target.iter().map(|value| value - centre).collect();
    let score = |quantity: &Quantity| dot(&quantity.values, &target).abs() / quantity.variance().sqrt();
    let mut chosen = highest(&quantities.iter().map(score).collect::<Vec<_>>(), most);
    chosen.sort_unstable();
    chosen.into_iter().map(|at| quantities[at].clone()).collect()
}
