//! A task with its physics taken away, which shows what a learner achieves from the data alone.

use std::sync::Arc;

use physweep_records::Schema;

use crate::Result;
use crate::data::rows::Matrix;
use crate::task::metric::Metric;
use crate::task::{ColumnKind, PaperSearch, Task};

pub struct WithoutPhysics(pub Arc<dyn Task>);

impl Task for WithoutPhysics {
    fn schema(&self) -> &Schema {
        self.0.schema()
    }

    fn column_kinds(&self) -> &[ColumnKind] {
        self.0.column_kinds()
    }

    fn prior(&self, _: &[f64], prior: &mut [f64]) -> Result<()> {
        prior.fill(0.0);
        Ok(())
    }

    fn error(&self, predicted: &Matrix, truth: &Matrix) -> f64 {
        self.0.error(predicted, truth)
    }

    fn target_metric(&self) -> Metric {
        self.0.target_metric()
    }

    fn paper_search(&self) -> PaperSearch {
        self.0.paper_search()
    }
}
