//! Stepwise search for a covariance of few features.
//!
//! The covariance is a term whose slopes vary smoothly, plus a linear one. Each step screens the
//! whole dictionary, tunes the most promising additions, and takes the best. The result is the subset
//! whose marginal likelihood is highest once its features are paid for.

use super::covariance::{Covariance, Shape, Term, Weight};
use super::dictionary::{Tier, dictionary};
use super::feature::Feature;
use super::screen::Screen;
use super::training_set::TrainingSet;
use crate::linalg::highest;

/// The terms that follow these are for categories and for the prior's parameters.
const SEARCHED_TERMS: usize = 2;
const MOST_STEPS: usize = 10;
/// The search ends after this many steps in a row without a gain.
const PATIENCE: usize = 2;
const EVALUATIONS: usize = 15;
/// The penalty of a feature that is already in use in its other role, and of another shape.
const SMALL_PENALTY: f64 = 1.0;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// The slopes vary with it.
    Scale,
    /// It has a slope in both terms.
    Slope,
}

#[derive(Clone)]
struct Choice {
    feature: Feature,
    role: Role,
    penalty: f64,
}

#[derive(Clone)]
struct Subset {
    covariance: Covariance,
    choices: Vec<Choice>,
    loss: f64,
}

pub fn search(data: &TrainingSet) -> Covariance {
    let tiers = dictionary(data);
    let searched = vec![Term::stationary(Shape::Matern52, Vec::new(), 0.1); SEARCHED_TERMS];
    let covariance =
        Covariance::new([searched, data.level_terms(&[]), Vec::from_iter(data.parameter_term())].concat());
    let mut current = Subset { covariance, choices: Vec::new(), loss: 0.0 }.tuned(data);
    let (mut leader, mut idle) = (current.clone(), 0);
    for _ in 0..MOST_STEPS {
        let Some(grown) = current.grown(&tiers, data) else { break };
        current = grown.pruned(data);
        idle += 1;
        if current.score() < leader.score() - 0.1 {
            (leader, idle) = (current.clone(), 0);
        } else if idle == PATIENCE {
            break;
        }
    }
    let reshaped = [Shape::Gaussian, Shape::Matern32].map(|shape| leader.with_shape(shape).tuned(data));
    best_of(reshaped.into(), 1)
        .pop()
        .filter(|other| other.score() < leader.score())
        .unwrap_or(leader)
        .covariance
}

impl Covariance {
    /// The features that [`search`] chose for it.
    pub fn searched_features(&self) -> Vec<Feature> {
        let mut features = Vec::new();
        for Weight { feature, .. } in self.terms[0].scales.iter().chain(&self.terms[0].slopes) {
            if *feature != Feature::one() && !features.contains(feature) {
                features.push(feature.clone());
            }
        }
        features
    }
}

impl Subset {
    fn score(&self) -> f64 {
        self.loss + self.covariance.penalty
    }

    fn tuned(mut self, data: &TrainingSet) -> Self {
        self.loss = self.covariance.fit(data, EVALUATIONS);
        self
    }

    fn estimated(mut self, data: &TrainingSet) -> Self {
        self.loss = self.covariance.rough_loss(data);
        self
    }

    fn with_shape(&self, shape: Shape) -> Self {
        let mut subset = self.clone();
        subset.covariance.terms[0].shape = shape;
        subset.covariance.penalty += SMALL_PENALTY;
        subset
    }

    /// `None` if the feature has that role already.
    fn with(&self, tier: &Tier, at: usize, role: Role, strength: f64) -> Option<Self> {
        let feature = &tier.features[at];
        let mut uses = self.choices.iter().filter(|choice| choice.feature == *feature).peekable();
        let penalty = if uses.peek().is_some() { SMALL_PENALTY } else { tier.penalty };
        if uses.any(|choice| choice.role == role) {
            return None;
        }
        let mut subset = self.clone();
        let weight = Weight { logarithm: libm::log(strength), ..Weight::new(feature.clone(), 0.1) };
        match role {
            Role::Scale => subset.covariance.terms[0].scales.push(weight),
            Role::Slope => subset.covariance.terms[..SEARCHED_TERMS]
                .iter_mut()
                .for_each(|term| term.slopes.push(weight.clone())),
        }
        subset.covariance.penalty += penalty;
        subset.choices.push(Choice { feature: feature.clone(), role, penalty });
        Some(subset)
    }

    fn without(&self, at: usize) -> Self {
        let mut subset = self.clone();
        let Choice { feature, role, penalty } = subset.choices.remove(at);
        for term in &mut subset.covariance.terms[..SEARCHED_TERMS] {
            let weights = if role == Role::Scale { &mut term.scales } else { &mut term.slopes };
            weights.retain(|weight| weight.feature != feature);
        }
        subset.covariance.penalty -= penalty;
        subset
    }

    /// The best subset with one feature more.
    fn grown(&self, tiers: &[Tier], data: &TrainingSet) -> Option<Self> {
        let screen = Screen::new(&self.covariance, data)?;
        let guess = |tier, at, role, strength| Some(self.with(tier, at, role, strength)?.estimated(data));
        let (mut scales, mut slopes) = (Vec::new(), Vec::new());
        for tier in tiers {
            for at in highest(&screen.scale_gains(&tier.values), 8) {
                let subsets = [0.03, 0.4].map(|strength| guess(tier, at, Role::Scale, strength));
                scales.extend(best_of(subsets.into_iter().flatten().collect(), 1));
            }
            let (gains, strengths) = screen.slope_gains(&tier.values);
            slopes.extend(
                highest(&gains, 2).into_iter().filter_map(|at| guess(tier, at, Role::Slope, strengths[at])),
            );
        }
        let finalists = best_of(scales, 3).into_iter().chain(best_of(slopes, 2));
        best_of(finalists.map(|subset| subset.tuned(data)).collect(), 1).pop()
    }

    /// Drops the earlier features that the newest has made needless.
    fn pruned(mut self, data: &TrainingSet) -> Self {
        loop {
            let subsets = (0..self.choices.len() - 1).map(|at| self.without(at).estimated(data));
            match best_of(subsets.collect(), 1).pop().map(|subset| subset.tuned(data)) {
                Some(subset) if subset.score() < self.score() => self = subset,
                _ => return self,
            }
        }
    }
}

fn best_of(mut subsets: Vec<Subset>, count: usize) -> Vec<Subset> {
    subsets.retain(|subset| subset.loss.is_finite());
    subsets.sort_by(|a, b| a.score().total_cmp(&b.score()));
    subsets.truncate(count);
    subsets
}
