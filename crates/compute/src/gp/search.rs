//! Stepwise search for a covariance of few features.
//!
//! The covariance is a term whose slopes vary smoothly, plus a linear one. Each step screens the
//! whole dictionary, tunes the most promising additions, and takes the best. The result is the draft
//! whose marginal likelihood is highest once its features are paid for.

use super::covariance::{Covariance, Shape, Term, Weight};
use super::dictionary::{Shelf, dictionary};
use super::feature::Feature;
use super::sample::Sample;
use super::screen::Screen;
use crate::linalg::highest;

const MOST_STEPS: usize = 10;
/// The search ends after this many steps in a row without a gain.
const PATIENCE: usize = 2;
const EVALUATIONS: usize = 15;
/// The price of a feature that is already in use in its other role, and of another shape.
const SMALL_PRICE: f64 = 1.0;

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
    price: f64,
}

#[derive(Clone)]
struct Draft {
    covariance: Covariance,
    choices: Vec<Choice>,
    loss: f64,
}

pub fn search(sample: &Sample) -> Covariance {
    let shelves = dictionary(sample);
    let covariance = Covariance::new(vec![Term::stationary(Shape::Matern52, Vec::new(), 0.1); 2]);
    let mut current = Draft { covariance, choices: Vec::new(), loss: 0.0 }.tuned(sample);
    let (mut leader, mut idle) = (current.clone(), 0);
    for _ in 0..MOST_STEPS {
        let Some(grown) = current.grown(&shelves, sample) else { break };
        current = grown.pruned(sample);
        idle += 1;
        if current.score() < leader.score() - 0.1 {
            (leader, idle) = (current.clone(), 0);
        } else if idle == PATIENCE {
            break;
        }
    }
    let reshaped = [Shape::Gaussian, Shape::Matern32].map(|shape| leader.with_shape(shape).tuned(sample));
    leading(reshaped.into(), 1)
        .pop()
        .filter(|other| other.score() < leader.score())
        .unwrap_or(leader)
        .covariance
}

impl Draft {
    fn score(&self) -> f64 {
        self.loss + self.covariance.price
    }

    fn tuned(mut self, sample: &Sample) -> Self {
        self.loss = self.covariance.fit(sample, EVALUATIONS);
        self
    }

    fn guessed(mut self, sample: &Sample) -> Self {
        self.loss = self.covariance.rough_loss(sample);
        self
    }

    fn with_shape(&self, shape: Shape) -> Self {
        let mut draft = self.clone();
        draft.covariance.terms[0].shape = shape;
        draft.covariance.price += SMALL_PRICE;
        draft
    }

    /// `None` if the feature has that role already.
    fn with(&self, shelf: &Shelf, at: usize, role: Role, strength: f64) -> Option<Self> {
        let feature = &shelf.features[at];
        let mut uses = self.choices.iter().filter(|choice| choice.feature == *feature).peekable();
        let price = if uses.peek().is_some() { SMALL_PRICE } else { shelf.price };
        if uses.any(|choice| choice.role == role) {
            return None;
        }
        let mut draft = self.clone();
        let weight = Weight { logarithm: libm::log(strength), ..Weight::new(feature.clone(), 0.1) };
        match role {
            Role::Scale => draft.covariance.terms[0].scales.push(weight),
            Role::Slope => {
                draft.covariance.terms.iter_mut().for_each(|term| term.slopes.push(weight.clone()))
            }
        }
        draft.covariance.price += price;
        draft.choices.push(Choice { feature: feature.clone(), role, price });
        Some(draft)
    }

    fn without(&self, at: usize) -> Self {
        let mut draft = self.clone();
        let Choice { feature, role, price } = draft.choices.remove(at);
        for term in &mut draft.covariance.terms {
            let weights = if role == Role::Scale { &mut term.scales } else { &mut term.slopes };
            weights.retain(|weight| weight.feature != feature);
        }
        draft.covariance.price -= price;
        draft
    }

    /// The best draft with one feature more.
    fn grown(&self, shelves: &[Shelf], sample: &Sample) -> Option<Self> {
        let screen = Screen::new(&self.covariance, sample)?;
        let guess = |shelf, at, role, strength| Some(self.with(shelf, at, role, strength)?.guessed(sample));
        let (mut scales, mut slopes) = (Vec::new(), Vec::new());
        for shelf in shelves {
            for at in highest(&screen.scale_gains(&shelf.values), 8) {
                let drafts = [0.03, 0.4].map(|strength| guess(shelf, at, Role::Scale, strength));
                scales.extend(leading(drafts.into_iter().flatten().collect(), 1));
            }
            let (gains, strengths) = screen.slope_gains(&shelf.values);
            slopes.extend(
                highest(&gains, 2).into_iter().filter_map(|at| guess(shelf, at, Role::Slope, strengths[at])),
            );
        }
        let finalists = leading(scales, 3).into_iter().chain(leading(slopes, 2));
        leading(finalists.map(|draft| draft.tuned(sample)).collect(), 1).pop()
    }

    /// Drops the earlier features that the newest has made needless.
    fn pruned(mut self, sample: &Sample) -> Self {
        loop {
            let drafts = (0..self.choices.len() - 1).map(|at| self.without(at).guessed(sample));
            match leading(drafts.collect(), 1).pop().map(|draft| draft.tuned(sample)) {
                Some(draft) if draft.score() < self.score() => self = draft,
                _ => return self,
            }
        }
    }
}

fn leading(mut drafts: Vec<Draft>, count: usize) -> Vec<Draft> {
    drafts.retain(|draft| draft.loss.is_finite());
    drafts.sort_by(|a, b| a.score().total_cmp(&b.score()));
    drafts.truncate(count);
    drafts
}
