//! An ensemble: one candidate kernel with several sets of hyperparameters, whose predictions are averaged.

use super::fold_ensemble::FoldedData;
use crate::data::rows::Matrix;
use crate::gp::{Candidate, Conditioned, Covariance, Gp, search};
use crate::linalg::{dot, mean};
use crate::seed::Stream;

const SAMPLED_ROWS: usize = 256;
pub const DRAWS: usize = 20;
const DRAWS_OF_PARAMETERS: usize = 5;

/// Whether hyperparameters are drawn from their posterior, and not tuned on folds. With many rows the
/// posterior is too narrow to matter, and the importance weights are those of a single output.
pub fn samples(outputs: usize, rows: usize) -> bool {
    outputs == 1 && rows <= SAMPLED_ROWS
}

pub struct Ensemble {
    pub candidate: Candidate,
    /// Each with its share.
    pub gps: Vec<(f64, Gp)>,
    /// The hyperparameters that stand for all the others.
    pub typical: Covariance,
    /// For each member of the cluster, the held-out errors on the last rows.
    pub errors: Matrix,
}

impl Ensemble {
    /// With hyperparameters drawn from their posterior. `None` if a covariance is too ill-conditioned to use.
    ///
    /// The draws have seen every row. Importance sampling undoes that in the held-out errors (Gelfand, Dey
    /// and Chang, 1992): for each row, it favours the draws that predict the row worst.
    pub fn sampled(candidate: Candidate, folded: &FoldedData, stream: &mut Stream) -> Option<Self> {
        let likeliest = candidate.fit(&folded.data, || search(&folded.data));
        let draws = likeliest.draws(
            &folded.data,
            if candidate == Candidate::Parameters { DRAWS_OF_PARAMETERS } else { DRAWS },
            stream,
        );
        let mut typical = likeliest;
        let parameters: Vec<Vec<f64>> = draws.iter().map(Covariance::parameters).collect();
        let mean_of = |at: usize| mean(&parameters.iter().map(|draw| draw[at]).collect::<Vec<_>>());
        typical.set_parameters(&(0..parameters[0].len()).map(mean_of).collect::<Vec<_>>());

        let conditioned = draws.into_iter().map(|draw| draw.condition(&folded.data, &folded.targets));
        let conditioned = conditioned.collect::<Option<Vec<_>>>()?;
        let weights: Vec<Vec<f64>> =
            (0..folded.data.len()).map(|row| importance(&conditioned, row)).collect();
        let errors = Matrix::from_fn(folded.targets.height(), folded.data.len(), |member, row| {
            dot(&weights[row], &conditioned.iter().map(|it| it.errors.row(member)[row]).collect::<Vec<_>>())
        });
        // Neighbouring draws are alike, so every second one predicts about as well, in half the time.
        Self::new(candidate, conditioned.into_iter().rev().step_by(2).collect(), typical, errors)
    }

    /// With equal shares. `None` if an error is not finite.
    pub fn new(
        candidate: Candidate,
        members: Vec<Conditioned>,
        typical: Covariance,
        errors: Matrix,
    ) -> Option<Self> {
        let share = 1.0 / members.len() as f64;
        let gps = members.into_iter().map(|each| (share, each.gp)).collect();
        errors.values().iter().all(|error| error.is_finite()).then_some(Self {
            candidate,
            gps,
            typical,
            errors,
        })
    }
}

/// Each draw's weight for a row: one over its predictive density, truncated as Ionides (2008) advises.
fn importance(draws: &[Conditioned], row: usize) -> Vec<f64> {
    let loss = |draw: &Conditioned| {
        let (error, variance) = (draw.errors.row(0)[row], draw.variances[row]);
        0.5 * (error * error / variance + libm::log(variance))
    };
    let greatest = draws.iter().map(loss).fold(f64::MIN, f64::max);
    let weights: Vec<f64> = draws.iter().map(|draw| libm::exp(loss(draw) - greatest)).collect();
    let most = mean(&weights) * (weights.len() as f64).sqrt();
    let total: f64 = weights.iter().map(|weight| weight.min(most)).sum();
    weights.into_iter().map(|weight| weight.min(most) / total).collect()
}
