//! The settings that belong to no one task or method.

use physweep_compute::Registry;
use physweep_compute::setting::{Kind, Setting};

use crate::limits::MAX_ROWS;

pub static TRAIN_SIZE: Setting = Setting::new("train_size", Kind::Integer(1, MAX_ROWS), "Training rows");
pub static TEST_SIZE: Setting = Setting::new("test_size", Kind::Integer(1, MAX_ROWS), "Test rows");
pub static RETRAINS: Setting =
    Setting::new("retrains", Kind::Integer(1, 1000), "How many retrainings follow one search");
pub static CURVE_POINTS: Setting = Setting::new(
    "curve_points",
    Kind::Integer(0, 10_000),
    "How many points of a learning curve or a search are logged",
);

/// It describes a whole study, so it may be given where no method reads it.
pub(crate) const PROTOCOL: &str = "protocol";

/// Every setting that a sweep file may name.
pub fn all(registry: &Registry) -> Vec<&'static Setting> {
    [vec![&TRAIN_SIZE, &TEST_SIZE, &RETRAINS, &CURVE_POINTS], registry.settings()].concat()
}
