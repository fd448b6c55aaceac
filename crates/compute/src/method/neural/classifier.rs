//! Two classifiers that differ only in what they are shown: the physics' summary, or raw inputs.

use physweep_records::Layout;

use super::cost;
use super::settings::{self, *};
use crate::ComputeError;
use crate::kernel::adam::Rule;
use crate::kernel::{Activation, Weights};
use crate::learner::{Cost, Fit, Job, Learner, Observer, decode};
use crate::method::Method;
use crate::net::schedule::Schedule;
use crate::net::train::Training;
use crate::net::{Edge, Graph, Input, InputColumns, Network, Objective, Operation};
use crate::seed::Stream;
use crate::setting::Settings;
use crate::task::Task;

const START_BOUND: f64 = 0.05;

pub fn physics_feature() -> Method {
    Method::new(
        "physics_feature",
        1,
        "A linear softmax on the one number in which physics sums up a row",
        |settings, task| {
            let training = training(settings, task, "sgd", 0.5)?;
            let column =
                task.physics_feature().ok_or_else(|| ComputeError::new("the task has no physics feature"))?;
            Ok(Box::new(Classifier { source: InputColumns::Column(column), hidden: None, training }))
        },
        decode::<Network>,
    )
    .with_settings(&[&OPTIMIZER, &LEARNING_RATE, &BATCH_SIZE, &STEPS])
}

pub fn raw_mlp() -> Method {
    Method::new(
        "raw_mlp",
        1,
        "A classifier with one hidden layer, on the raw inputs",
        |settings, task| {
            let training = training(settings, task, "adam", 0.01)?;
            let hidden = Some((settings.count(&HIDDEN, 16), settings::activation(settings, "leaky_relu")));
            Ok(Box::new(Classifier { source: InputColumns::X, hidden, training }))
        },
        decode::<Network>,
    )
    .with_settings(&[&HIDDEN, &ACTIVATION, &OPTIMIZER, &LEARNING_RATE, &BATCH_SIZE, &STEPS])
}

fn training(
    settings: &mut Settings,
    task: &dyn Task,
    optimizer: &str,
    rate: f64,
) -> Result<Training, ComputeError> {
    if task.schema().layout != Layout::Classes {
        return Err(ComputeError::new("it is a classifier, and the task's outputs are not classes"));
    }
    Ok(Training {
        objective: Objective::CrossEntropy,
        rule: if settings.text(&OPTIMIZER, optimizer) == "sgd" { Rule::Sgd } else { Rule::Adam },
        learning_rate: settings.real(&LEARNING_RATE, rate),
        batch_size: settings.count(&BATCH_SIZE, 32),
        schedule: Schedule::Constant { steps: settings.count(&STEPS, 3000) as u64 },
    })
}

struct Classifier {
    source: InputColumns,
    hidden: Option<(usize, Activation)>,
    training: Training,
}

impl Classifier {
    fn widths(&self, task: &dyn Task) -> Vec<usize> {
        let hidden = self.hidden.map(|(units, _)| units);
        [self.source.width(task)].into_iter().chain(hidden).chain([task.schema().outputs.len()]).collect()
    }

    fn network(&self, job: Job) -> Network {
        let mut stream = Stream::new(job.seed, "weights", job.retrain);
        let widths = self.widths(job.task);
        let edges = widths.windows(2).enumerate().map(|(source, ends)| {
            let start = |_, input| {
                if input < ends[0] { stream.uniform(-START_BOUND, START_BOUND) as f32 } else { 0.0 }
            };
            let weights = Weights::from_fn(ends[0], ends[1], start);
            let operation = match self.hidden {
                Some((_, activation)) if source == 0 => Operation::Activated(weights, activation),
                _ => Operation::Linear(weights),
            };
            Edge { source, target: source + 1, offset: 0, operation }
        });
        let graph = Graph { inputs: 1, edges: edges.collect(), widths };
        Network { inputs: vec![Input { source: self.source, map: None }], graph, units: None }
    }
}

impl Learner for Classifier {
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost, ComputeError> {
        let widths = self.widths(task);
        let weights = widths.windows(2).map(|ends| (ends[0] + 1) * ends[1]).sum();
        Ok(cost::of_training(&self.training, task, weights, widths.iter().sum(), rows))
    }

    fn has_curve(&self) -> bool {
        true
    }

    fn fit(&self, job: Job, observer: &mut dyn Observer) -> Result<Fit, ComputeError> {
        Ok(self.training.run(self.network(job), job, observer).into())
    }
}
