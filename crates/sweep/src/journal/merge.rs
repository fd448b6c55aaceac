//! Joins journals.

use std::collections::HashSet;

use super::{Journal, Record, is_done};
use crate::Error;

impl Journal {
    /// Copies in the records of `others` that this journal lacks, and counts them.
    pub fn absorb(&self, others: &[Journal]) -> Result<usize, Error> {
        let key = |record: &Record| {
            (record.id, is_done(record.outcome.status()), record.outcome.lacks_predictions())
        };
        let mut held = HashSet::new();
        self.read(|record, _| {
            held.insert(key(&record));
            Ok(())
        })?;
        let (before, mut writer) = (held.len(), self.writer()?);
        for other in others {
            other.read(
                |record, bytes| if held.insert(key(&record)) { writer.append_bytes(bytes) } else { Ok(()) },
            )?;
        }
        writer.sync()?;
        Ok(held.len() - before)
    }
}
