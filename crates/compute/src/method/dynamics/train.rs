//! Trains a network through the integrator by Levenberg–Marquardt, together with the equations' parameters.

use super::Training;
use super::calibrate::calibrate;
use super::drift::redundancy;
use super::fitter::Fitter;
use super::layers::{reads_physics, starts_at_physics};
use super::levenberg::{Levenberg, Prior};
use super::model::Dynamics;
use super::network::Network;
use super::scales::{or_one, scales_of_data, scales_of_run};
use crate::Result;
use crate::linalg::mean_square;
use crate::net::architecture::Architecture;
use crate::seed::Stream;

pub(super) const MEMBERS: usize = 5;
/// The integrator's tolerance in training.
const TOLERANCE: f64 = 1e-4;
/// The samples in a window of multiple shooting.
const WINDOW: usize = 4;
/// One over the variance of a weight's prior.
const PRECISION: f64 = 3.0;
/// The weight decay is set anew after this many steps.
const STEPS_A_ROUND: usize = 5;
/// Training ends after a round that lowers the loss by less than this share.
const LEAST_GAIN: f64 = 0.002;
/// Inputs mostly act linearly, so they reach the network this many times as weakly as the states.
const INPUT_WIDTH: f64 = 3.0;

/// The model to which a network is added: the calibrated equations, if it reads them.
pub(super) fn base(fitter: &Fitter, reads_physics: bool) -> Result<Dynamics> {
    if reads_physics && fitter.ode.has_physics {
        calibrate(fitter)
    } else {
        Ok(Dynamics::given(fitter.ode, fitter.substeps))
    }
}

/// Networks that fit the training runs equally well differ elsewhere, so several are trained.
pub(super) fn ensemble(
    fitter: &Fitter,
    base: &Dynamics,
    architecture: &Architecture,
    training: Training,
) -> Vec<Dynamics> {
    fitter.parallel.map(0..MEMBERS, |member| train(fitter, base, architecture, training, member))
}

pub(super) fn train(
    fitter: &Fitter,
    base: &Dynamics,
    architecture: &Architecture,
    training: Training,
    member: usize,
) -> Dynamics {
    let ode = fitter.ode;
    let is_guided = ode.has_physics && reads_physics(architecture);
    let (mut units, rates) = if is_guided { scales_of_run(fitter, base) } else { scales_of_data(fitter) };
    units[ode.states()..].iter_mut().for_each(|[_, spread]| *spread *= INPUT_WIDTH);
    let sizes = base.values[..ode.free.len()].iter().map(|it| or_one(it.abs())).collect();
    let network =
        Network { architecture: architecture.to_string(), hidden: training.hidden, units, rates, sizes };
    let mut stream = Stream::new(fitter.seed, "ode weights", fitter.retrain * MEMBERS as u64 + member as u64);
    let (weights, of_weights) = network.initial_weights(ode, &mut stream);
    // Left free, the base model's values give their work away to the network, which does not carry it on
    // beyond the training runs.
    let own = base.values.iter().map(|it| or_one(it.abs()));
    let prior = Prior {
        centres: [&base.values[..], &of_weights.centres].concat(),
        spreads: own.chain(of_weights.spreads).collect(),
    };
    let start =
        Dynamics { network: Some(network), values: [&base.values[..], &weights].concat(), ..base.clone() };
    // On whole runs alone, a network can fit its one record by making the system nearly unstable, and
    // then fails on any other. So it first learns to predict a few samples ahead.
    let (third, is_new) = (training.steps.div_ceil(3), !(ode.has_physics && starts_at_physics(architecture)));
    if is_new {
        let in_windows =
            |model, horizon| regularised(&fitter.in_windows(horizon), model, &prior, third, redundancy);
        let model = fitter.horizons(WINDOW).take(3).fold(start, in_windows);
        return regularised(fitter, model, &prior, training.steps, redundancy);
    }
    // A strong prior would stop the network before it has found anything, so at first every residual
    // counts as independent. Whole runs then take back what they do not support.
    let model =
        regularised(&fitter.in_windows(WINDOW), start.clone(), &prior, training.steps - third, |_| 1.0);
    let model = regularised(fitter, model, &prior, third, redundancy);
    // Windows start from noisy measurements, which can mislead for good.
    if fitter.loss(&model) <= fitter.loss(base) {
        model
    } else {
        regularised(fitter, start, &prior, third, redundancy)
    }
}

/// Bayesian regularisation: the weights have a normal prior about their centres, and the residuals say how
/// much noise there is and how many of them are independent.
fn regularised(
    fitter: &Fitter,
    mut model: Dynamics,
    prior: &Prior,
    steps: usize,
    redundancy: fn(&[Vec<f64>]) -> f64,
) -> Dynamics {
    let (system, mut optimiser) = (model.system(fitter.ode), Levenberg::new(prior));
    let problem = fitter.problem(&model, &system, TOLERANCE);
    for done in (0..steps).step_by(STEPS_A_ROUND) {
        let residuals = problem.residuals(&model.values);
        let decay = mean_square(&residuals.concat()) * redundancy(&residuals) * PRECISION;
        let gains = (done..steps)
            .take(STEPS_A_ROUND)
            .map_while(|_| optimiser.step(&problem, &mut model.values, decay));
        if gains.sum::<f64>() < LEAST_GAIN && done > 0 {
            break;
        }
    }
    model
}
