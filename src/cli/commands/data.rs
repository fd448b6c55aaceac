//! `physweep data`: write the rows of a sweep or a simulator as a table.

use std::path::{Path, PathBuf};

use physweep_compute::Registry;
use physweep_compute::task::Part;
use physweep_models::rows::write_rows;
use physweep_sweep::simulation::Simulation;
use physweep_sweep::{Error, SplitTable, Sweep, SweepText, limits};

use crate::cli::options::count_up_to;
use crate::cli::output::{TableOut, check_vacant};

const EXAMPLES: &str = "Examples:
  physweep data sweep.toml --seed 3 --out split.csv     that seed's rows, with a column `part`
  physweep data tossing --rows 256 --set wind=3 --set drag=0.5 --out train.csv
  physweep data collision --test --seed 4 --out test.parquet";

/// Write the rows that a sweep's trials get at one seed, with their priors
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A sweep file, or a task with a simulator: tossing, collision, projectile or damped_pendulum
    #[arg(value_name = "SWEEP|TASK")]
    task: String,

    /// How many rows [default: the task's train_size, or its test_size]
    #[arg(long, short = 'n', value_name = "N", value_parser = count_up_to(limits::MAX_ROWS as usize))]
    rows: Option<usize>,

    /// The seed
    #[arg(long, default_value_t = 0)]
    seed: u64,

    /// The seed's test rows, and not its training rows
    #[arg(long)]
    test: bool,

    /// A setting of the simulator; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,

    /// For a sweep: the label of a mismatch level [default: the first]
    #[arg(long, value_name = "LABEL")]
    mismatch: Option<String>,

    /// A new .csv, .tsv or .parquet file [default: CSV on standard output]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: Args, registry: &Registry) -> Result<(), Error> {
    let out = TableOut::new(args.out.as_deref())?;
    args.out.iter().try_for_each(|path| check_vacant(path, |_| false))?;
    let path = Path::new(&args.task);
    if registry.task(&args.task).is_none() && (path.is_file() || path.extension().is_some()) {
        if args.rows.is_some() || args.test || !args.set.is_empty() {
            return Err(Error::Input(
                "--rows, --test and --set are for a task; a sweep file says those itself".into(),
            ));
        }
        let sweep = Sweep::new(SweepText::read(path)?, registry)?;
        let table = SplitTable::of_sweep(&sweep, args.seed, args.mismatch.as_deref())?;
        return out.write(|out, format| table.write(out, format));
    }
    if args.mismatch.is_some() {
        return Err(Error::Input("--mismatch is for a sweep file; a task takes --set".into()));
    }
    let part = if args.test { Part::Test } else { Part::Train };
    let simulation =
        Simulation { task: &args.task, settings: &args.set, seed: args.seed, part, rows: args.rows };
    let (task, rows) = simulation.run(registry)?;
    out.write(|out, format| write_rows(out, format, &*task, &rows))
}
