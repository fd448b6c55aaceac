//! How a call ends early: with an error, or because it was cancelled.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Why a task or a method cannot do what was asked, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ComputeError(pub String);

pub type Result<T, E = ComputeError> = std::result::Result<T, E>;

impl ComputeError {
    pub fn new(reason: impl ToString) -> Self {
        Self(reason.to_string())
    }
}

/// A cancellation token. Its clones share one flag, which any thread may set.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(ComputeError::new("it was cancelled")) } else { Ok(()) }
    }
}
