//! The kinds of covariance that are tried on a sample.

use std::cell::LazyCell;
use std::fmt;

use super::covariance::{Covariance, Shape, Term, Weight};
use super::feature::{Feature, Quantity};
use super::sample::Sample;
use super::search::search;
use super::view::{View, most_telling};

const EVALUATIONS: usize = 40;
/// In a wider table the other columns act only linearly.
pub const MOST_CURVED: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recipe {
    /// A few features, searched for among formulas of the columns.
    Sparse,
    /// Every feature of a view.
    Dense(Form, View),
    /// Those, and the ones that the search found.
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

impl Recipe {
    /// A covariance for each recipe. They share one search.
    pub fn fit_all(recipes: &[Self], sample: &Sample) -> Vec<Covariance> {
        let searched = LazyCell::new(|| search(sample));
        let fit = |recipe: &Self| match *recipe {
            Self::Sparse => searched.clone(),
            Self::Dense(form, view) => form.fit(view, &[], sample).0,
            Self::Enriched(form, view) => form.fit(view, &searched.features(), sample).0,
        };
        recipes.iter().map(fit).collect()
    }
}

impl fmt::Display for Recipe {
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
    pub fn fit(self, view: View, found: &[Feature], sample: &Sample) -> (Covariance, f64) {
        let quantities = view.quantities(sample);
        let curved = most_telling(&quantities, &sample.target, MOST_CURVED);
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
        let loss = covariance.fit(sample, EVALUATIONS);
        (covariance, loss)
    }
}
