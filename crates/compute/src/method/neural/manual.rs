//! The paper's five hand-made blends of prior and network, and any graph that a user writes.

use super::settings::{ARCHITECTURE, OF_TRAINING};
use super::trainer::{PhysicsUse, Trainer, VERSION};
use crate::ComputeError;
use crate::learner::{Cost, Fit, Job, Learner, Observer, decode};
use crate::method::Method;
use crate::net::Network;
use crate::net::architecture::{Architecture, Op};
use crate::setting::Settings;
use crate::task::Task;

pub fn naive() -> Method {
    manual("naive", "A network on the inputs, which never sees the prior", |settings, task| {
        Fixed::boxed(Architecture::two_layers(&[Op::Fc]), settings, task, 0.0)
    })
}

pub fn fusion() -> Method {
    manual(
        "fusion",
        "One stream on the inputs and one on the prior, joined by a last layer",
        |settings, task| Fixed::boxed(Architecture::two_streams(), settings, task, 0.0),
    )
}

pub fn residual() -> Method {
    manual("residual", "The prior, plus a network on the inputs", |settings, task| {
        Fixed::boxed(Architecture::two_layers(&[Op::Fc, Op::Skip]), settings, task, 0.0)
    })
}

pub fn regularized() -> Method {
    manual(
        "regularized",
        "As `naive`, with a penalty on predictions that physics forbids",
        |settings, task| {
            if task.penalty().is_none() {
                return Err(ComputeError::new("it needs a penalty, and the task has no `constraints`"));
            }
            Fixed::boxed(Architecture::two_layers(&[Op::Fc]), settings, task, 1.0)
        },
    )
}

pub fn embedded() -> Method {
    manual("embedded", "A network estimates the parameters of the physical model", |settings, task| {
        Fixed::boxed(Architecture::two_layers(&[Op::Physics]), settings, task, 0.0)
    })
}

pub fn graph() -> Method {
    let method = manual(
        "graph",
        "The `architecture` that you write, trained as a searched one is",
        |settings, task| {
            let text = settings.text(&ARCHITECTURE, "h1 = fc_relu(both); y = skip(prior) + fc(h1)");
            Ok(Box::new(Fixed {
                written: true,
                ..Fixed::read(Architecture::parse_all(&text)?, settings, task, PhysicsUse::ALL.penalty)?
            }))
        },
    );
    method.with_settings(&[&ARCHITECTURE])
}

type Configure = fn(&mut Settings, &dyn Task) -> Result<Box<dyn Learner>, ComputeError>;

fn manual(name: &str, help: &str, learner: Configure) -> Method {
    Method::new(name, VERSION, help, learner, decode::<Network>).with_settings(OF_TRAINING)
}

struct Fixed {
    /// One, unless the user wrote an ensemble.
    graphs: Vec<Architecture>,
    trainer: Trainer,
    /// Whether the user wrote the architecture, in which case the results list its edges.
    written: bool,
}

impl Fixed {
    fn read(
        graphs: Vec<Architecture>,
        settings: &mut Settings,
        task: &dyn Task,
        penalty: f64,
    ) -> Result<Self, ComputeError> {
        let uses = PhysicsUse { operation: graphs.iter().any(|graph| graph.has(Op::Physics)), penalty };
        if uses.operation && task.physics().is_none() {
            return Err(ComputeError::new(
                "it needs a physics operation, and the task has no `[parameters]` to estimate",
            ));
        }
        Ok(Self { graphs, trainer: Trainer::read(settings, task, uses), written: false })
    }

    fn boxed(
        architecture: Architecture,
        settings: &mut Settings,
        task: &dyn Task,
        penalty: f64,
    ) -> Result<Box<dyn Learner>, ComputeError> {
        Ok(Box::new(Self::read(vec![architecture], settings, task, penalty)?))
    }
}

impl Learner for Fixed {
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost, ComputeError> {
        self.trainer.cost(&self.graphs, task, rows)
    }

    fn unchanged_since(&self) -> Option<u32> {
        self.trainer.unchanged_since()
    }

    fn has_curve(&self) -> bool {
        true
    }

    fn fit(&self, job: Job, observer: &mut dyn Observer) -> Result<Fit, ComputeError> {
        let edges = if self.written { self.graphs[0].edges() } else { Vec::new() };
        Ok(Fit { edges, ..self.trainer.fit(&self.graphs, job, observer)? })
    }
}
