//! Fits a finished trial's model again, so that it can be saved and applied.

use std::path::Path;

use physweep_models::Trained;
use physweep_records::{Estimate, Id};
use physweep_sweep::{Replay, SplitTable, python};

use crate::{Context, Error};

/// Which trial of a results folder to export.
#[derive(Clone, Copy, Debug)]
pub enum TrialChoice<'a> {
    /// The first seed, at the largest `train_size`, of the method with this label.
    Label(&'a str),
    /// A trial's ID, or its first characters.
    Id(&'a str),
}

/// What [`export`] fitted.
pub struct Export {
    pub model: Trained,
    pub trial: Id,
    pub label: String,
    pub train_rows: usize,
    pub parameters: Vec<Estimate>,
    /// What the user should know of this model, such as the method's warning.
    pub notes: Vec<String>,
    replay: Replay,
}

/// Fits a trial's model again, and checks that it is the stored one to the bit. With `all_rows`, it
/// instead fits the trial's settings on its training and test rows together. It writes nothing.
pub fn export(
    folder: &Path,
    trial: TrialChoice,
    all_rows: bool,
    context: &mut Context,
) -> Result<Export, Error> {
    let replay = match trial {
        TrialChoice::Label(label) => Replay::labelled(folder, label, context.registry)?,
        TrialChoice::Id(id) => Replay::find(folder, id, context.registry)?,
    };
    if replay.config().method == python::NAME {
        return Err(Error::Input(python::NO_MODEL_FILE.into()));
    }
    let train = if all_rows { replay.all_rows()? } else { replay.train_rows()? };
    let fit = if all_rows { replay.fit_on(&train, &context.cancel)? } else { replay.fit(&context.cancel)? };
    Ok(Export {
        trial: replay.trial.id,
        label: replay.cell().label.clone(),
        train_rows: train.len(),
        parameters: fit.fitted.clone(),
        notes: fit.warning.iter().chain(&replay.outdated).cloned().collect(),
        model: replay.trained(fit, &train, context.registry)?,
        replay,
    })
}

impl Export {
    /// The trial's test rows, and the schema that names their columns.
    pub fn test_rows(&self) -> Result<SplitTable, Error> {
        self.replay.test_table()
    }
}
