//! What each column of a table of measurements is for.

use std::collections::BTreeMap;
use std::sync::Arc;

use physweep_compute::data::copies::Repeats;
use physweep_compute::encoding::fingerprint;
use physweep_compute::formula::quote;
use physweep_compute::task::Task;
use physweep_compute::task::table::{Definition, DefinitionError, Derivation, Table};
use physweep_tables::{FileError, Input, Request, Wanted};

use crate::columns::{Need, SourceColumns};

/// What `[data]` says beyond the task's own definition.
#[derive(Clone, Debug, Default)]
pub struct DataOptions {
    /// Rows that agree on these columns are never split apart.
    pub group: Vec<String>,
    /// For an output, the column that has each row's standard uncertainty.
    pub sigma: BTreeMap<String, String>,
    /// A formula that holds on the test rows.
    pub test_where: Option<String>,
    pub repeats: Repeats,
    /// How the file is read. It wants no columns yet.
    pub reading: Request,
}

/// A task, and how its rows come from a table's columns. The derivation gives the schema's columns,
/// the outputs, their uncertainties, the derived columns that are groups, and the value of `test_where`.
#[derive(Clone)]
pub struct Layout {
    pub task: Arc<dyn Task>,
    /// The same task, where it is a user's own.
    pub table: Option<Arc<Table>>,
    pub options: DataOptions,
    pub(crate) derivation: Derivation,
    /// For each output, the position of its uncertainty among the derivation's results.
    pub(crate) sigmas: Vec<Option<usize>>,
    /// For each group, its position there if it is derived.
    pub(crate) derived_groups: Vec<Option<usize>>,
}

impl Layout {
    pub fn of_table(definition: Definition, options: &DataOptions) -> Result<Self, DefinitionError> {
        let table = Arc::new(Table::new(definition)?);
        Self::new(table.clone(), Some(table), options)
    }

    /// For a task whose columns the file has under their own names.
    pub fn of_task(task: Arc<dyn Task>, options: &DataOptions) -> Result<Self, DefinitionError> {
        let Some(ode) = task.dynamics() else { return Self::new(task, None, options) };
        let sources: Vec<String> = ode.sources().iter().map(|name| quote(name)).collect();
        // Runs are the groups, and a system at rest gives equal rows that are no copies.
        let group: Vec<String> = ode.definition().run.iter().cloned().collect();
        Ok(Self {
            derivation: Derivation::of_formulas(&Definition::default(), &sources)?,
            sigmas: vec![None; task.schema().outputs.len()],
            derived_groups: vec![None; group.len()],
            options: DataOptions { group, repeats: Repeats::Independent, ..options.clone() },
            table: None,
            task,
        })
    }

    fn new(
        task: Arc<dyn Task>,
        table: Option<Arc<Table>>,
        options: &DataOptions,
    ) -> Result<Self, DefinitionError> {
        let (schema, derived) =
            (task.schema(), table.as_ref().map_or(&[][..], |table| &table.definition().derived));
        let mut further: Vec<String> = schema.outputs.iter().map(|output| quote(&output.name)).collect();
        let mut add = |name: &String| {
            further.push(quote(name));
            schema.columns.len() + further.len() - 1
        };
        let sigmas =
            schema.outputs.iter().map(|output| options.sigma.get(&output.name).map(&mut add)).collect();
        let is_derived = |name: &String| derived.iter().any(|column| column.name == *name);
        let derived_groups = options.group.iter().map(|name| is_derived(name).then(|| add(name))).collect();
        further.extend(options.test_where.clone());
        let derivation = match &table {
            Some(table) => table.derivation(&further)?,
            None => {
                let columns = schema.columns.iter().map(|column| quote(&column.name));
                Derivation::of_formulas(&Definition::default(), &columns.chain(further).collect::<Vec<_>>())?
            }
        };
        Ok(Self { task, table, options: options.clone(), derivation, sigmas, derived_groups })
    }

    pub(crate) fn definition(&self) -> &Definition {
        static NONE: std::sync::LazyLock<Definition> = std::sync::LazyLock::new(Definition::default);
        self.table.as_ref().map_or(&NONE, |table| table.definition())
    }

