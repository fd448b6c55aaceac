//! Ctrl-C and SIGTERM: keep what is done, say how to go on, and leave. SIGHUP is left to `nohup`.

use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::sync::{Once, OnceLock};
use std::thread;
use std::time::Duration;

use physweep_sweep::Error;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::terminal::note;

/// Time for the journal to be written. Every other file is replaced atomically, and needs none.
const GRACE: Duration = Duration::from_secs(1);

pub static STOP: AtomicBool = AtomicBool::new(false);
static SIGNAL: AtomicI32 = AtomicI32::new(SIGINT);
static FAREWELL: OnceLock<&str> = OnceLock::new();

/// From now on a signal sets [`STOP`], and ends the program soon after with these words.
pub fn watch(farewell: &'static str) -> Result<(), Error> {
    FAREWELL.get_or_init(|| farewell);
    let mut signals = Signals::new([SIGINT, SIGTERM])
        .map_err(|error| Error::Failed(format!("signals cannot be watched: {error}")))?;
    thread::spawn(move || {
        for signal in &mut signals {
            SIGNAL.store(signal, Ordering::Relaxed);
            if STOP.swap(true, Ordering::Relaxed) {
                exit();
            }
            thread::spawn(|| {
                thread::sleep(GRACE);
                exit();
            });
        }
    });
    Ok(())
}

/// Dies of the signal itself, since only that also stops a shell loop around this program.
pub fn exit() -> ! {
    static SAID: Once = Once::new();
    SAID.call_once(|| note(FAREWELL.get().unwrap_or(&"Stopped.")));
    let signal = SIGNAL.load(Ordering::Relaxed);
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    std::process::exit(128 + signal)
}
