//! The backward pass against finite differences of the forward pass.

use super::architecture::Architecture;
use super::build::HiddenLayers;
use super::edge_pass::Gate;
use super::optimiser::StepCounter;
use super::pass::GradientOf;
use super::state::TrainingState;
use super::{Network, Objective, Operand, Operation, Units};
use crate::data::rows::{Matrix, Rows};
use crate::kernel::Activation;
use crate::kernel::adam::Rule;
use crate::seed::Stream;
use crate::task::Task;
use crate::testing::{job, simulated, task};

/// Not a whole number of vectors, so that padding is in play.
const ROWS: usize = 11;
const EVERY_OPERATION: &str =
    "h1 = fc_relu(x) + fc_relu(prior); h2 = fc_relu(both) + skip(h1); y = skip(prior) + fc(h1) + physics(h2)";
const PLAIN: Objective = Objective::Squared { penalty_weight: 0.0 };

/// Rows of numbers near 1, so that single precision can resolve a small change of the loss.
fn small_rows(name: &str) -> Rows {
    let (mut rows, mut stream) = (simulated(name, 1000, ROWS), Stream::new(0, "test", 0));
    for matrix in [&mut rows.inputs.x, &mut rows.inputs.prior] {
        *matrix = Matrix::from_fn(ROWS, matrix.width(), |_, _| stream.uniform(0.1, 1.0));
    }
    if name != "projectile" {
        rows.y = Matrix::from_fn(ROWS, rows.y.width(), |row, output| (row + output) as f64 / 30.0);
    }
    rows
}

struct Case<'a> {
    task: &'a dyn Task,
    rows: &'a Rows,
    network: Network,
    objective: Objective,
    normed: bool,
}

impl<'a> Case<'a> {
    fn new(task: &'a dyn Task, rows: &'a Rows, architecture: &Architecture, activation: Activation) -> Self {
        let mut network = HiddenLayers { hidden: 5, activation }.raw(architecture, job(task, rows), false);
        // Masses well away from the collision's pole.
        for edge in &mut network.graph.edges {
            if let Operation::Physics(weights) = &mut edge.operation {
                let (stride, bias) = (weights.stride(), weights.inputs());
                (2..4).for_each(|mass| weights.values[mass * stride + bias] += 3.0);
            }
        }
        Self { task, rows, network, objective: PLAIN, normed: false }
    }

    fn state(&self) -> TrainingState<'a> {
        let mut state =
            TrainingState::new(self.network.clone(), self.task, self.rows, self.objective, ROWS, self.normed);
        for norm in state.pass.edges.iter_mut().filter_map(|edge| edge.norm.as_mut()) {
            if norm.parameters.len() == 16 && norm.parameters[4] == 0.0 {
                norm.parameters[10..12].fill(3.0);
            }
        }
        state
    }

    /// Compares the slopes of the loss along every weight and every parameter of batch norm.
    fn check(&self) {
        let mut stepped = self.state();
        loss(&mut stepped);
        stepped.step(&StepCounter::new(Rule::Sgd).next_step(1.0, 0.0));
        let (mut state, mut checked) = (self.state(), 0);
        for at in 0..parameters(&mut state).count() {
            let start = *parameters(&mut state).nth(at).unwrap();
            let slope = start - *parameters(&mut stepped).nth(at).unwrap();
            // A kink may lie within one step, but hardly within all.
            let errors = [1e-2, 3e-3, 1e-3, 3e-4].map(|step| {
                let [above, below, _] = [step, -step, 0.0].map(|step| {
                    *parameters(&mut state).nth(at).unwrap() = start + step;
                    loss(&mut state)
                });
                ((above - below) / (2.0 * step) - slope).abs()
            });
            assert!(
                errors.iter().any(|&error| error < 1e-3 + 5e-3 * slope.abs()),
                "{at}: {slope}, off by {errors:?}"
            );
            checked += usize::from(slope.abs() > 0.01);
        }
        assert!(checked >= 10, "only {checked} slopes were large enough to tell");
    }
}

fn loss(state: &mut TrainingState) -> f32 {
    state.differentiate(&(0..ROWS as u32).collect::<Vec<_>>(), GradientOf::Weights)
}

fn parameters<'a>(state: &'a mut TrainingState) -> impl Iterator<Item = &'a mut f32> {
    let weights = state.network.graph.edges.iter_mut().filter_map(|edge| edge.operation.weights_mut());
    let norms = state.pass.edges.iter_mut().filter_map(|edge| edge.norm.as_mut());
    weights
        .flat_map(|weights| weights.values.iter_mut())
        .chain(norms.flat_map(|norm| norm.parameters.iter_mut()))
}

fn for_both_tasks(check: impl Fn(Case)) {
    for name in ["tossing", "collision"] {
        for activation in [Activation::Relu, Activation::LeakyRelu, Activation::Silu] {
            check(Case::new(&*task(name), &small_rows(name), &EVERY_OPERATION.parse().unwrap(), activation));
        }
    }
}

#[test]
fn every_operation() {
    for_both_tasks(|case| case.check());
}

#[test]
fn concatenation() {
    Case::new(&*task("collision"), &small_rows("collision"), &Architecture::two_streams(), Activation::Silu)
        .check();
}

