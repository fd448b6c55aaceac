//! Methods: the ways to turn training rows into a model.

mod blend;
pub mod calibrated;
mod dynamics;
mod entry;
mod linear;
mod neural;
mod prior;

pub use entry::Method;

use self::neural::{adaptive_nas, classifier, manual, physics_nas, random};

pub(crate) fn built_in() -> Vec<Method> {
    vec![
        prior::method(),
        calibrated::method(),
        manual::naive(),
        manual::fusion(),
        manual::residual(),
        manual::regularized(),
        manual::embedded(),
        physics_nas::method(),
        adaptive_nas::method(),
        random::random_nas(),
        random::random_search(),
        manual::graph(),
        classifier::physics_feature(),
        classifier::raw_mlp(),
        linear::method(),
        blend::gp(),
        blend::auto(),
    ]
}
