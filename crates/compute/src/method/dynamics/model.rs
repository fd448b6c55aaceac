//! The equations with fitted values, and whatever a method added to them.

use physweep_records::Estimate;
use serde::{Deserialize, Serialize};

use super::network::Network;
use super::ode_of;
use super::term::AddedTerm;
use crate::Result;
use crate::data::rows::{Inputs, Matrix};
use crate::encoding::{encode, fingerprint};
use crate::formula::{Binary, Graph, Term};
use crate::learner::{Fit, Model};
use crate::least_squares::Bounds;
use crate::linalg::{mean, quantile};
use crate::task::Task;
use crate::task::ode::{Instant, Ode, System};

const UNBOUNDED: Bounds = Bounds { min: f64::NEG_INFINITY, max: f64::INFINITY };

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Dynamics {
    pub terms: Vec<AddedTerm>,
    pub network: Option<Network>,
    /// The equations' free parameters, those of each term, and the network's weights.
    pub values: Vec<f64>,
    pub substeps: Option<usize>,
}

impl Dynamics {
    pub fn given(ode: &Ode, substeps: Option<usize>) -> Self {
        Self { terms: Vec::new(), network: None, values: ode.given(), substeps }
    }

    /// The same with one more term, whose own values start at `values`. It has no network yet.
    pub fn with_term(&self, term: AddedTerm, values: &[f64]) -> Self {
        let terms = self.terms.iter().cloned().chain([term]).collect();
        Self { terms, values: [&self.values, values].concat(), ..self.clone() }
    }

    /// The position among the values of each term's first one, and then that of the first weight.
    pub fn offsets(&self, ode: &Ode) -> Vec<usize> {
        let mut offsets = vec![ode.free.len()];
        self.terms.iter().for_each(|term| offsets.push(offsets[offsets.len() - 1] + term.bounds().len()));
        offsets
    }

    pub fn bounds(&self, ode: &Ode) -> Vec<Bounds> {
        let own = ode.free.iter().map(|it| it.bounds());
        let all =
            own.chain(self.terms.iter().flat_map(AddedTerm::bounds)).chain(std::iter::repeat(UNBOUNDED));
        all.take(self.values.len()).collect()
    }

    pub fn system(&self, ode: &Ode) -> System {
        let offsets = self.offsets(ode);
        let physics = |graph: &mut Graph, at: Instant| -> Vec<Term> {
            let mut slopes = ode.slopes(graph, at);
            for (term, &offset) in self.terms.iter().zip(&offsets) {
                let added = term.build(graph, &variables(ode, at), &at.values[offset..]);
                slopes[term.state] = graph.binary(Binary::Add, slopes[term.state], added);
            }
            slopes
        };
        System::new(ode, self.values.len(), |graph, at| match &self.network {
            Some(network) => network.slopes(graph, ode, at, &at.values[offsets[self.terms.len()]..], physics),
            None => physics(graph, at),
        })
    }

    /// The equations' own parameters, without errors.
    pub fn estimates(&self, ode: &Ode) -> Vec<Estimate> {
        let has_physics = ode.has_physics && self.network.as_ref().is_none_or(Network::reads_physics);
        let parameters = ode.free.iter().zip(&self.values).filter(|_| has_physics);
        parameters
            .map(|(it, &value)| Estimate { name: it.name.clone(), value, ..Estimate::default() })
            .collect()
    }
}

/// What added terms and networks may depend on: the states, followed by the inputs.
pub(super) fn variables(ode: &Ode, at: Instant) -> Vec<Term> {
    [at.states, &at.row[ode.input_columns()]].concat()
}

/// It predicts the median of its members' free runs, so that one which strays or blows up does no harm.
/// Only networks have more than one member.
#[derive(Serialize, Deserialize)]
pub(super) struct Ensemble {
    pub members: Vec<Dynamics>,
}

impl Ensemble {
    pub fn of(model: Dynamics) -> Self {
        Self { members: vec![model] }
    }

    /// With the members' mean for each of the equations' parameters.
    pub fn fit(ode: &Ode, members: Vec<Dynamics>) -> Fit<Self> {
        let mut fitted = members[0].estimates(ode);
        for (at, estimate) in fitted.iter_mut().enumerate() {
            estimate.value = mean(&members.iter().map(|member| member.values[at]).collect::<Vec<_>>());
        }
        Fit { fitted, ..Fit::new(Self { members }) }
    }
}

impl Model for Ensemble {
    fn predict(&self, task: &dyn Task, inputs: &Inputs) -> Result<Matrix> {
        let simulate = |member: &Dynamics| {
            member.system(ode_of(task)).predict(&member.values, &inputs.x, member.substeps)
        };
        let (runs, mut failures): (Vec<_>, Vec<_>) =
            self.members.iter().map(simulate).partition(Result::is_ok);
        if failures.len() >= runs.len() {
            return failures.swap_remove(0);
        }
        Ok(Matrix::from_fn(inputs.x.height(), task.schema().outputs.len(), |row, output| {
            let mut finite: Vec<f64> =
                runs.iter().flatten().map(|run| run.row(row)[output]).filter(|it| it.is_finite()).collect();
            if 2 * finite.len() > self.members.len() { quantile(&mut finite, 0.5) } else { f64::NAN }
        }))
    }

    fn parameter_count(&self) -> u64 {
        self.members.iter().map(|member| member.values.len() as u64).sum()
    }

    fn save(&self) -> Vec<u8> {
        encode(self)
    }

    fn fingerprint(&self) -> Vec<u8> {
        fingerprint(self)
    }
}
