//! Outputs, gradients and optimiser steps, against values from PyTorch on the released data.

use serde_json::Value as Json;

use super::architecture::{Architecture, Link, Op};
use super::build::{HiddenLayers, raw_input};
use super::optimiser::StepCounter;
use super::pass::GradientOf;
use super::search::Space;
use super::search::logits::Logits;
use super::search::supernet::Supernet;
use super::state::TrainingState;
use super::{Network, Objective};
use crate::kernel::adam::Rule;
use crate::kernel::{Activation, Weights};
use crate::net::schedule::cosine;
use crate::task::Task;
use crate::testing::{job, released, shared, task};

const GENOTYPE: &str = "h1 = fc_relu(x) + fc_relu(prior); h2 = fc_relu(both) + fc_relu(h1); \
    h3 = skip(h1) + fc_relu(h2); h4 = fc_relu(x2) + skip(h3); y = skip(prior) + physics(h4)";

fn golden(part: &str) -> Vec<Json> {
    let all: Json = serde_json::from_slice(&std::fs::read(shared("golden.json")).unwrap()).unwrap();
    all[part].as_array().unwrap().clone()
}

fn numbers(json: &Json) -> Vec<f64> {
    match json {
        Json::Array(items) => items.iter().flat_map(numbers).collect(),
        _ => vec![json.as_f64().unwrap()],
    }
}

/// The network whose link number `i` has the golden file's layer `layers[i]`.
fn network(architecture: &Architecture, layers: &[usize], task: &dyn Task) -> Network {
    HiddenLayers { hidden: 128, activation: Activation::Relu }.wire(
        architecture,
        raw_input,
        task,
        |link, inputs, outputs| {
            let layer = layers[architecture.links().iter().position(|other: &Link| other == link).unwrap()];
            Weights::from_fn(inputs, outputs, |o, i| {
                let code = (layer * 7919 + o * (o * 31 + i * 13 + 101) + i * (i * 17 + 59)) % 2003;
                ((code as f64 / 1001.0 - 1.0) / (inputs as f64).sqrt()) as f32
            })
        },
    )
}

/// The largest error, relative to the value's own size, or to `least` where that is smaller.
fn error(found: &[f64], expected: &[f64], least: f64) -> f64 {
    assert_eq!(found.len(), expected.len());
    let errors = found
        .iter()
        .zip(expected)
        .map(|(found, expected)| (found - expected).abs() / expected.abs().max(least));
    errors.max_by(f64::total_cmp).unwrap()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, least: f64, what: &str) {
    assert!(error(found, expected, least) <= tolerance, "{what}: {found:?} is not {expected:?}");
}

