//! Fits one model to one table, with no sweep and no folder.

use std::collections::BTreeMap;
use std::sync::Arc;

use physweep_compute::formula::Category;
use physweep_compute::pipeline::{FitOptions, Pipeline};
use physweep_compute::rows::Rows;
use physweep_compute::setting::Values;
use physweep_compute::task::Parameter;
use physweep_compute::task::table::{
    Definition, DefinitionError, NAME as TABLE_TASK, VERSION as TABLE_VERSION,
};
use physweep_compute::{Cancel, Registry, Value};
use physweep_records::Error;
use physweep_tables::{FileError, Input, Request, unknown};

use crate::{DataOptions, FileContents, FileRows, Layout, Metadata, Trained, all_cores};

/// A problem and a method. Its fields hold all that a sweep file's `[data]` can say.
#[derive(Clone, Debug)]
pub struct Regressor {
    pub definition: Definition,
    pub options: DataOptions,
    pub method: String,
    pub settings: BTreeMap<String, Value>,
    pub seed: u64,
}

impl Regressor {
    /// `auto`, to predict `output` from `inputs` with the formula `prior`.
    pub fn new(inputs: &[&str], output: &str, prior: &str) -> Self {
        let (inputs, outputs, priors) =
            (inputs.iter().map(|&name| name.into()).collect(), vec![output.into()], vec![prior.into()]);
        let definition = Definition { inputs, outputs, priors, ..Definition::default() };
        Self {
            definition,
            options: DataOptions::default(),
            method: "auto".into(),
            settings: BTreeMap::new(),
            seed: 0,
        }
    }

    /// A constant of the formula that may be fitted, and the value that it starts from.
    pub fn parameter(mut self, name: &str, value: f64) -> Self {
        self.definition.parameters.push(Parameter { name: name.into(), value, min: None, max: None });
        self
    }

    pub fn category(mut self, name: &str) -> Self {
        self.definition.categories.push(Category { name: name.into(), levels: Vec::new() });
        self
    }

    pub fn method(self, method: &str) -> Self {
        Self { method: method.into(), ..self }
    }

    /// Fits it to every row of a table in memory or of a file.
    pub fn fit<'a>(&self, table: impl Into<Input<'a>>) -> Result<Trained, Error> {
        self.fit_with(table.into(), &Registry::default(), &Cancel::default())
    }

    pub fn fit_with(&self, table: Input, registry: &Registry, cancel: &Cancel) -> Result<Trained, Error> {
        self.prepare(table, registry)?.fit(cancel)
    }

    /// Reads and checks the table, and fits nothing yet.
    pub fn prepare(&self, table: Input, registry: &Registry) -> Result<PreparedFit, Error> {
        let methods = registry.methods.iter().map(|method| method.name);
        let method = registry
            .method(&self.method)
            .ok_or_else(|| Error::Input(unknown("method", &self.method, methods)))?;
        let given = self.checked_settings(registry)?;
        let file = self.rows(table)?;
        let Layout { task, table, .. } = file.layout.clone();

        let cannot_run = |error| Error::Input(format!("`{}` cannot run: {error}", method.name));
        let pipeline = Pipeline::new(task, method, &given).map_err(cannot_run)?;
        let costs = pipeline.costs(file.rows.len()).map_err(cannot_run)?;
        let train = file.select(&file.rows).map_err(cannot_run)?;
        let metadata = Metadata {
            task: TABLE_TASK.into(),
            task_version: TABLE_VERSION,
            method: method.name.into(),
            method_version: pipeline.version,
            trial: String::new(),
            table,
        };
        let expected_seconds = costs.iter().map(|cost| cost.nanoseconds / 1e9).sum();
        let reading = Request { drop_bad_rows: false, ..self.options.reading.clone() };
        Ok(PreparedFit { expected_seconds, pipeline, train, seed: self.seed, metadata, reading })
    }

    fn rows(&self, table: Input) -> Result<FileRows, Error> {
        let in_file = |error: FileError| Error::Input(error.in_file(table));
        let in_definition = |error: DefinitionError| Error::Input(error.message);
        // A sweep file's parameters are in the order of their names, and the same problem must give the same bits.
        let mut definition = self.definition.clone();
        definition.parameters.sort_by(|a, b| a.name.cmp(&b.name));
        if let Some(name) = self.options.sigma.keys().find(|name| !definition.outputs.contains(name)) {
            return Err(Error::Input(format!("`sigma` has `{name}`, which is not among `outputs`")));
        }
        let layout = Layout::of_table(definition, &self.options).map_err(in_definition)?;
        let mut columns = layout.read(table).map_err(in_file)?;
        let layout = layout
            .levels(&mut columns)
            .and_then(|levels| layout.with_levels(&levels))
            .map_err(in_definition)?;
        let contents = Arc::new(FileContents::new(&table.to_string(), columns, &layout));
        FileRows::new(contents, layout).map_err(in_file)
    }

    fn checked_settings(&self, registry: &Registry) -> Result<Values, Error> {
        let known = registry.settings();
        let check = |(name, value): (&String, &Value)| {
            let setting = known.iter().find(|setting| setting.name == name);
            let setting =
                setting.ok_or_else(|| unknown("setting", name, known.iter().map(|setting| setting.name)))?;
            Ok((setting.name, setting.check(value).map_err(|error| error.0)?))
        };
        self.settings.iter().map(check).collect::<Result<_, String>>().map_err(Error::Input)
    }
}

/// A fit that is ready to start.
pub struct PreparedFit {
    /// On one core, as `plan` would estimate it.
    pub expected_seconds: f64,
    pipeline: Pipeline,
    train: Rows,
    seed: u64,
    metadata: Metadata,
    reading: Request,
}

impl PreparedFit {
    pub fn fit(self, cancel: &Cancel) -> Result<Trained, Error> {
        let options = FitOptions {
            seed: self.seed,
            cancel: cancel.clone(),
            parallel: all_cores(),
            ..FitOptions::default()
        };
        let failed = |cause: &str| {
            if cancel.is_cancelled() {
                Error::Interrupted
            } else {
                Error::Failed(format!("the fit failed: {cause}"))
            }
        };
        let fit = self.pipeline.fit(&self.train, &options).map_err(|error| failed(&error.0))?;
        if fit.diverged {
            return Err(failed("its training diverged"));
        }
        let trained = Trained::new(self.metadata, fit, &self.train).map_err(|error| failed(&error.0))?;
        Ok(Trained { reading: self.reading, ..trained })
    }
}
