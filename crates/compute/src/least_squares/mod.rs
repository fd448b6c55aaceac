//! Nonlinear least squares inside bounds. It knows no task and no method.
//!
//! [`local_fit`] goes downhill from one start, [`multistart`] tries further starts, and
//! [`uncertainties`] says how well the data fix each parameter. The Jacobian is never held whole.

mod covariance;
mod multistart;
mod penalised;
mod point;
mod pooling;
mod problem;
mod projection;
mod starts;
mod step;
mod trust_region;

pub use covariance::uncertainties;
pub use multistart::multistart;
pub use penalised::Penalised;
pub use point::Point;
pub use pooling::{Pooled, Tied};
pub use problem::{Bounds, Misfit, Problem};
pub use trust_region::{Solution, Stop, descend, local_fit};
