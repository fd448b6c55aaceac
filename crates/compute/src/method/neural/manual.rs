//! The paper's five hand-made blends of prior and network, and any graph that a user writes.

use super::recipe::{Recipe, Uses};
use super::settings::{ARCHITECTURE, OF_TRAINING};
use crate::Refusal;
use crate::method::{Configure, Cost, Fit, Job, Learner, Method, Observer, decode};
use crate::net::Network;
use crate::net::architecture::{Architecture, Link, Op, State};
use crate::setting::Settings;
use crate::task::Task;

pub static NAIVE: Method =
    manual("naive", "A network on the inputs, which never sees the prior", |settings, task| {
        Fixed::boxed(stream_then(&[Op::Fc]), settings, task, false)
    });

pub static FUSION: Method = manual(
    "fusion",
    "One stream on the inputs and one on the prior, joined by a last layer",
    |settings, task| Fixed::boxed(two_streams(), settings, task, false),
);

pub static RESIDUAL: Method =
    manual("residual", "The prior, plus a network on the inputs", |settings, task| {
        Fixed::boxed(stream_then(&[Op::Fc, Op::Skip]), settings, task, false)
    });

pub static REGULARIZED: Method = manual(
    "regularized",
    "As `naive`, with a penalty on predictions that physics forbids",
    |settings, task| {
        if task.penalty().is_none() {
            return Err(Refusal::new("it needs a penalty, and the task has no `constraints`"));
        }
        Fixed::boxed(stream_then(&[Op::Fc]), settings, task, true)
    },
);

pub static EMBEDDED: Method =
    manual("embedded", "A network estimates the parameters of the physical model", |settings, task| {
        Fixed::boxed(stream_then(&[Op::Physics]), settings, task, false)
    });

pub static GRAPH: Method = Method {
    settings: &[&ARCHITECTURE],
    ..manual("graph", "The `architecture` that you write, trained as a searched one is", |settings, task| {
        let text = settings.text(&ARCHITECTURE, "h1 = fc_relu(both); y = skip(prior) + fc(h1)");
        Ok(Box::new(Fixed { written: true, ..Fixed::read(text.parse()?, settings, task, true)? }))
    })
};

const fn manual(name: &'static str, help: &'static str, learner: Configure<dyn Learner>) -> Method {
    Method { name, version: 2, help, settings: OF_TRAINING, search: None, learner, load: decode::<Network> }
}

/// Two hidden layers on the inputs. Of the last operations, a skip takes the prior.
pub fn stream_then(last: &[Op]) -> Architecture {
    let (first, second) = (State::Hidden(1), State::Hidden(2));
    let last = last
        .iter()
        .map(|&op| Link::new(State::Output, op, if op == Op::Skip { State::Prior } else { second }));
    Architecture::new(
        [Link::new(first, Op::FcRelu, State::X), Link::new(second, Op::FcRelu, first)]
            .into_iter()
            .chain(last),
    )
}

pub fn two_streams() -> Architecture {
    let [of_x, of_prior, joined] = [1, 2, 3].map(State::Hidden);
    Architecture::new([
        Link::new(of_x, Op::FcRelu, State::X),
        Link::new(of_prior, Op::FcRelu, State::Prior),
        Link::new(joined, Op::FcRelu, of_x),
        Link { slot: 1, ..Link::new(joined, Op::FcRelu, of_prior) },
        Link::new(State::Output, Op::Fc, joined),
    ])
}

struct Fixed {
    architecture: Architecture,
    recipe: Recipe,
    /// By the user, so that the results list its edges.
    written: bool,
}

impl Fixed {
    fn read(
        architecture: Architecture,
        settings: &mut Settings,
        task: &dyn Task,
        penalty: bool,
    ) -> Result<Self, Refusal> {
        let uses = Uses { operation: architecture.has(Op::Physics), penalty };
        if uses.operation && task.physics().is_none() {
            return Err(Refusal::new(
                "it needs a physics operation, and the task has no `[parameters]` to estimate",
            ));
        }
        Ok(Self { architecture, recipe: Recipe::read(settings, task, uses)?, written: false })
    }

    fn boxed(
        architecture: Architecture,
        settings: &mut Settings,
        task: &dyn Task,
        penalised: bool,
    ) -> Result<Box<dyn Learner>, Refusal> {
        Ok(Box::new(Self::read(architecture, settings, task, penalised)?))
    }
}

impl Learner for Fixed {
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost, Refusal> {
        Ok(self.recipe.cost(&self.architecture, task, rows))
    }

    fn unchanged_since(&self) -> Option<u32> {
        self.recipe.design.protocol.unchanged_since()
    }

    fn has_curve(&self) -> bool {
        true
    }

    fn fit(&self, job: Job, observer: &mut dyn Observer) -> Result<Fit, Refusal> {
        let edges = if self.written { self.architecture.edges() } else { Vec::new() };
        Ok(Fit { edges, ..self.recipe.train(&self.architecture, job, observer).into() })
    }
}
