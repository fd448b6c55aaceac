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
use crate::learner::Model;
use crate::least_squares::Bounds;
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
        let own = ode
            .free
            .iter()
            .map(|it| Bounds { min: it.min.unwrap_or(UNBOUNDED.min), max: it.max.unwrap_or(UNBOUNDED.max) });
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

impl Model for Dynamics {
    fn predict(&self, task: &dyn Task, inputs: &Inputs) -> Result<Matrix> {
        self.system(ode_of(task)).predict(&self.values, &inputs.x, self.substeps)
    }

    fn parameter_count(&self) -> u64 {
        self.values.len() as u64
    }

    fn save(&self) -> Vec<u8> {
        encode(self)
    }

    fn fingerprint(&self) -> Vec<u8> {
        fingerprint(self)
    }
}
