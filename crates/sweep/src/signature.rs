//! What names the trials of a grid point. A results folder keeps it, so that a later program, which
//! may compute those trials differently, still finds their results in the journal.

use std::collections::BTreeMap;
use std::sync::Arc;

use physweep_compute::setting::Values;
use physweep_records::{Id, PlannedTrial, Value};
use serde::{Deserialize, Serialize};

use crate::identity::Identity;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub method_version: u32,
    /// Every setting that was read, with its value or its default.
    pub settings: BTreeMap<String, Value>,
    pub retrains: u32,
    /// A hash of what a search depends on, apart from its seed. Test rows and the retraining's settings are
    /// not part of it.
    #[serde(with = "hex")]
    pub search: Id,
    #[serde(with = "hex")]
    pub learner: Id,
    #[serde(with = "hex")]
    pub data: Id,
}

/// Which version of the program a sweep's trial IDs come from.
#[derive(Clone, Debug, Default)]
pub enum Provenance {
    #[default]
    ThisProgram,
    /// The IDs come from a results folder that kept a signature for each grid point.
    Stored(Arc<[Signature]>),
    /// The IDs are rebuilt for a results folder of format 1, which kept no signatures.
    Format1,
}

/// The settings that each part of a trial read.
#[derive(Clone)]
pub(crate) struct SettingsRead {
    pub of_rows: Values,
    pub of_search: Values,
    pub of_learner: Values,
}

/// The hashes and the sizes of a trial's training and test rows.
#[derive(Clone, Copy)]
pub(crate) struct RowsUsed {
    pub ids: [Id; 2],
    pub sizes: [usize; 2],
}

impl Signature {
    pub(crate) fn new(method: &str, version: u32, read: SettingsRead, rows: RowsUsed, retrains: u32) -> Self {
        let identity = |kind| Identity::of(kind).text(method).number(version.into());
        let with =
            |identity: Identity, side: usize| identity.id(rows.ids[side]).number(rows.sizes[side] as u64);
        Self {
            method_version: version,
            retrains,
            search: with(identity("search").values(&read.of_search), 0).finish(),
            learner: identity("learner").values(&read.of_learner).finish(),
            data: with(with(Identity::of("data"), 0), 1).finish(),
            settings: [read.of_rows, read.of_search, read.of_learner]
                .into_iter()
                .flatten()
                .map(|(name, value)| (name.into(), value))
                .collect(),
        }
    }

    pub fn id(&self) -> Id {
        // The word is part of every stored cell ID, so it must not change.
        Identity::of("recipe").id(self.search).id(self.learner).id(self.data).finish()
    }

    /// One trial for each retraining.
    pub(crate) fn trials(&self, cell: u32, seed: u64, searches: bool) -> impl Iterator<Item = PlannedTrial> {
        let seeded = move |id| Identity::of("seeded").id(id).number(seed).finish();
        let (data_hash, search) = (seeded(self.data), searches.then(|| seeded(self.search)));
        (0..self.retrains).map(move |retrain| {
            let identity = Identity::of("trial").id(self.learner).id(data_hash);
            let id = identity.id(search.unwrap_or_default()).number(retrain.into()).finish();
            PlannedTrial { cell, retrain, seed, id, data_hash, search }
        })
    }
}

mod hex {
    use physweep_records::Id;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(id: &Id, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(id)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Id, D::Error> {
        let number = u128::from_str_radix(&String::deserialize(deserializer)?, 16).map_err(Error::custom)?;
        Ok(Id(number.to_be_bytes()))
    }
}
