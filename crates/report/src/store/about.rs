//! What every table's metadata says about its sweep.

use physweep_records::{Plan, ReportOptions, Schema};
use serde::{Deserialize, Serialize};

use crate::error::Cause;
use crate::grid::Grid;

pub const KEY: &str = "physweep";
/// Raised only by a change that older programs would misread; new fields and columns are ignored.
const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct About {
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
}

impl About {
    pub fn of(plan: &Plan) -> Self {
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
        }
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
