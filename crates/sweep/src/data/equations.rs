//! What a sweep file says of equations of motion, beyond what it says of any problem.

use physweep_compute::task::metric::Metric;
use physweep_compute::task::{ode, table};
use toml::Spanned;

use super::define::{Text, formulas};
use super::sections::{DataSection, Formulas, Sections};
use crate::diagnostic::SweepFileError;

#[derive(Clone)]
pub(super) struct Equations {
    pub run: Option<Text>,
    pub time: Text,
    /// Each state with its time derivative.
    pub derivatives: Vec<(Text, Text)>,
    /// States with their starting values.
    pub initial: Vec<(Text, Text)>,
}

impl Equations {
    /// `None` for any other task, which must then have none of their keys.
    pub fn new(
        data: Option<&Spanned<DataSection>>,
        sections: &Sections,
    ) -> Result<Option<Self>, SweepFileError> {
        let section = data.map(Spanned::get_ref).cloned().unwrap_or_default();
        let first_given =
            |keys: &[(&'static str, Option<_>)]| keys.iter().find(|(_, span)| span.is_some()).cloned();
        let Some(data) = data.filter(|_| sections.is_ode) else {
            let own = [
                ("[equations]", sections.equations.as_ref().map(Spanned::span)),
                ("[initial]", sections.initial.as_ref().map(Spanned::span)),
                ("`time`", section.time.as_ref().map(Spanned::span)),
                ("`run`", section.run.as_ref().map(Spanned::span)),
            ];
            return match first_given(&own) {
                _ if sections.is_ode => Err(SweepFileError::anywhere(
                    "task = \"ode\" needs [data], with `path`, `time` and `outputs`",
                )),
                Some((key, span)) => {
                    Err(SweepFileError { message: format!("{key} is for task = \"ode\""), span })
                }
                None => Ok(None),
            };
        };
        let foreign = [
            ("[prior]: the prior is under [equations]", sections.prior.as_ref().map(Spanned::span)),
            ("[columns]: write the formula into the equations", sections.columns.as_ref().map(Spanned::span)),
            ("`group`: splits keep each `run` whole", section.group.as_ref().map(Spanned::span)),
            (
                "`test_where`: name a `train` and a `test` file",
                section.test_where.as_ref().map(Spanned::span),
            ),
            (
                "`may_be_empty`: outputs may have gaps, and inputs may not",
                section.may_be_empty.as_ref().map(Spanned::span),
            ),
            ("`categories`", section.categories.as_ref().map(Spanned::span)),
            ("`constraints`", section.constraints.as_ref().map(Spanned::span)),
            ("`sigma`", section.sigma.as_ref().map(Spanned::span)),
            (
                "`metric` but \"rmse\"",
                section.metric.as_ref().filter(|it| *it.get_ref() != Metric::Rmse).map(Spanned::span),
            ),
        ];
        if let Some((key, span)) = first_given(&foreign) {
            return Err(SweepFileError { message: format!("task = \"ode\" takes no {key}"), span });
        }
        let mut parameters = sections.parameters.iter().flat_map(|it| &it.get_ref().0);
        if let Some((name, _)) = parameters.find(|(_, entry)| entry.0.by.is_some()) {
            return Err(SweepFileError::about(
                name,
                "task = \"ode\" takes no `by`, since it has no categories",
            ));
        }
        let missing = |message| SweepFileError::about(data, message);
        let equations = sections.equations.as_ref();
        let equations = equations
            .ok_or_else(|| missing("[equations] is missing; it gives each state's time derivative"))?;
        Ok(Some(Self {
            run: section.run,
            time: section
                .time
                .ok_or_else(|| missing("[data] needs `time`, the column with each row's time"))?,
            derivatives: formulas(equations.get_ref())?,
            initial: sections.initial.as_ref().map_or(Ok(Vec::new()), |it| formulas(it.get_ref()))?,
        }))
    }

    /// Puts a mismatch level's formulas in the place of those for the same states.
    pub fn replace(&mut self, changed: &Formulas) -> Result<(), SweepFileError> {
        for (name, formula) in formulas(changed)? {
            let unknown = || SweepFileError::about(&name, format!("`{name}` is no state of [equations]"));
            self.derivatives.iter_mut().find(|it| it.0.get_ref() == name.get_ref()).ok_or_else(unknown)?.1 =
                formula;
        }
        Ok(())
    }

    /// `common` has the inputs, the outputs and the parameters.
    pub fn definition(&self, common: table::Definition) -> ode::Definition {
        let name = |text: &Text| text.get_ref().trim().to_owned();
        let texts =
            |list: &[(Text, Text)]| list.iter().map(|it| (name(&it.0), it.1.get_ref().clone())).collect();
        ode::Definition {
            run: self.run.as_ref().map(name),
            time: name(&self.time),
            inputs: common.inputs,
            outputs: common.outputs,
            equations: texts(&self.derivatives),
            initial: texts(&self.initial),
            parameters: common.parameters,
        }
    }

    pub fn formulas(&self) -> impl Iterator<Item = &Text> {
        self.derivatives.iter().chain(&self.initial).map(|(_, formula)| formula)
    }
}
