//! Ctrl-C and SIGTERM: keep what is done, say how to go on, and leave. SIGHUP is left to `nohup`.

use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering};
use std::sync::{LazyLock, Once, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use physweep_sweep::Error;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::Cancel;
use crate::cli::terminal::note;

/// Time for the journal to be written. Every other file is replaced atomically, and needs none.
const GRACE: Duration = Duration::from_secs(1);
/// Signals are polled, since setting a flag is all that a handler can safely do on every system.
const POLL: Duration = Duration::from_millis(20);

pub static CANCEL: LazyLock<Cancel> = LazyLock::new(Cancel::default);
/// A signal that has not been answered yet, or 0.
static PENDING: AtomicUsize = AtomicUsize::new(0);
static SIGNAL: AtomicI32 = AtomicI32::new(SIGINT);
static STOP_MESSAGE: OnceLock<&str> = OnceLock::new();

/// From now on a signal sets [`CANCEL`], and ends the program soon after with these words.
/// A second signal ends it at once.
pub fn watch(message: &'static str) -> Result<(), Error> {
    STOP_MESSAGE.get_or_init(|| message);
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, &PENDING, signal as usize)
            .map_err(|error| Error::Failed(format!("signals cannot be watched: {error}")))?;
    }
    thread::spawn(|| {
        let is_quiet = || PENDING.load(Ordering::Relaxed) == 0;
        while is_quiet() {
            thread::sleep(POLL);
        }
        SIGNAL.store(PENDING.swap(0, Ordering::Relaxed) as i32, Ordering::Relaxed);
        CANCEL.cancel();
        let stopped = Instant::now();
        while is_quiet() && stopped.elapsed() < GRACE {
            thread::sleep(POLL);
        }
        exit();
    });
    Ok(())
}

/// Dies of the signal itself, since only that also stops a shell loop around this program.
pub fn exit() -> ! {
    static SAID: Once = Once::new();
    SAID.call_once(|| note(STOP_MESSAGE.get().unwrap_or(&"Stopped.")));
    let signal = SIGNAL.load(Ordering::Relaxed);
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    std::process::exit(128 + signal)
}