#[test]
fn batch_norm() {
    for_both_tasks(|case| Case { normed: true, ..case }.check());
}

#[test]
fn both_penalties() {
    for_both_tasks(|case| {
        let plain = loss(&mut case.state());
        let case = Case { objective: Objective::Squared { penalty_weight: 3.0 }, ..case };
        assert!(loss(&mut case.state()) > plain + 0.05, "the penalty is not in play");
        case.check();
    });
}

#[test]
fn physics_and_penalties_behind_scaled_units() {
    [false, true].into_iter().for_each(behind_scaled_units);
}

fn behind_scaled_units(double: bool) {
    for_both_tasks(|mut case| {
        let scale = (0..case.rows.y.width()).map(|output| 3.0 + output as f64 / 2.0).collect::<Vec<_>>();
        let centre = vec![0.0; scale.len()];
        // The first operand is at its floor on some rows.
        let operands = [(0.5, Some(0.0)), (2.0, None), (0.3, Some(0.9)), (0.4, None)];
        let operands = operands.map(|(spread, fall)| Operand { spread, fall }).into();
        case.network.units =
            Some(Units { from_prior: true, centre, scale, operands, double, ..Units::default() });
        Case { objective: Objective::Squared { penalty_weight: 1.0 }, ..case }.check();
    });
}

#[test]
fn weighted_rows_under_both_losses() {
    let (task, mut rows) = (task("collision"), small_rows("collision"));
    rows.weights = Some(Matrix::from_fn(ROWS, 2, |row, output| 0.3 + (row + output) as f64 / 8.0));
    for objective in [PLAIN, Objective::Huber { threshold: 0.5, penalty_weight: 0.0 }] {
        let case = Case::new(&*task, &rows, &EVERY_OPERATION.parse().unwrap(), Activation::Silu);
        Case { objective, ..case }.check();
    }
}

#[test]
fn cross_entropy() {
    let (task, rows) = (task("projectile"), small_rows("projectile"));
    let case =
        Case::new(&*task, &rows, &"h1 = fc_relu(x); y = fc(h1)".parse().unwrap(), Activation::LeakyRelu);
    Case { objective: Objective::CrossEntropy, ..case }.check();
}

#[test]
fn a_probed_edge_that_is_not_finite_spoils_nothing() {
    let (task, rows) = (task("collision"), small_rows("collision"));
    let mut case = Case::new(&*task, &rows, &"y = fc(x) + physics(both)".parse().unwrap(), Activation::Relu);
    case.network.graph.edges[1].operation.weights_mut().unwrap().values.fill(0.0);
    let mut state = case.state();
    assert!(loss(&mut state).is_nan());
    state.pass.edges[1].gate = Gate::Probed;
    assert!(loss(&mut state).is_finite());
    assert_eq!(state.pass.gate_gradient(&case.network.graph, 1), 0.0);
    assert!(state.pass.gate_gradient(&case.network.graph, 0).is_normal());
}

#[test]
fn steps_that_are_sat_out_add_up_to_plain_adam() {
    let (task, rows) = (task("collision"), small_rows("collision"));
    let case = Case::new(&*task, &rows, &"y = fc(x) + fc(prior)".parse().unwrap(), Activation::Relu);
    let (mut state, mut counter) = (Case { normed: true, ..case }.state(), StepCounter::new(Rule::Adam));
    let bias = |state: &TrainingState| f64::from(state.network.graph.layers().next().unwrap().bias(0));
    let (mut expected, mut mean, mut square) = (bias(&state), 0.0, 0.0);
    for step in 1..=700 {
        let sampled = [1, 2, 9, 40, 41, 600, 700].contains(&step);
        state.pass.edges[0].gate = if sampled { Gate::Open } else { Gate::Closed };
        loss(&mut state);
        let gradient =
            if sampled { state.pass.edges[0].delta.column(0).iter().sum::<f32>().into() } else { 0.0 };
        state.step(&counter.next_step(0.01, 0.1));
        (mean, square) = (0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient * gradient);
        let root = f64::sqrt(square / (1.0 - 0.999f64.powi(step)));
        expected = expected * (1.0 - 0.01 * 0.1) - 0.01 * mean / (1.0 - 0.9f64.powi(step)) / (root + 1e-8);
        assert!(!sampled || (bias(&state) - expected).abs() < 2e-5, "step {step}");
    }
}

#[test]
fn the_gradient_alone_is_that_of_the_fused_step() {
    for_both_tasks(|case| {
        let (mut stepped, (found_loss, gradient)) =
            (case.state(), case.network.loss_and_gradient(case.task, case.rows));
        assert_eq!(found_loss, loss(&mut stepped));
        stepped.step(&StepCounter::new(Rule::Sgd).next_step(1.0, 0.0));
        let moves = case.network.graph.layers().zip(stepped.network.graph.layers());
        for ((before, after), gradient) in moves.zip(&gradient) {
            for ((before, after), slope) in
                before.values.iter().zip(&after.values[..]).zip(&gradient.values[..])
            {
                assert!(
                    (before - after - slope).abs() < 1e-5 * (1.0 + slope.abs()),
                    "{before} {after} {slope}"
                );
            }
        }
        assert_eq!(gradient.len(), case.network.graph.layers().count());
    });
}
