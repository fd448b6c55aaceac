//! Whether the physics helps a learner, whether learning helps the physics, and where the formula fails.

use physweep_records::{Column, Explanation};

use super::wording::{Margins, listed};
use crate::number::{percent, rounded};
use crate::study::{Cell, Details, Reference, Role, Study};

const MOST_EXPLAINED: usize = 4;

pub fn paragraphs(study: &Study, details: &Details) -> Vec<String> {
    let scored = || study.cells.iter().filter(|cell| cell.estimate.is_some() && study.offers_physics(cell));
    let places: Vec<&Cell> =
        study.group(scored(), &study.conditions()).iter().map(|cells| cells[0]).collect();
    let cells_of = |method: Reference| -> Vec<&Cell> {
        scored().filter(|cell| study.method(cell) == method.coordinate).collect()
    };
    let kind = |cell: &Cell| &study.kinds[study.method(cell)];
    let ablated: Vec<_> = study
        .group(scored().filter(|cell| cell.role == Role::Ablation), &[study.methods])
        .iter()
        .map(|it| kind(it[0]))
        .collect();
    let blend = study.strongest(&places, |cell| cell.role == Role::Blend);
    // The fair comparison is of one learner with and without the physics.
    let twin = study.strongest(&places, |cell| cell.role == Role::Blend && ablated.contains(&kind(cell)));
    let with_physics =
        twin.or(blend).or_else(|| study.physics_alone(&places)).map(cells_of).unwrap_or_default();
    let blend = blend.map(cells_of).unwrap_or_default();

    let reply = |question: &str, cells: &[&Cell], reference: Option<Reference>| {
        let margins = Margins::of(study, cells, reference?)?;
        let (reply, other, name) = (margins.reply(), margins.against(study), study.name(cells[0]));
        Some(format!("{question} {reply} Against {other}, the error of {name} is {}", margins.sentences()))
    };
    let without = study.no_physics(&with_physics);
    // Between two different learners, a gap need not be the physics' doing. Python methods all have one name.
    let is_same_learner = without.and_then(|it| Margins::of(study, &with_physics, it)).is_some_and(|it| {
        it.other().role == Role::Ablation
            && kind(it.other()) == kind(with_physics[0])
            && kind(it.other()) != "python"
    });
    let question = match is_same_learner {
        true => "Does the physics help the learner?",
        false => "Does a method with the physics beat one without?",
    };
    let helps = reply(question, &with_physics, without);
    let unknown =
        "To see whether the physics helps, the sweep needs results of a method with it and of one without.";
    let mut paragraphs = vec![helps.unwrap_or(unknown.into())];
    if study.about.task == "table" && !blend.is_empty() && !is_same_learner {
        paragraphs[0] +=
            " The fair test is one learner with and without the physics: add it with physics = false.";
    }
    paragraphs.extend(reply("Does learning improve on the formula?", &blend, study.physics_alone(&blend)));
    let explained = study.explained(details);
    let outputs =
        explained.iter().flat_map(|&cell| details.explanations(cell).iter().map(move |it| (cell, it)));
    paragraphs.extend(outputs.take(MOST_EXPLAINED).map(|(cell, output)| correction(study, cell, output)));
    paragraphs
}

fn correction(study: &Study, cell: &Cell, explanation: &Explanation) -> String {
    let name = |name: &str| study.column_name(&Column::new(name, ""));
    let Explanation { error, offset, variation, .. } = *explanation;
    let inputs: Vec<_> = explanation
        .inputs
        .iter()
        .map(|it| format!("{} ({})", name(&it.name), percent(it.importance)))
        .collect();
    let place = Some(study.condition(cell))
        .filter(|it| !it.is_empty())
        .map_or(String::new(), |it| format!(" ({it})"));
    format!(
        "On the first seed's training rows{place}, the {} formula misses {}{} by {} (root mean square). The \
         correction that {} learnt has a mean of {} and a standard deviation of {}. {}",
        if explanation.is_fitted { "fitted" } else { "given" },
        if explanation.is_logarithmic { "the logarithm of " } else { "" },
        name(&explanation.output),
        rounded(error),
        study.name(cell),
        rounded(offset),
        rounded(variation),
        if inputs.is_empty() {
            "No input matters to it.".into()
        } else {
            format!("It depends on {}.", listed(&inputs))
        }
    )
}
