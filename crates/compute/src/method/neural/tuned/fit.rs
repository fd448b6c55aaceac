//! From graphs to a model: a weighted average of their networks as they were after each stage.

use super::Tuned;
use super::validation::{Candidate, CrossValidation, FOLDS};
use crate::learner::{Fit, Job, Observer, Progress};
use crate::linalg::{add_scaled, highest};
use crate::net::Network;
use crate::net::architecture::Architecture;
use crate::net::schedule::ticks;

/// Folds are used until they have held out this many rows.
pub(super) const HELD_OUT_ROWS: usize = 128;
/// The last stage follows only if the stage before it has a held-out loss within this factor of the least.
const OVERFITTING: f64 = 1.05;
/// Inputs may leave the training range by this share of it, over the share of the prior's squared
/// error that is left. A network that has found the law is thus trusted further than one that fits noise.
const MARGIN: f64 = 0.02;
const WIDEST_MARGIN: f64 = 4.0;

impl Tuned {
    pub fn fit(&self, graphs: &[Architecture], job: Job, observer: &mut dyn Observer) -> Fit {
        let links: Vec<_> = graphs.iter().flat_map(Architecture::links).copied().collect();
        self.with_scaling(&links, job, |job, scaling| {
            let validation = CrossValidation::new(self, job, scaling, HELD_OUT_ROWS);
            let stages = self.validated.len();
            let candidates =
                job.parallel.map(graphs, |graph| validation.compare_preprocessings(graph, stages));
            validation.ensemble(&candidates.into_iter().flatten().collect::<Vec<_>>(), observer)
        })
    }
}

impl CrossValidation<'_> {
    fn ensemble(&self, candidates: &[Candidate], observer: &mut dyn Observer) -> Fit {
        let scores = candidates.iter().flat_map(|candidate| &candidate.scores);
        let errors: Vec<&[f64]> = scores.map(|score| &score.errors[..]).collect();
        let weights = self.stack(&errors);

        let mut rest = &weights[..];
        let shares: Vec<&[f64]> =
            candidates.iter().map(|it| rest.split_off(..it.scores.len()).unwrap_or_default()).collect();
        let leader = highest(&shares.iter().map(|shares| shares.iter().sum()).collect::<Vec<_>>(), 1)[0];
        // Only a fit that nobody watches can train the leader beside the others.
        let is_watched = self.job.curve_points > 0;
        let others =
            (0..candidates.len()).filter(|&at| at != leader && shares[at].iter().any(|&it| it > 0.0));
        let mut refits = Vec::from_iter(
            is_watched.then(|| self.refit(leader, &candidates[leader], shares[leader], Some(&mut *observer))),
        );
        let unwatched = (!is_watched).then_some(leader).into_iter().chain(others);
        refits
            .extend(self.job.parallel.map(unwatched, |at| self.refit(at, &candidates[at], shares[at], None)));
        let progress = refits[0].1;
        let members: Vec<_> = refits.into_iter().flat_map(|(members, _)| members).collect();

        let mut network = Network::ensemble(&members);
        let margin = (MARGIN / self.unexplained(&errors, &weights)).min(WIDEST_MARGIN);
        network.units.iter_mut().flat_map(|units| &mut units.transforms).for_each(|it| it.widen(margin));
        if self.job.curve_points > 0 {
            observer.observe(progress, &network);
        }
        Fit { diverged: errors.is_empty(), epochs_run: Some(progress.epoch), ..Fit::of(network) }
    }

    /// The ensemble's held-out loss over the prior's.
    fn unexplained(&self, errors: &[&[f64]], weights: &[f64]) -> f64 {
        let mut sum = vec![0.0; self.errors_of_prior.len()];
        add_scaled(&mut sum, 1.0 - weights.iter().sum::<f64>(), &self.errors_of_prior);
        errors.iter().zip(weights).for_each(|(errors, &weight)| add_scaled(&mut sum, weight, errors));
        self.loss(&sum) / self.loss(&self.errors_of_prior)
    }

    /// Takes a candidate through its stages on all rows, and gives the network after each stage that has
    /// a share, with that share. It gives at least one network.
    fn refit(
        &self,
        number: usize,
        candidate: &Candidate,
        shares: &[f64],
        mut observer: Option<&mut dyn Observer>,
    ) -> (Vec<(f64, Network)>, Progress) {
        let mut members = Vec::new();
        let Tuned { validated, last, .. } = self.tuned;
        let used = shares.iter().rposition(|&share| share > 0.0).map_or(1, |at| at + 1);
        let mut plan: Vec<_> =
            (0..used).map(|at| (validated[at], shares.get(at).copied().unwrap_or(0.0))).collect();
        let top = validated.len() - 1;
        if shares.get(top).is_some_and(|&share| share > 0.0)
            && candidate.scores[top].loss < OVERFITTING * candidate.loss()
        {
            plan.iter_mut().for_each(|(_, share)| *share = 0.0);
            plan.push((*last, shares.iter().sum()));
        }

        // The curve's last point is the ensemble itself.
        let end: u64 = plan.iter().map(|(stage, _)| stage.steps).sum();
        let ticks = ticks(self.tuned.validated_steps(validated.len()) + last.steps, self.job.curve_points);
        let mut ticks = ticks.into_iter().filter(|&tick| tick < end).peekable();
        let rows: Vec<usize> = (0..self.job.train.len()).collect();
        let mut training = self.training(candidate, &rows, FOLDS + number);
        let mut finite = training.network().clone();
        for (at, &(stage, share)) in plan.iter().enumerate() {
            let is_finite = training.train(stage, self.job.cancel, |training| {
                if let (Some(observer), Some(_)) = (&mut observer, ticks.next_if_eq(&training.progress.step))
                {
                    observer.observe(training.progress, training.network());
                }
            });
            if !is_finite {
                // The stage is taken back, and the network before it stands in for all later ones.
                members.push((plan[at..].iter().map(|(_, share)| share).sum(), finite));
                return (members, training.progress);
            }
            finite = training.network().clone();
            if share > 0.0 || members.is_empty() && at + 1 == plan.len() {
                members.push((share, finite.clone()));
            }
        }
        (members, training.progress)
    }
}
