//! Calls into the library: without the GIL, open to Ctrl-C, and with errors and panics as exceptions.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use physweep::compute::Registry;
use physweep::{Cancel, Error};
use pyo3::create_exception;
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

create_exception!(
    physweep,
    InputError,
    PyValueError,
    "Bad input. The message names the place and the cause."
);
create_exception!(physweep, RunError, PyRuntimeError, "The input was valid, but the work could not be done.");

pub static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::default);

const SIGNAL_POLL: Duration = Duration::from_millis(50);
/// How long a cancelled call is waited for. One that is slower ends by itself in the background.
const GRACE: Duration = Duration::from_secs(1);
/// As much as a program's main thread has, on which the command line makes the same calls.
const STACK_BYTES: usize = 8 << 20;

/// For a call that cannot be cancelled.
pub fn detached<T: Send>(py: Python, work: impl FnOnce() -> Result<T, Error> + Send) -> PyResult<T> {
    py.detach(|| without_panics(work)).map_err(exception)
}

/// Does `work` on this thread if it is brief, since starting another would add much to its time.
pub fn call<T: Send + 'static>(
    py: Python,
    is_brief: bool,
    cancel: &Cancel,
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    if is_brief { detached(py, work) } else { interruptible(py, cancel, |_: &dyn Fn(())| work(), Ok) }
}

/// Does `work` on a thread of its own, while this one runs Python's signal handlers and passes what
/// the work tells to `listen`. An exception from either sets `cancel`.
pub fn interruptible<T: Send + 'static, E: Send + 'static>(
    py: Python,
    cancel: &Cancel,
    work: impl FnOnce(&dyn Fn(E)) -> Result<T, Error> + Send + 'static,
    mut listen: impl FnMut(E) -> PyResult<()>,
) -> PyResult<T> {
    enum Message<T, E> {
        Event(E),
        Done(Result<T, Error>),
    }
    let (sender, mut messages) = channel();
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let outcome = without_panics(|| work(&|event| _ = sender.send(Message::Event(event))));
        _ = sender.send(Message::Done(outcome));
    })?;
    let mut next = |patience| {
        let messages = &mut messages;
        py.detach(move || messages.recv_timeout(patience))
    };
    let interruption = loop {
        let heard = match next(SIGNAL_POLL) {
            Ok(Message::Done(outcome)) => return outcome.map_err(exception),
            Ok(Message::Event(event)) => listen(event),
            Err(RecvTimeoutError::Timeout) => Ok(()),
            Err(RecvTimeoutError::Disconnected) => unreachable!("the thread always sends its outcome"),
        };
        if let Err(error) = heard.and_then(|()| py.check_signals()) {
            break error;
        }
    };
    cancel.cancel();
    let deadline = Instant::now() + GRACE;
    while let Ok(Message::Event(_)) = next(deadline.saturating_duration_since(Instant::now())) {}
    Err(interruption)
}

fn without_panics<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(Error::Failed(format!("physweep has a bug: {}", text.unwrap_or("it panicked"))))
    })
}

fn exception(error: Error) -> PyErr {
    match &error {
        Error::Input(message) => InputError::new_err(message.clone()),
        Error::Failed(message) => RunError::new_err(message.clone()),
        Error::Io { source, .. } => match source.raw_os_error() {
            Some(number) => PyOSError::new_err((number, error.to_string())),
            None => PyOSError::new_err(error.to_string()),
        },
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
    }
}
