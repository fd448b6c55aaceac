//! Results go to stdout and everything else to stderr. A reader that has left is no error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

pub use physweep_report::counted;
use physweep_sweep::Error;

pub fn say(text: impl Display) -> Result<(), Error> {
    write_out(|out| writeln!(out, "{}", text.to_string().trim_end()))
}

pub fn write_out(write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>) -> Result<(), Error> {
    let mut out = io::BufWriter::new(io::stdout());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(Error::at(Path::new("standard output"))),
    }
}

pub fn note(text: impl Display) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        // An empty sum is −0.
        ..9.95 => format!("{:.1} s", seconds + 0.0),
        ..120.0 => format!("{seconds:.0} s"),
        ..7200.0 => format!("{:.0} min", seconds / 60.0),
        ..172_800.0 => format!("{:.1} h", seconds / 3600.0),
        _ => format!("{:.1} days", seconds / 86_400.0),
    }
}
