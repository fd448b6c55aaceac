//! What a caller hands to every long call: the registry, a cancel token, and a listener for events.

use std::path::Path;

use physweep_compute::{Cancel, Registry};
use physweep_sweep::{Folder, FolderLock};

use crate::{Error, Progress, Report, StatusCounts};

/// Something that happened during a call. Events arrive on the caller's own thread.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Another run holds this results folder, and the call waits for it to end.
    Waiting(&'a Path),
    /// A sweep has been checked, and its missing jobs are about to run.
    Starting(Start<'a>),
    /// Comes several times a second while jobs run, whether or not any has finished.
    Progress(Progress),
    /// This folder's Parquet tables are up to date, and can be read.
    TablesReady(&'a Path),
    ReportWritten(&'a Report),
    /// A remark for the user, which is no error.
    Note(&'a str),
}

/// The state of one sweep when a run begins.
#[derive(Debug)]
pub struct Start<'a> {
    pub sweep: &'a str,
    /// Each data file, with the number of its rows that are used.
    pub rows_read: Vec<(&'a str, usize)>,
    pub damaged_records: usize,
    pub trials: StatusCounts,
    pub trials_to_run: usize,
    pub searches_to_run: usize,
    pub threads: usize,
}

/// The surroundings of a call. By default it is never cancelled, and its events are dropped.
pub struct Context<'a> {
    pub(crate) registry: &'a Registry,
    pub(crate) cancel: Cancel,
    listener: Box<dyn FnMut(Event) + 'a>,
}

impl<'a> Context<'a> {
    pub fn new(registry: &'a Registry) -> Self {
        Self { registry, cancel: Cancel::default(), listener: Box::new(|_| {}) }
    }

    /// Once `cancel` is set, the call ends with [`Error::Interrupted`]. Finished jobs stay in the journal.
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    pub fn on_event(self, listener: impl FnMut(Event) + 'a) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    pub(crate) fn emit(&mut self, event: Event) {
        (self.listener)(event);
    }

    pub(crate) fn check_cancelled(&self) -> Result<(), Error> {
        if self.cancel.is_cancelled() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Locks a results folder, and waits for any other run there until the call is cancelled.
    pub(crate) fn lock(&mut self, folder: &Folder) -> Result<FolderLock, Error> {
        self.check_cancelled()?;
        let mut announced = false;
        folder.lock(|| {
            if !std::mem::replace(&mut announced, true) {
                self.emit(Event::Waiting(folder.path()));
            }
            self.check_cancelled()
        })
    }
}
