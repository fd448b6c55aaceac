//! The kinds of covariance that are tried on a training set.

use std::cell::LazyCell;
use std::fmt;

use super::covariance::{Covariance, Shape, Term, Weight};
use super::feature::{Feature, Quantity};
use super::search::search;
use super::training_set::TrainingSet;
use super::view::{View, most_correlated};

const EVALUATIONS: usize = 40;
/// In a wider table the other columns act only linearly.
pub const MOST_CURVED: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Candidate {
    /// A few features, searched for among formulas of the columns.
    Sparse,
    /// Every feature of a view.
    Dense(Form, View),
    /// Every feature of a view, and the features that the search found.
    Enriched(Form, View),
}

/// What is added to a linear term.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// Nothing.
    Linear,
    /// Matérn 5/2, with a scale for each feature.
    Smooth,
    /// Slopes that vary smoothly.
    Varying,
    /// A curve for each feature, and a rough term for their interplay.
    Additive,
}

impl Candidate {
    /// A covariance for each candidate. They share one search.
    pub fn fit_all(candidates: &[Self], data: &TrainingSet) -> Vec<Covariance> {
        let searched = LazyCell::new(|| search(data));
        let fit = |candidate: &Self| match *candidate {
            Self::Sparse => searched.clone(),
            Self::Dense(form, view) => form.fit(view, &[], data).0,
            Self::Enriched(form, view) => form.fit(view, &searched.features(), data).0,
        };
        candidates.iter().map(fit).collect()
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self {
            Self::Sparse => "sparse".into(),
            Self::Dense(form, view) => format!("{form:?} {view:?}"),
            Self::Enriched(form, _) => format!("{form:?} enriched"),
        };
        f.write_str(&name.to_lowercase())
    }
}

impl Form {
    /// The tuned covariance, and its loss.
    pub fn fit(self, view: View, found: &[Feature], data: &TrainingSet) -> (Covariance, f64) {
        let quantities = view.quantities(data);
        let curved = most_correlated(&quantities, &data.target, MOST_CURVED);
        // What the search found is expected to matter more than the rest together.
        let weights = |quantities: &[Quantity], total: f64| {
            let features = quantities.iter().filter_map(Quantity::feature);
            let others: Vec<Feature> = features.filter(|feature| !found.contains(feature)).collect();
            let of_others = if found.is_empty() { total } else { 0.3 * total };
            [Weight::sharing(&others, of_others), Weight::sharing(found, total)].concat()
        };
        let slopes = |quantities| [weights(quantities, 0.3), vec![Weight::new(Feature::one(), 0.1)]].concat();
        let scales = weights(&curved, 1.0);
        let mut terms = vec![Term::linear(slopes(&quantities))];
        match self {
            Self::Linear => {}
            Self::Smooth => terms.push(Term::stationary(Shape::Matern52, scales, 0.5)),
            Self::Varying => terms.push(Term { shape: Shape::Matern52, scales, slopes: slopes(&curved) }),
            Self::Additive => {
                terms.push(Term::stationary(Shape::Matern32, scales, 0.3));
                terms.extend(weights(&curved, 0.3).into_iter().map(
                    |Weight { feature, expected, .. }| {
                        Term::stationary(
                            Shape::Matern32,
                            vec![Weight::new(feature, 2.0)],
                            libm::exp(expected),
                        )
                    },
                ));
            }
        }
        let mut covariance = Covariance::new(terms);
        let loss = covariance.fit(data, EVALUATIONS);
        (covariance, loss)
    }
}
