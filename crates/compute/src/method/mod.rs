//! Methods: the ways to turn training rows into a model.

mod blend;
pub mod calibrated;
mod dynamics;
mod ensemble_selection;
mod entry;
mod linear;
mod neural;
mod prior;

pub(crate) use dynamics::SUBSTEPS;
pub use entry::Method;

use self::neural::{classifier, manual, searched};

pub(crate) fn built_in() -> Vec<Method> {
    vec![
        prior::method(),
        calibrated::method(),
        manual::naive(),
        manual::fusion(),
        manual::residual(),
        manual::regularized(),
        manual::embedded(),
        searched::physics_nas(),
        searched::adaptive_nas(),
        searched::random_nas(),
        searched::random_search(),
        manual::graph(),
        classifier::physics_feature(),
        classifier::raw_mlp(),
        linear::method(),
        blend::gp(),
        blend::auto(),
    ]
}
