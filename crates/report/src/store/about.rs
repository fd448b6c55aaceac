//! What every table's metadata says about its sweep.

use physweep_records::{ReportOptions, Results, Schema};
use serde::{Deserialize, Serialize};

use super::scoring::Trial;
use crate::error::Cause;
use crate::grid::Grid;

pub const KEY: &str = "physweep";
/// Raised only by a change that older programs would misread; new fields and columns are ignored.
const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepMetadata {
    format: u32,
    pub sweep: String,
    pub task: String,
    pub schema: Schema,
    pub axes: Grid,
    pub seeds: usize,
    pub report: ReportOptions,
    pub notes: Vec<String>,
    /// A checksum of the plan's trials, which tells the tables of two plans apart.
    plan: String,
    /// A checksum of the trials' outcomes, which tells two runs of one plan apart.
    outcomes: Option<String>,
}

impl SweepMetadata {
    pub fn of(results: &Results) -> Self {
        let plan = &results.plan;
        let ids = plan.trials.iter().map(|trial| u128::from_be_bytes(trial.id.0));
        Self {
            format: FORMAT,
            sweep: plan.sweep.clone(),
            task: plan.task.clone(),
            schema: plan.schema.clone(),
            axes: Grid(plan.axes.clone()),
            seeds: plan.seeds.len(),
            report: plan.report.clone(),
            notes: plan.notes.clone(),
            plan: format!("{:032x}", ids.fold(0, |sum: u128, id| sum.wrapping_mul(31).wrapping_add(id))),
            outcomes: Some(outcomes(results)),
        }
    }

    /// Tables of version 0.1 have no checksums, no `blocks` or `parameters`, and no word of their sampling.
    pub fn is_first_version(&self) -> bool {
        self.outcomes.is_none()
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("plain data")
    }

    pub fn from_json(text: &str) -> Result<Self, Cause> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        match serde_json::from_str::<Version>(text)?.format {
            ..=FORMAT => Ok(serde_json::from_str(text)?),
            newer => Err(format!("it has format {newer}, and this physweep reads up to {FORMAT}").into()),
        }
    }
}

fn outcomes(results: &Results) -> String {
    let mut hasher = blake3::Hasher::new();
    for planned in &results.plan.trials {
        let Trial { result, search, .. } = Trial::new(results, planned);
        let message = result.message.as_deref().unwrap_or_default();
        hasher
            .update(&[result.status as u8, search.is_some().into(), result.test_rows.is_some().into()])
            .update(&result.test_error.unwrap_or_default().to_le_bytes())
            .update(&result.model_hash.unwrap_or_default().0)
            .update(message.as_bytes());
    }
    hasher.finalize().to_hex()[..32].into()
}