    pub fn read(&self, input: Input) -> Result<SourceColumns, FileError> {
        let groups =
            self.options.group.iter().zip(&self.derived_groups).filter(|(_, derived)| derived.is_none());
        let options = Request {
            labels: groups.map(|(name, _)| Wanted::named(name)).collect(),
            ..self.options.reading.clone()
        };
        let names = &self.derivation.sources;
        let needs = self.task.dynamics().map_or(vec![Need::Required; names.len()], crate::runs::needs);
        SourceColumns::read(input, self.definition(), names, &needs, &options)
    }

    /// The levels that each category has in the table that is trained on.
    pub fn levels(&self, columns: &mut SourceColumns) -> Result<Vec<Vec<String>>, DefinitionError> {
        let (mut definition, reading) = (self.definition().clone(), &self.options.reading);
        for category in &mut definition.categories {
            category.levels = columns.levels(&category.name, self.definition(), reading).unwrap_or_default();
        }
        // A derived category has its values for levels, and may itself test the levels of others.
        for derived in &self.definition().derived {
            let Some(at) = definition.categories.iter().position(|it| it.name == derived.name) else {
                continue;
            };
            columns.encode(&definition, reading);
            let of_sources = self.derivation.sources.iter().map(|name| quote(name));
            let formulas: Vec<String> = of_sources.chain([derived.formula.clone()]).collect();
            let results =
                columns.derive_column(&Derivation::of_formulas(&definition, &formulas)?, formulas.len() - 1);
            let mut values: Vec<f64> =
                results.into_iter().filter(|it| it.is_finite()).map(|it| it + 0.0).collect();
            values.sort_by(f64::total_cmp);
            values.dedup();
            definition.categories[at].levels = values.iter().map(f64::to_string).collect();
        }
        Ok(definition.categories.into_iter().map(|category| category.levels).collect())
    }

    pub fn with_levels(self, levels: &[Vec<String>]) -> Result<Self, DefinitionError> {
        if levels.is_empty() {
            return Ok(self);
        }
        let mut definition = self.definition().clone();
        definition
            .categories
            .iter_mut()
            .zip(levels)
            .for_each(|(category, levels)| category.levels.clone_from(levels));
        Self::of_table(definition, &self.options)
    }

    /// The column and the cause, if a row of the derivation's results cannot be fitted or scored.
    pub(crate) fn target_fault(&self, values: &[f64]) -> Option<(&str, String)> {
        let schema = self.task.schema();
        for ((output, &target), sigma) in
            schema.outputs.iter().zip(&values[schema.columns.len()..]).zip(&self.sigmas)
        {
            if !target.is_finite() {
                return Some((&output.name, format!("its formula gives {target}, not a finite number")));
            }
            if let Err(cause) = self.task.target_metric().check_target(target) {
                return Some((&output.name, cause));
            }
            if let Some(sigma) =
                sigma.map(|at| values[at]).filter(|sigma| !(1e-150..f64::INFINITY).contains(sigma))
            {
                return Some((
                    &self.options.sigma[&output.name],
                    format!("a `sigma` must be positive, not {sigma}"),
                ));
            }
        }
        let is_undefined = self.options.test_where.is_some() && values.last().is_some_and(|it| it.is_nan());
        is_undefined.then(|| ("test_where", "its formula gives NaN".into()))
    }

    /// Bytes that are equal where the same file gives the same rows.
    pub fn key(&self) -> Vec<u8> {
        fingerprint(&(&self.derivation.sources, self.fingerprint()))
    }

    /// What the rows depend on beside the file's values. It is empty where they are just those values,
    /// so that such sweeps keep the trial IDs that they have in stored folders.
    pub(crate) fn fingerprint(&self) -> Vec<u8> {
        let tests_where = self.options.test_where.is_some();
        if self.derivation.is_identity() && self.options.sigma.is_empty() && !tests_where {
            return Vec::new();
        }
        fingerprint(&(&self.derivation.program, &self.sigmas, tests_where, &self.definition().categories))
    }
}
