//! The units in which a network sees the states and inputs, and gives the derivatives.

use super::fitter::Fitter;
use super::model::Dynamics;
use crate::data::rows::Matrix;
use crate::linalg::{mean, mean_square};
use crate::task::ode::TIME;

type Scales = (Vec<[f64; 2]>, Vec<f64>);

/// The units of the states and inputs, and the rates of the states, in the base model's free runs.
pub(super) fn scales_of_run(fitter: &Fitter, base: &Dynamics) -> Scales {
    let of_data = scales_of_data(fitter);
    let Some(states) = fitter.states(base).ok().filter(|it| it.values().iter().all(|it| it.is_finite()))
    else {
        return of_data;
    };
    let (mut units, mut rates) = scales(fitter, &states);
    // Wrong equations may hardly move a state that is measured to move a lot.
    for &state in &fitter.ode.measured {
        rates[state] *= (of_data.0[state][1] / units[state][1]).max(1.0);
        units[state] = of_data.0[state];
    }
    (units, rates)
}

/// The same from the measurements alone. A state that is not measured takes its unit from its
/// starting values, and moves as briskly as the measured ones.
pub(super) fn scales_of_data(fitter: &Fitter) -> Scales {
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

pub(super) fn or_one(size: f64) -> f64 {
    if size.is_normal() { size } else { 1.0 }
}
