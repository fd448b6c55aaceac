//! The methods for equations of motion. Each keeps its name and meaning, applied to the time derivative.
//!
//! Every model is a formula for the derivative, a network too. So one integrator runs them all, and
//! least squares fits them all to free runs.

mod auto;
mod calibrate;
mod drift;
mod fitter;
mod free_runs;
mod layers;
mod levenberg;
mod model;
mod network;
mod scales;
mod screen;
mod search;
mod selection;
mod supernet;
mod term;
mod train;
mod validation;

use std::sync::Arc;

use self::fitter::Fitter;
use self::model::{Dynamics, Ensemble};
use super::Method;
use crate::learner::{Cost, Fit, Job, Learner, Observer, decode};
use crate::net::architecture::{Architecture, Op};
use crate::setting::{Kind, Setting, Settings};
use crate::task::Task;
use crate::task::ode::Ode;
use crate::{ComputeError, Result};

pub(crate) const SUBSTEPS: Setting = Setting::new(
    "substeps",
    Kind::Integer(0, 100_000),
    "Steps between two samples of equations of motion; with 0, as many as converge",
);

const VERSION: u32 = 2;
const METHODS: [&str; 11] = [
    "prior",
    "calibrated",
    "naive",
    "residual",
    "embedded",
    "graph",
    "physics_nas",
    "adaptive_nas",
    "random_nas",
    "random_search",
    "auto",
];

/// The method of the same name for equations of motion.
pub(super) fn counterpart(method: &Method) -> Result<Method> {
    let name = method.name;
    if !METHODS.contains(&name) {
        let methods = METHODS.join("`, `");
        return Err(ComputeError(format!(
            "it is not made for equations of motion, whose methods are `{methods}`"
        )));
    }
    let [searching, learning] = [(); 2].map(|()| method.settings.clone());
    Ok(Method {
        version: VERSION,
        search: method.search.as_ref().map(|_| {
            Arc::new(move |settings: &mut Settings, task: &dyn Task| {
                search::configure(name, &searching, settings, task)
            }) as _
        }),
        learner: Arc::new(move |settings: &mut Settings, task: &dyn Task| {
            configure(name, &learning, settings, task)
        }),
        load: Arc::new(decode::<Ensemble>),
        ..method.clone()
    })
}

fn ode_of(task: &dyn Task) -> &Ode {
    task.dynamics().expect("these methods are given only equations of motion")
}

/// The size of a network, and the most steps of its training.
#[derive(Clone, Copy)]
struct Training {
    hidden: usize,
    steps: usize,
}

impl Training {
    const DEFAULT: Self = Self { hidden: 12, steps: 30 };

    fn read(declared: &[Setting], settings: &mut Settings) -> Self {
        let Self { hidden, steps } = Self::DEFAULT;
        Self {
            hidden: settings.count(named(declared, "hidden"), hidden),
            steps: settings.count(named(declared, "steps"), steps),
        }
    }

    fn cost(self, ode: &Ode, rows: usize) -> Cost {
        let weights = (self.hidden * (2 * ode.states() + ode.input_columns().len() + 2)) as f64;
        let of_row = weights * (100.0 * ode.states() as f64 + weights);
        Cost { nanoseconds: (self.steps * rows) as f64 * of_row, bytes: 2e4 * weights * ode.states() as f64 }
    }
}

enum Approach {
    Prior,
    Calibrated,
    /// Without an architecture of its own, it trains what its search found.
    Network(Option<Architecture>, Training),
    Auto,
}

struct Configured {
    approach: Approach,
    substeps: Option<usize>,
}

/// One of the settings that the method of the same name declares.
fn named<'a>(declared: &'a [Setting], name: &str) -> &'a Setting {
    declared.iter().find(|setting| setting.name == name).expect("every network has this setting")
}

fn read_substeps(settings: &mut Settings) -> Option<usize> {
    Some(settings.count(&SUBSTEPS, 0)).filter(|&count| count > 0)
}

fn configure(
    name: &str,
    declared: &[Setting],
    settings: &mut Settings,
    task: &dyn Task,
) -> Result<Box<dyn Learner>> {
    let (ode, substeps) = (ode_of(task), read_substeps(settings));
    let architecture = match name {
        "naive" => Some(layers::one_layer(&[Op::Fc])),
        "residual" => Some(layers::one_layer(&[Op::Fc, Op::Skip])),
        "embedded" => Some(layers::one_layer(&[Op::Physics])),
        "graph" => Some(
            settings
                .text(named(declared, "architecture"), "h1 = fc_relu(both); y = skip(prior) + fc(h1)")
                .parse()?,
        ),
        _ => None,
    };
    let needs_parameters =
        name == "calibrated" || architecture.as_ref().is_some_and(|it| it.has(Op::Physics));
    if needs_parameters && (ode.free.is_empty() || !ode.has_physics) {
        return Err(ComputeError::new("it estimates the equations' [parameters], and there are none"));
    }
    let approach = match name {
        "prior" => Approach::Prior,
        "calibrated" => Approach::Calibrated,
        "auto" => Approach::Auto,
        _ => {
            let training = Training::read(declared, settings);
            let typical = layers::one_layer(&[Op::Fc]);
            layers::check_size(ode, architecture.as_ref().unwrap_or(&typical), training.hidden)?;
            Approach::Network(architecture, training)
        }
    };
    Ok(Box::new(Configured { approach, substeps }))
}

impl Learner for Configured {
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost> {
        let (ode, bytes) = (ode_of(task), 400.0 * rows as f64);
        let of_fit = (rows * ode.states() * (1 + ode.free.len())) as f64 * 2e4;
        let Cost { nanoseconds, bytes: own } = match self.approach {
            Approach::Prior => return Ok(Cost { nanoseconds: 2e3 * rows as f64, bytes }),
            _ if rows < 2 => return Err(ComputeError::new("a run needs at least 2 rows to learn from")),
            Approach::Calibrated => Cost::default(),
            Approach::Network(_, training) => {
                Training { steps: train::MEMBERS * training.steps, ..training }.cost(ode, rows)
            }
            Approach::Auto => Training { steps: 400, ..Training::DEFAULT }.cost(ode, rows),
        };
        Ok(Cost { nanoseconds: of_fit + nanoseconds, bytes: bytes + own })
    }

    fn fit(&self, job: Job, _: &mut dyn Observer) -> Result<Fit> {
        let fitter = Fitter::new(job, self.substeps);
        if !matches!(self.approach, Approach::Prior) && fitter.targets() == 0 {
            return Err(ComputeError::new("the training rows have no measurement after a run's first row"));
        }
        let mut fit = match &self.approach {
            Approach::Prior => Fit::new(Ensemble::of(Dynamics::given(fitter.ode, self.substeps))),
            Approach::Calibrated => {
                calibrate::finish(&fitter, calibrate::calibrate(&fitter)?).map(Ensemble::of)
            }
            Approach::Auto => auto::fit(&fitter)?,
            Approach::Network(own, training) => {
                let found = || job.architecture.expect("its search ran first").parse();
                let architecture = own.clone().map_or_else(found, Ok)?;
                let base = train::base(&fitter, layers::reads_physics(&architecture))?;
                Ensemble::fit(fitter.ode, train::ensemble(&fitter, &base, &architecture, *training))
            }
        };
        fit.warning = fitter.check_substeps(&fit.model.members[0]).or(fit.warning);
        Ok(fit.map(|model| Box::new(model) as _))
    }
}