fn wide(values: &[f32]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn twelve_networks_match_pytorch() {
    let cases = golden("cases");
    assert_eq!(cases.len(), 12);
    for case in cases {
        let (name, method) = (case["task"].as_str().unwrap(), case["method"].as_str().unwrap());
        let what = format!("{name} {method}");
        let (architecture, layers) = match method {
            "naive" | "regularized" => (Architecture::two_layers(&[Op::Fc]), vec![0, 1, 2]),
            "residual" => (Architecture::two_layers(&[Op::Fc, Op::Skip]), vec![0, 1, 0, 2]),
            "embedded" => (Architecture::two_layers(&[Op::Physics]), vec![0, 1, 2]),
            "fusion" => (Architecture::two_streams(), vec![0, 2, 1, 3, 4]),
            _ => (GENOTYPE.parse().unwrap(), (0..10).collect()),
        };
        let (task, rows) = (task(name), released(name, "train").rows);
        let start = network(&architecture, &layers, &*task);
        let objective =
            Objective::Squared { penalty_weight: f64::from(["regularized", "genotype"].contains(&method)) };
        let state = || TrainingState::new(start.clone(), &*task, &rows, objective, 16, false);
        let batches: [Vec<u32>; 2] = [(0..16).collect(), (16..32).collect()];

        // A step of plain descent at rate 1 lays bare the gradient that the fused update applies.
        let mut descent = state();
        descent.differentiate(&batches[0], GradientOf::Weights);
        let first_row: Vec<f32> = descent.pass.output().columns().map(|column| column[0]).collect();
        assert_close(&wide(&first_row), &numbers(&case["first_output_row"]), 1e-4, 1e-2, &what);
        descent.step(&StepCounter::new(Rule::Sgd).next_step(1.0, 0.0));
        for ((before, after), layer) in
            start.graph.edges.iter().zip(&descent.network.graph.edges).zip(&layers)
        {
            let (Some(before), Some(after)) = (before.operation.weights(), after.operation.weights()) else {
                continue;
            };
            let moves = (0..before.outputs()).flat_map(|unit| before.row(unit).iter().zip(after.row(unit)));
            let norm = moves.map(|(before, after)| f64::from(before - after).powi(2)).sum::<f64>().sqrt();
            assert_close(
                &[norm],
                &numbers(&case["weight_gradient_norms"][layer.to_string()]),
                1e-4,
                0.0,
                &what,
            );
        }

        let (mut adam, mut counter) = (state(), StepCounter::new(Rule::Adam));
        let losses = (0..10).map(|step| {
            let loss = adam.differentiate(&batches[step % 2], GradientOf::Weights);
            adam.step(&counter.next_step(1e-3, 0.0));
            loss
        });
        assert_close(&wide(&losses.collect::<Vec<_>>()), &numbers(&case["losses"]), 1e-4, 0.0, &what);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn search_steps_match_pytorch() {
    let cases = golden("searches");
    assert_eq!(cases.len(), 2);
    let mut misses = Vec::new();
    for case in cases {
        let name = case["task"].as_str().unwrap();
        let (task, rows, space) = (task(name), released(name, "train").rows, Space::new(5, None, true));
        let (edges, candidates) = (space.edges.len(), space.candidates.links().len());
        let angles = space
            .nodes
            .iter()
            .enumerate()
            .flat_map(|(node, edges)| (0..edges.len()).map(move |at| 1 + 7 * node + at));
        let starts: Vec<f32> = angles
            .map(|angle| (angle as f32).sin())
            .chain((0..candidates).map(|at| (at as f32).cos()))
            .collect();
        let logits = Logits::from_fn(&space, |at| starts[at] / 10.0);
        let start = network(&space.candidates, &(0..candidates).collect::<Vec<_>>(), &*task);
        let objective = Objective::Squared { penalty_weight: 1.0 };
        let mut supernet = Supernet::new(&space, start, logits, job(&*task, &rows), objective, 9);
        let gates = |pass: &Json| {
            let mut sample = space.blank_sample();
            for (node, edges) in space.nodes.iter().enumerate() {
                numbers(&pass["edges"][node])
                    .iter()
                    .for_each(|&at| sample.picked[edges.start + at as usize] = true);
            }
            for (edge, operation) in numbers(&pass["operations"]).into_iter().enumerate() {
                sample.chosen[edge] = space.edges[edge].start + operation as usize;
            }
            sample
        };
        let rates = task.paper_search();
        for (step, expected) in (0..).zip(case["steps"].as_array().unwrap()) {
            let what = format!("{name}, step {step}");
            let batch = |first: u32| (first + step % 2 * 8..).take(8).collect::<Vec<_>>();
            let decay = cosine(u64::from(step / 2), 4);

            let pass = &expected["logit_pass"];
            let loss = supernet.differentiate_logits(&gates(pass), &batch(16));
            assert_close(&[loss.into()], &numbers(&pass["loss"]), 1e-3, 0.0, &what);
            for (node, edges) in space.nodes.iter().enumerate() {
                let slopes = numbers(&pass["edge_logit_gradients"][node]);
                let steepest = slopes.iter().fold(0.0, |most, slope| slope.abs().max(most));
                let error =
                    error(&wide(&supernet.logits.gradient[edges.clone()]), &slopes, steepest.max(1e-12));
                if error > 1e-3 || error.is_nan() {
                    misses.push(format!("{what}, node {node}: {error:.1e}"));
                }
            }
            supernet.logits.step(&space, rates.arch_learning_rate * decay);

            let pass = &expected["weight_pass"];
            let (loss, norm) =
                supernet.step_weights(&gates(pass), &batch(0), rates.learning_rate * decay, 0.0);
            let expected = [numbers(&pass["loss"]), numbers(&pass["gradient_norm"])].concat();
            assert_close(&wide(&[loss, norm]), &expected, 1e-3, 0.0, &what);
        }
        let logits = wide(&supernet.logits.values[..edges + candidates]);
        // A logit's zero means nothing, so small ones are held to the size at which all start.
        assert_close(&logits, &numbers(&case["final_logits"]), 1e-3, 0.1, name);
    }
    // One of the 40 gradients is beyond single precision. An unsampled physics operation meets
    // ma + mb = −0.0002 there, from terms near 1, so each rounding moves it by 3e-4.
    assert_eq!(misses, ["collision, step 0, node 4: 4.2e-3"]);
}
