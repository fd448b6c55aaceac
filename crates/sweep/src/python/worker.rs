//! Python worker processes. `python/physweep/_worker.py` is the other end.
//!
//! A message is a line of JSON, whose `shapes` are those of the matrices that follow it as little-endian doubles.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crossbeam::channel::{Receiver, RecvTimeoutError, unbounded};
use physweep_compute::rows::Matrix;
use physweep_compute::{Cancel, ComputeError, Result};
use serde_json::{Value, json};

use super::{interpreter, lock};

const NO_PYTHON: &str = "this program has no Python. Install the Python package, with `pip install .` in \
    physweep's source folder, and use the `physweep` command that comes with it";
/// There is a worker for each core, so each of their numerical libraries gets one thread.
const THREAD_LIMITS: [&str; 3] = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"];
const CANCEL_POLL: Duration = Duration::from_millis(50);

pub(super) type Message = (Value, Vec<Matrix>);

/// Workers start when they are first needed, and end with the pool.
pub(super) struct Pool {
    import_path: Vec<PathBuf>,
    idle: Mutex<Vec<Worker>>,
}

impl Pool {
    pub fn new(import_path: Vec<PathBuf>) -> Self {
        Self { import_path, idle: Mutex::default() }
    }

    pub fn lease(self: &Arc<Self>) -> Result<Lease> {
        let idle = lock(&self.idle).pop();
        let worker = idle.map_or_else(|| Worker::start(&self.import_path), Ok)?;
        Ok(Lease { pool: self.clone(), worker: Some(worker) })
    }
}

/// The sole use of a worker, which returns to its pool afterwards.
pub(super) struct Lease {
    pool: Arc<Pool>,
    /// `None` once it has died, or been killed for a cancelled call.
    worker: Option<Worker>,
}

impl Lease {
    pub fn call(&mut self, mut request: Value, matrices: &[&Matrix], cancel: &Cancel) -> Result<Message> {
        let mut worker =
            self.worker.take().ok_or_else(|| ComputeError::new("its Python process has ended"))?;
        request["shapes"] = matrices.iter().map(|it| json!([it.height(), it.width()])).collect();
        let mut bytes = format!("{request}\n").into_bytes();
        for value in matrices.iter().flat_map(|matrix| matrix.values()) {
            bytes.extend_from_slice(&value.to_le_bytes());
        }
        // This fails only if the worker has died, which its reply then tells.
        _ = worker.requests.write_all(&bytes);
        let reply = worker.reply(cancel)?;
        self.worker = Some(worker);
        match reply.0["error"].as_str() {
            Some(traceback) => Err(ComputeError::new(traceback)),
            None => Ok(reply),
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        lock(&self.pool.idle).extend(self.worker.take());
    }
}

struct Worker {
    process: Child,
    requests: ChildStdin,
    /// An error holds what the process wrote as it died.
    replies: Receiver<Result<Message, String>>,
}

impl Worker {
    fn start(import_path: &[PathBuf]) -> Result<Self> {
        let program = interpreter().ok_or_else(|| ComputeError::new(NO_PYTHON))?;
        let mut command = Command::new(program);
        command.args(["-P", "-m", "physweep._worker"]).args(import_path);
        command.envs(THREAD_LIMITS.iter().filter(|it| std::env::var_os(it).is_none()).map(|it| (it, "1")));
        // Ctrl-C must reach the run alone, or the jobs under way would be recorded as failed.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let cannot_start = |error| ComputeError(format!("{} cannot be started: {error}", program.display()));
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(cannot_start)?;
        let (requests, output) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        let (sender, replies) = unbounded();
        std::thread::spawn(move || {
            let mut output = BufReader::new(output);
            loop {
                let mut line = String::new();
                match read_message(&mut output, &mut line) {
                    Ok(message) => _ = sender.send(Ok(message)),
                    Err(_) => {
                        _ = output.read_to_string(&mut line);
                        _ = sender.send(Err(line));
                        break;
                    }
                }
            }
        });
        Ok(Self { process, requests, replies })
    }

    fn reply(&mut self, cancel: &Cancel) -> Result<Message> {
        let last_words = loop {
            match self.replies.recv_timeout(CANCEL_POLL) {
                Ok(Ok(message)) => return Ok(message),
                Ok(Err(text)) => break text,
                Err(RecvTimeoutError::Disconnected) => break String::new(),
                Err(RecvTimeoutError::Timeout) => cancel.check()?,
            }
        };
        let status = self.process.wait().map_err(ComputeError::new)?;
        Err(ComputeError::new(format!("its Python process crashed ({status})\n{last_words}").trim_end()))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn read_message(output: &mut impl BufRead, line: &mut String) -> io::Result<Message> {
    output.read_line(line)?;
    let mut header: Value = serde_json::from_str(line)?;
    let shapes: Vec<[usize; 2]> = serde_json::from_value(header["shapes"].take())?;
    let matrix = |[height, width]: [usize; 2]| {
        let mut bytes = vec![0; 8 * height * width];
        output.read_exact(&mut bytes)?;
        Ok(Matrix::new(height, width, bytes.as_chunks().0.iter().map(|it| f64::from_le_bytes(*it)).collect()))
    };
    Ok((header, shapes.into_iter().map(matrix).collect::<io::Result<_>>()?))
}
