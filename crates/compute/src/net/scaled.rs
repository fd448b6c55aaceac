//! A network as `protocol = "tuned"` starts it: on preprocessed columns, with scaled targets, and
//! predicting the prior, or else the mean, before its first step.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::architecture::{Architecture, Link, Op, State};
use super::batch::operands_of_prior;
use super::build::HiddenLayers;
use super::probe::probe_physics;
use super::{Input, InputColumns, InputTransform, Network, Operand, Preprocessing, Units};
use crate::data::rows::Rows;
use crate::kernel::Weights;
use crate::seed::Stream;
use crate::task::Task;

/// The prior's mean error is taken out as an offset once it is this many standard errors.
const OFFSET: f64 = 4.0;
/// A physics edge may depart from the prior by this many times the largest training error.
const DEPARTURE: f64 = 3.0;
/// Layers on the inputs start this much steeper than others, so that they can soon form sharp features.
const INPUT_GAIN: f64 = 2.0;

pub const PRIOR_SKIP: Link = Link::new(State::Output, Op::Skip, State::Prior);

/// The units and the inputs that all networks on some training rows share.
pub struct Scaling<'a> {
    task: &'a dyn Task,
    rows: &'a Rows,
    pub units: Units,
    inputs: Mutex<BTreeMap<(InputColumns, Preprocessing), (Input, InputTransform)>>,
}

impl<'a> Scaling<'a> {
    /// For graphs that are made of `links`. The prior of `rows` is the one that `parameters` give.
    ///
    /// An operand that the prior has above zero on every row may fall by the share `operand_fall` of
    /// its size. A mass or a length that is let through zero tends to meet a pole.
    pub fn new(
        task: &'a dyn Task,
        rows: &'a Rows,
        parameters: Vec<f64>,
        links: &[Link],
        operand_fall: f64,
    ) -> Self {
        let has_physics = links.iter().any(|link| link.op == Op::Physics);
        let mut units = Units { parameters, ..units(rows, has_physics || links.contains(&PRIOR_SKIP)) };
        if let Some(physics) = task.physics().filter(|_| has_physics) {
            let of_prior = operands_of_prior(physics, &rows.inputs.x);
            let fall = |at| of_prior.column(at).all(|value| value > 0.0).then_some(operand_fall);
            units.operands =
                (0..physics.operands()).map(|at| Operand { spread: 1.0, fall: fall(at) }).collect();
            probe_physics(task, physics, rows, &mut units);
            let errors = rows.errors();
            let sizes =
                errors.values().iter().zip(units.scale.iter().cycle()).map(|(error, scale)| error / scale);
            let largest = sizes.fold(1.0, |most, size| size.abs().max(most));
            units.largest_departure = Some((DEPARTURE * largest).min(1e6) as f32);
        }
        Self { task, rows, units, inputs: Mutex::default() }
    }

    /// A skip from the prior becomes the origin of the units; every other link becomes an edge.
    pub fn network(
        &self,
        architecture: &Architecture,
        layers: HiddenLayers,
        preprocessing: Preprocessing,
        stream: &mut Stream,
    ) -> Network {
        let mut inputs = self.inputs.lock().expect("no panic occurs under this lock");
        let input = |state: State, source: InputColumns| {
            // The second copy of x is never whitened, so that a graph can read x in both forms.
            let preprocessing = if state == State::X2 { Preprocessing::Standardise } else { preprocessing };
            let fit = || InputTransform::fit(source, preprocessing, self.task, &self.rows.inputs);
            inputs.entry((source, preprocessing)).or_insert_with(fit).0.clone()
        };
        let network =
            layers.wire(&architecture.without(PRIOR_SKIP), input, self.task, |link, inputs, outputs| {
                let gain = if link.source.is_hidden() { 1.0 } else { INPUT_GAIN };
                let bound =
                    if link.node == State::Output { 0.0 } else { gain / (inputs.max(1) as f64).sqrt() };
                Weights::from_fn(inputs, outputs, |_, _| stream.uniform(-bound, bound) as f32)
            });
        let transform =
            |input: &Input| inputs.values().find(|known| known.0 == *input).map(|known| known.1.clone());
        let transforms = network.inputs.iter().filter_map(transform).collect();
        Network { units: Some(Units { transforms, ..self.units.clone() }), ..network }
    }
}

/// Units in which each weighted target has a root mean square of one.
fn units(rows: &Rows, from_prior: bool) -> Units {
    let targets = if from_prior { rows.errors() } else { rows.y.clone() };
    let centre_and_scale = |output| {
        let shares: Vec<f64> =
            (0..rows.len()).map(|row| rows.weight(row, output) * rows.weight(row, output)).collect();
        let average = |of: &dyn Fn(f64) -> f64| {
            targets.column(output).zip(&shares).map(|(value, share)| share * of(value)).sum::<f64>()
                / shares.iter().sum::<f64>()
        };
        let spread_about = |centre: f64| average(&|value| (value - centre) * (value - centre)).sqrt();
        let middle = average(&|value| value);
        // A bias that could be chance is left to the network, whose weight decay draws it toward the prior.
        let is_chance = middle.abs() * (rows.len() as f64).sqrt() <= OFFSET * spread_about(middle);
        let has_prior = from_prior && rows.inputs.prior.column(output).any(|prior| prior != 0.0);
        let centre = if has_prior && is_chance { 0.0 } else { middle };
        // Anything finer is rounding error, and a constant target must not divide by zero.
        let finest = 1e-14 * rows.y.column(output).fold(1e-130, |most, y| y.abs().max(most));
        (centre, spread_about(centre).max(finest))
    };
    let (centre, scale) = (0..targets.width()).map(centre_and_scale).unzip();
    Units { from_prior, centre, scale, ..Units::default() }
}
