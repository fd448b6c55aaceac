//! The kinds of covariance that are tried on a training set.

use std::fmt;

use super::covariance::{Covariance, Shape, Term, Weight};
use super::feature::Feature;
use super::modulation::Modulation;
use super::training_set::TrainingSet;
use super::view::{View, most_correlated};
use crate::linalg::mean_square;

/// In a wider table the other columns act only linearly.
pub const MOST_CURVED: usize = 24;
/// The prior standard deviation of the logarithm of a modulation's factor, over the rows.
const MODULATION: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Candidate {
    /// A change of the prior's parameters, and nothing else.
    Parameters,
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
    /// One Matérn term, with a scale for each feature.
    Smooth,
    /// Slopes that vary smoothly.
    Varying,
    /// A curve for each feature, and a rough term for their interplay.
    Additive,
}

/// What a covariance expects before it has seen any target.
struct Hyperprior {
    /// The total weight of the linear term's slopes, and that of a stationary term's scales.
    slopes: f64,
    scales: f64,
    smoothness: Shape,
    /// The standard deviations of a list of weights' logarithms: together, and each on its own.
    deviations: [f64; 2],
    evaluations: usize,
}

/// For precise data, which can overrule any prior.
const VAGUE: Hyperprior = Hyperprior {
    slopes: 0.3,
    scales: 1.0,
    smoothness: Shape::Matern52,
    deviations: [2.0, 2.0],
    evaluations: 40,
};
/// For noisy measurements, where a rough correction that fades with distance is safer than a trend.
const CAUTIOUS: Hyperprior = Hyperprior {
    slopes: 0.05,
    scales: 2.0,
    smoothness: Shape::Matern32,
    deviations: [1.4, 1.7],
    evaluations: 20,
};

impl Candidate {
    pub fn needs_search(self) -> bool {
        matches!(self, Self::Sparse | Self::Enriched(..))
    }

    /// The tuned covariance. `searched` gives the result of the search on the same rows.
    pub fn fit(self, data: &TrainingSet, searched: impl FnOnce() -> Covariance) -> Covariance {
        match self {
            Self::Parameters => tuned(Vec::new(), &CAUTIOUS, data, true).0,
            Self::Sparse => searched(),
            Self::Dense(form, view) => form.fit(view, &[], data).0,
            Self::Enriched(form, view) => form.fit(view, &searched().searched_features(), data).0,
        }
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self {
            Self::Parameters | Self::Sparse => format!("{self:?}"),
            Self::Dense(form, view) => format!("{form:?} {view:?}"),
            Self::Enriched(form, _) => format!("{form:?} enriched"),
        };
        f.write_str(&name.to_lowercase())
    }
}

impl Form {
    /// The tuned covariance, and its loss.
    pub fn fit(self, view: View, found: &[Feature], data: &TrainingSet) -> (Covariance, f64) {
        let prior = if view == View::Physical { &CAUTIOUS } else { &VAGUE };
        let features = view.features(data);
        let curved = most_correlated(&features, |it| it.values(&data.x), &data.target, MOST_CURVED);
        // What the search found is expected to matter more than the rest together.
        let weights = |features: &[Feature], total: f64| {
            let others: Vec<Feature> = features.iter().filter(|it| !found.contains(it)).cloned().collect();
            let of_others = if found.is_empty() { total } else { 0.3 * total };
            [Weight::sharing(&others, of_others), Weight::sharing(found, total)].concat()
        };
        let slopes =
            |features| [weights(features, prior.slopes), vec![Weight::new(Feature::one(), 0.1)]].concat();
        let levels = data.columns.categories.clone().map(|at| Weight::new(Feature::category(at), 0.3));
        let scales = weights(&curved, prior.scales).into_iter().chain(levels).collect();
        let mut terms = vec![Term::linear(slopes(&features))];
        match self {
            Self::Linear => {}
            Self::Smooth => terms.push(Term::stationary(prior.smoothness, scales, 0.5)),
            Self::Varying => terms.push(Term::new(prior.smoothness, scales, slopes(&curved))),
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
        terms.extend(data.level_terms(&Weight::sharing(&[curved, data.sensitivities()].concat(), 0.1)));
        tuned(terms, prior, data, view == View::Physical)
    }
}

/// Adds the term for the prior's parameters, and tunes the covariance. Also gives its loss.
fn tuned(
    mut terms: Vec<Term>,
    prior: &Hyperprior,
    data: &TrainingSet,
    is_modulated: bool,
) -> (Covariance, f64) {
    terms.extend(data.parameter_term());
    let mut covariance =
        Covariance { deviations: prior.deviations, ..Covariance::new(terms).with_groups_of(data) };
    if is_modulated {
        let features = View::Logarithmic.features(data);
        let features = most_correlated(&features, |it| it.values(&data.x), &data.target, MOST_CURVED);
        let factor = MODULATION / (features.len() as f64).sqrt();
        covariance.amplitude =
            Modulation::new(features.into_iter().map(|it| it.confined(&data.x, factor)).collect());
        covariance.noise_level = covariance.amplitude.clone();
    }
    let loss = covariance.fit(data, prior.evaluations);
    (covariance, loss)
}

impl TrainingSet {
    /// For each category, an offset and these `slopes` that differ from level to level (random effects).
    pub(super) fn level_terms(&self, slopes: &[Weight]) -> Vec<Term> {
        let term = |column| {
            let slopes = [slopes, &[Weight::new(Feature::one(), 0.1)]].concat();
            // At this scale, rows of different levels are uncorrelated.
            Term::new(Shape::Gaussian, vec![Weight::new(Feature::category(column), 1e4)], slopes)
        };
        self.columns.categories.clone().map(term).collect()
    }

    /// The prior's derivatives by its parameters, each of unit size. As slopes of a level, they let the level
    /// have values of its own.
    fn sensitivities(&self) -> Vec<Feature> {
        let feature = |at| {
            let size = mean_square(&self.x.column(at).collect::<Vec<_>>()).sqrt();
            size.is_normal().then(|| Feature::scaled_column(at, 1.0 / size))
        };
        (self.columns.categories.end..self.x.width()).filter_map(feature).take(MOST_CURVED).collect()
    }

    /// The effect of a change in the prior's parameters, to first order. It must be the last term.
    pub(super) fn parameter_term(&self) -> Option<Term> {
        let columns = (self.columns.categories.end..).zip(&self.columns.parameter_scales);
        let slopes: Vec<_> =
            columns.map(|(at, &scale)| Weight::new(Feature::scaled_column(at, scale), 0.5)).collect();
        (!slopes.is_empty()).then(|| Term { is_physical: true, ..Term::linear(slopes) })
    }
}
