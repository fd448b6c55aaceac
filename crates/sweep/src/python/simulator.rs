//! The task `python`: a function makes the rows, and its keywords are settings.

use std::sync::{Arc, Mutex, OnceLock};

use physweep_compute::rows::Rows;
use physweep_compute::setting::{Kind, Setting, Values, intern};
use physweep_compute::task::Part;
use physweep_compute::{Cancel, ComputeError, Result};
use physweep_models::{FileContents, FileRows, Layout};
use physweep_records::{Value, ValueType};
use physweep_tables::{FileError, Input, columns};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::worker::Pool;
use super::{CANCEL, Code, Python, lock};
use crate::data::DataSource;
use crate::identity::{Identity, hash};

const SIZES: (usize, usize) = (32, 512);
/// Work goes seed by seed, so all methods share the latest few sets of rows.
const DRAWS_KEPT: usize = 8;
/// The greatest whole number that a double holds together with all smaller ones.
const LARGEST: i64 = 1 << 53;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Keyword {
    name: String,
    value_type: ValueType,
    default: Option<Value>,
    required: bool,
}

impl Keyword {
    fn setting(&self) -> Setting {
        let kind = match self.value_type {
            ValueType::Flag => Kind::Flag,
            ValueType::Integer => Kind::Integer(-LARGEST, LARGEST),
            ValueType::Real => Kind::Real(f64::MIN, f64::MAX),
            ValueType::Text => Kind::Text(|text| Ok(text.into())),
        };
        Setting::new(intern(&self.name), kind, "A keyword of the simulator")
    }
}

pub(crate) struct Simulator {
    pool: Arc<Pool>,
    name: String,
    code: Code,
}

impl Simulator {
    pub fn new(python: &Python, name: &str) -> Result<Self> {
        Ok(Self { pool: python.pool.clone(), name: name.into(), code: python.code("simulator", name)? })
    }

    pub fn settings(&self) -> Vec<Setting> {
        self.code.keywords.iter().map(Keyword::setting).collect()
    }

    /// Its rows at the `given` settings, read as a table with this `layout` would be.
    pub fn source(&self, layout: &Layout, given: &Values) -> Result<DataSource> {
        let (Self { name, code, .. }, mut settings) = (self, Values::new());
        for keyword in &code.keywords {
            match given.get(&*keyword.name).or(keyword.default.as_ref()) {
                Some(value) => _ = settings.insert(intern(&keyword.name), value.clone()),
                None if keyword.required => {
                    return Err(ComputeError(format!("the simulator needs a value for `{}`", keyword.name)));
                }
                None => {}
            }
        }
        let table = layout.table.clone().expect("a simulator's layout is that of a table");
        let id = Identity::of("python").text(name).text(&code.hash).values(&settings);
        let id = id.id(hash(&table.fingerprint())).id(hash(&layout.key()));
        let id = layout.options.group.iter().fold(id, |id, group| id.text(group)).finish();
        let draws = Draws {
            pool: self.pool.clone(),
            request: json!({ "call": "simulate", "name": name, "hash": code.hash, "settings": settings }),
            layout: layout.clone(),
            latest: Mutex::default(),
        };
        let rows = move |seed, part, size| draws.rows((seed, part, size));
        Ok(DataSource::of_function(table, settings, SIZES, id, Box::new(rows)))
    }
}

/// A seed, which of its sets, and how many rows.
type Draw = (u64, Part, usize);
type SharedRows = Arc<OnceLock<Result<Rows>>>;

struct Draws {
    pool: Arc<Pool>,
    request: serde_json::Value,
    layout: Layout,
    latest: Mutex<Vec<(Draw, SharedRows)>>,
}

impl Draws {
    fn rows(&self, draw: Draw) -> Result<Rows> {
        let mut latest = lock(&self.latest);
        let shared = latest.iter().find(|it| it.0 == draw).map(|it| it.1.clone()).unwrap_or_else(|| {
            latest.truncate(DRAWS_KEPT - 1);
            latest.insert(0, (draw, SharedRows::default()));
            latest[0].1.clone()
        });
        drop(latest);
        shared.get_or_init(|| self.simulate(draw)).clone()
    }

    fn simulate(&self, (seed, part, size): Draw) -> Result<Rows> {
        let mut request = self.request.clone();
        (request["seed"], request["rows"]) = (json!([seed, part as u64]), size.into());
        let (reply, values) = self.pool.lease()?.call(request, &[], &CANCEL.with_borrow(Cancel::clone))?;
        let names: Vec<String> = serde_json::from_value(reply["names"].clone()).map_err(ComputeError::new)?;
        let batch = columns(names.iter().map(String::as_str).zip(values[0].rows().map(<[f64]>::to_vec)));

        let name = "the simulator's table";
        let in_table = |error: FileError| ComputeError(error.in_file(name));
        let read = self.layout.read(Input::Memory(&batch)).map_err(in_table)?;
        let contents = FileContents::new(name, read, &self.layout);
        let file = FileRows::new(contents.into(), self.layout.clone()).map_err(in_table)?;
        file.select(&file.rows)
    }
}
