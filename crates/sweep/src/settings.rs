//! The settings that belong to no one task or method.

use physweep_compute::Registry;
use physweep_compute::setting::{Kind, Setting};

use crate::Error;
use crate::limits::MAX_ROWS;

pub static TRAIN_SIZE: Setting = Setting::new("train_size", Kind::Integer(1, MAX_ROWS), "Training rows");
pub static TEST_SIZE: Setting = Setting::new("test_size", Kind::Integer(1, MAX_ROWS), "Test rows");
pub static RETRAINS: Setting =
    Setting::new("retrains", Kind::Integer(1, 1000), "How many retrainings follow one search");

/// This setting describes a whole study, so it may be given where no method reads it.
pub(crate) const PROTOCOL: &str = "protocol";

/// Settings that a sweep file may give though no trial is changed by them.
pub(crate) const MAY_GO_UNREAD: [&str; 3] = [PROTOCOL, "physics", "operand_fall"];

/// The sweep's own keys and columns.
const TAKEN: &str = "train_size test_size retrains sweep task seed seeds cell_id grid_index method label mismatch \
    mismatch_level parameters metric retrain trial_id data_hash method_version status message test_error \
    train_error prior_error output_errors coverage fitted choice parameter_count epochs_run search_id \
    collapsed model_hash train_rows test_rows trials ok diverged failed pending median mean estimator \
    interval_low interval_high path train test";

/// Every setting that a sweep file may name.
pub fn all(registry: &Registry) -> Vec<Setting> {
    [&TRAIN_SIZE, &TEST_SIZE, &RETRAINS].into_iter().chain(registry.settings()).copied().collect()
}

/// Whether a further setting could not have this name.
pub(crate) fn is_taken(name: &str, registry: &Registry) -> bool {
    TAKEN.split(' ').chain(registry.settings().iter().map(|setting| setting.name)).any(|taken| taken == name)
}

/// Refuses a registry whose names collide with each other, or with the sweep's own keys and columns.
pub(crate) fn check(registry: &Registry) -> Result<(), Error> {
    registry.check(&TAKEN.split(' ').collect::<Vec<_>>()).map_err(|error| Error::Failed(error.0))
}
