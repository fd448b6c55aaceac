//! A prior that is no formula, but a function that the caller supplies.

mod calibration;
mod operation;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use self::calibration::FunctionPrior;
use self::operation::FunctionOperation;
use super::calibration::Prior;
use super::operation::Operation;
use super::resolved::Resolved;
use crate::data::rows::Matrix;

type Call = dyn Fn(&Matrix) -> Matrix + Send + Sync;

#[derive(Clone)]
pub struct PriorFunction {
    /// The names of the columns and parameters that it takes.
    pub arguments: Vec<String>,
    /// From a column for each argument to a column for each output. Where it fails, it gives NaN.
    pub call: Arc<Call>,
}

impl fmt::Debug for PriorFunction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "function({})", self.arguments.join(", "))
    }
}

impl PartialEq for PriorFunction {
    fn eq(&self, other: &Self) -> bool {
        self.arguments == other.arguments && Arc::ptr_eq(&self.call, &other.call)
    }
}

/// What takes the place of a table's formulas, which then give only the function's arguments.
pub(super) struct FunctionPhysics {
    pub prior: FunctionPrior,
    pub operation: FunctionOperation,
}

impl FunctionPhysics {
    pub fn of(resolved: &Resolved) -> Option<Self> {
        let mut function = resolved.definition.function.clone()?;
        if resolved.logarithmic {
            let call = function.call;
            function.call = Arc::new(move |arguments| call(arguments).map(libm::log));
        }
        Some(Self {
            operation: FunctionOperation::new(&Operation::new(resolved), function.clone()),
            prior: FunctionPrior { arguments: Prior::new(resolved), function },
        })
    }
}
