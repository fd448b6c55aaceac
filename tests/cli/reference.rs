//! docs/settings.md is made from the registry. `UPDATE_DOCS=1 cargo test reference` writes it again.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;

use physweep_compute::Registry;
use physweep_sweep::{Sweep, SweepText, settings};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/settings.md");

/// Where a default was met: the task, the protocol and the method.
type Place = [&'static str; 3];

#[test]
fn the_reference_is_current() {
    let page = page(&Registry::default()).unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PATH, &page).unwrap();
    }
    assert!(fs::read_to_string(PATH).unwrap() == page, "run `UPDATE_DOCS=1 cargo test reference`");
}

fn page(registry: &Registry) -> Result<String, std::fmt::Error> {
    let mut page = String::from(
        "# Tasks, methods and settings\n\n\
         This page is made from the program's registry by `UPDATE_DOCS=1 cargo test reference`.\n\
         [The sweep file](sweep-file.md) says where settings go.\n\n\
         ## Tasks\n\n| `task` | What it is | Metric | Its settings |\n|---|---|---|---|\n",
    );
    for kind in &registry.tasks {
        let (metric, settings) =
            (kind.task.schema().metric.name.clone(), kind.settings.iter().map(|it| it.name));
        writeln!(page, "| `{}` | {} | `{metric}` | {} |", kind.name, kind.help, listed(settings))?;
    }
    page += "| `table` | [Your own data and formulas](own-data.md) | `rmse` | its `[parameters]` |\n";
    page +=
        "| `ode` | [Your own runs and equations of motion](dynamics.md) | `rmse` | its `[parameters]` |\n";
    page += "\n## Methods\n\n| `method` | What it does |\n|---|---|\n";
    for method in &registry.methods {
        writeln!(page, "| `{}` | {} |", method.name, method.help.replace('|', "\\|"))?;
    }
    page += "\n## Settings\n\nWhere a default depends on the task, the protocol or the method, each is named.\n\n\
             | Setting | Meaning | Takes | Default |\n|---|---|---|---|\n";
    let defaults = defaults(registry);
    for setting in settings::all(registry) {
        let default = defaults.get(setting.name).map_or("none".into(), describe);
        writeln!(page, "| `{}` | {} | {} | {default} |", setting.name, setting.help, setting.range())?;
    }
    Ok(page)
}

/// Each setting's defaults, found by planning every method on every task under each protocol.
fn defaults(registry: &Registry) -> BTreeMap<&'static str, BTreeMap<Place, String>> {
    let mut defaults = BTreeMap::<_, BTreeMap<_, _>>::new();
    for task in registry.tasks.iter().map(|task| task.name) {
        for method in registry.methods.iter().map(|method| method.name) {
            for (protocol, line) in [("paper", "protocol = 'paper'"), ("tuned", "")] {
                let text = format!("task = '{task}'\n[grid]\nmethod = '{method}'\n{line}");
                let Ok(sweep) = Sweep::new(SweepText { text, ..SweepText::default() }, registry) else {
                    continue;
                };
                for (&name, value) in
                    sweep.plan.cells[0].settings.iter().filter(|(name, _)| !line.contains(*name))
                {
                    defaults.entry(name).or_default().insert([task, protocol, method], value.to_string());
                }
            }
        }
    }
    defaults
}

/// Names the places of each value, as briefly as tells them apart.
fn describe(defaults: &BTreeMap<Place, String>) -> String {
    let mut phrases = Vec::new();
    split(&defaults.iter().collect::<Vec<_>>(), Vec::new(), &mut phrases);
    phrases.join("; ")
}

fn split(defaults: &[(&Place, &String)], conditions: Vec<String>, phrases: &mut Vec<String>) {
    let values: BTreeSet<_> = defaults.iter().map(|(_, value)| value).collect();
    if values.len() == 1 {
        let conditions =
            if conditions.is_empty() { String::new() } else { format!(" ({})", conditions.join(": ")) };
        return phrases.push(format!("{}{conditions}", defaults[0].1));
    }
    // Along one part of the place, the names that meet the same values belong together.
    let groups_along = |part: usize| {
        let mut met = BTreeMap::<_, BTreeSet<_>>::new();
        for (place, value) in defaults {
            met.entry(place[part]).or_default().insert(value);
        }
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (name, values) in met {
            groups.entry(values).or_default().push(name);
        }
        groups
    };
    let spread = |&part: &usize| {
        (groups_along(part).len() == 1, groups_along(part).keys().map(BTreeSet::len).sum::<usize>())
    };
    let part = (0..3).min_by_key(spread).unwrap();
    let mut groups: Vec<_> = groups_along(part).into_values().collect();
    groups.sort_by_key(Vec::len);
    for names in groups {
        let within: Vec<_> =
            defaults.iter().copied().filter(|(place, _)| names.contains(&place[part])).collect();
        let named = if names.len() > 3 { "other methods".into() } else { listed(names.into_iter()) };
        split(&within, [conditions.clone(), vec![named]].concat(), phrases);
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
