//! `physweep data`: write a simulator's rows as a table.

use std::path::PathBuf;

use physweep_compute::Registry;
use physweep_compute::task::Part;
use physweep_models::rows::write_rows;
use physweep_sweep::simulation::Simulation;
use physweep_sweep::{Error, limits};

use crate::cli::options::count_up_to;
use crate::cli::output::{TableOut, check_vacant};

const EXAMPLES: &str = "Examples:
  physweep data tossing --rows 256 --set wind=3 --set drag=0.5 --out train.csv
  physweep data collision --test --seed 4 --out test.parquet";

/// Write simulated rows with their priors: the ones that a sweep's trials get at that seed
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A task with a simulator, such as tossing, collision or projectile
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

    /// A new .csv, .tsv or .parquet file [default: CSV on standard output]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: Args, registry: &Registry) -> Result<(), Error> {
    let out = TableOut::new(args.out.as_deref())?;
    args.out.iter().try_for_each(|path| check_vacant(path, |_| false))?;
    let part = if args.test { Part::Test } else { Part::Train };
    let simulation =
        Simulation { task: &args.task, settings: &args.set, seed: args.seed, part, rows: args.rows };
    let (schema, rows) = simulation.run(registry)?;
    out.write(|out, format| write_rows(out, format, &schema, &rows))
}
