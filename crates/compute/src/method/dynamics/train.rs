//! Trains a network through the integrator by Levenberg–Marquardt, together with the equations' parameters.

use super::Training;
use super::calibrate::calibrate;
use super::fitter::{Fitter, correlation_length};
use super::levenberg::Levenberg;
use super::model::Dynamics;
use super::network::{Network, reads_physics, starts_at_physics};
use crate::Result;
use crate::data::rows::Matrix;
use crate::linalg::{mean, mean_square};
use crate::net::architecture::Architecture;
use crate::seed::Stream;
use crate::task::ode::TIME;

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
/// However slowly the residuals drift, at least this many of them count as independent.
const FEWEST_INDEPENDENT: f64 = 100.0;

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
    (0..MEMBERS).map(|member| train(fitter, base, architecture, training, member)).collect()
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
    let (units, rates) = if is_guided { scales_of_run(fitter, base) } else { scales_of_data(fitter) };
    let sizes = base.values[..ode.free.len()].iter().map(|it| or_one(it.abs())).collect();
    let network =
        Network { architecture: architecture.to_string(), hidden: training.hidden, units, rates, sizes };
    let weights = network.initial_weights(
        ode,
        &mut Stream::new(fitter.seed, "ode weights", fitter.retrain * MEMBERS as u64 + member as u64),
    );
    let mut model =
        Dynamics { network: Some(network), values: [&base.values[..], &weights].concat(), ..base.clone() };
    // On whole runs alone, a network can fit its one record by making the system nearly unstable, and
    // then fails on any other. So it first learns to predict a few samples ahead.
    let (third, is_new) = (training.steps.div_ceil(3), !(ode.has_physics && starts_at_physics(architecture)));
    if is_new {
        for horizon in fitter.horizons(WINDOW).take(3) {
            model = regularised(&fitter.in_windows(horizon), model, &weights, third);
        }
        return regularised(fitter, model, &weights, training.steps);
    }
    model = regularised(&fitter.in_windows(WINDOW), model, &weights, training.steps - third);
    regularised(fitter, model, &weights, third)
}

/// Bayesian regularisation: the weights have a normal prior about their starts, and the residuals say how
/// much noise there is and how many of them are independent.
fn regularised(fitter: &Fitter, mut model: Dynamics, anchors: &[f64], steps: usize) -> Dynamics {
    let (system, mut optimiser) = (model.system(fitter.ode), Levenberg::new(&model.values, anchors));
    let problem = fitter.problem(&model, &system, TOLERANCE);
    for done in (0..steps).step_by(STEPS_A_ROUND) {
        let residuals = problem.residuals(&model.values);
        let all = residuals.concat();
        let length = correlation_length(&residuals).min((all.len() as f64 / FEWEST_INDEPENDENT).max(1.0));
        let decay = mean_square(&all) * length * PRECISION;
        let gains = (done..steps)
            .take(STEPS_A_ROUND)
            .map_while(|_| optimiser.step(&problem, &mut model.values, decay));
        if gains.sum::<f64>() < LEAST_GAIN && done > 0 {
            break;
        }
    }
    model
}

type Scales = (Vec<[f64; 2]>, Vec<f64>);

/// The units of the states and inputs, and the rates of the states, in the base model's free runs.
fn scales_of_run(fitter: &Fitter, base: &Dynamics) -> Scales {
    match fitter.states(base).ok().filter(|states| states.values().iter().all(|it| it.is_finite())) {
        Some(states) => scales(fitter, &states),
        None => scales_of_data(fitter),
    }
}

/// The same from the measurements alone. A state that is not measured takes its unit from its
/// starting values, and moves as briskly as the measured ones.
fn scales_of_data(fitter: &Fitter) -> Scales {
    let (ode, still) = (fitter.ode, fitter.ode.without_physics());
    let held = Fitter { ode: &still, ..fitter.clone() }.states(&Dynamics::given(ode, None));
    let mut states = held.unwrap_or_else(|_| Matrix::zeros(fitter.rows.len(), ode.states()));
    for (row, _) in fitter.samples().enumerate().filter(|&(_, sample)| sample > 0) {
        ode.measured
            .iter()
            .zip(fitter.rows.y.row(row))
            .for_each(|(&state, &it)| states.row_mut(row)[state] = it);
    }
    let (mut units, mut rates) = scales(fitter, &states);
    let pace = mean(&ode.measured.iter().map(|&state| rates[state] / units[state][1]).collect::<Vec<_>>());
    for state in (0..ode.states()).filter(|state| !ode.measured.contains(state)) {
        units[state][1] = or_one(mean_square(&states.column(state).collect::<Vec<_>>()).sqrt()).max(1.0);
        rates[state] = pace * units[state][1];
    }
    (units, rates)
}

/// Gaps in `states` are passed over.
fn scales(fitter: &Fitter, states: &Matrix) -> Scales {
    let (x, samples) = (&fitter.rows.inputs.x, fitter.samples().collect::<Vec<_>>());
    let seen = states.beside(&x.columns(fitter.ode.input_columns()));
    let unit = |column| {
        let known: Vec<f64> = seen.column(column).filter(|it| it.is_finite()).collect();
        let centre = mean(&known);
        let spread = mean_square(&known.iter().map(|it| it - centre).collect::<Vec<_>>()).sqrt();
        [centre, if spread > 1e-9 * centre.abs() { spread } else { or_one(centre.abs()) }]
    };
    let units: Vec<[f64; 2]> = (0..seen.width()).map(unit).collect();
    let duration = or_one(
        (1..x.height())
            .filter(|&row| samples[row] > 0)
            .map(|row| x.row(row)[TIME] - x.row(row - 1)[TIME])
            .sum(),
    );
    let rate = |state: usize| {
        let known: Vec<usize> = (0..x.height()).filter(|&row| states.row(row)[state].is_finite()).collect();
        let pairs = known.windows(2).filter(|pair| pair[1] - pair[0] <= samples[pair[1]]);
        let slopes = pairs.map(|pair| {
            (states.row(pair[1])[state] - states.row(pair[0])[state])
                / (x.row(pair[1])[TIME] - x.row(pair[0])[TIME])
        });
        mean_square(&slopes.filter(|it| it.is_finite()).collect::<Vec<_>>())
            .sqrt()
            .max(units[state][1] / duration)
    };
    let rates = (0..states.width()).map(rate).collect();
    (units, rates)
}

fn or_one(size: f64) -> f64 {
    if size.is_normal() { size } else { 1.0 }
}
