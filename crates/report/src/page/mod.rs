//! `report.html`: one file that needs nothing else.

mod answer;

use answer::Answer;
use askama::Template;

use crate::draw::font_face;
use crate::figure::{self, Animation, Context, Figure};
use crate::study::Study;
use crate::table::{Entry, MOST_TABLES, Measure, Table};

/// The tables of a page hold about this many entries, the errors first.
const MOST_ENTRIES: usize = 20_000;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    study: &'a Study,
    context: &'a Context<'a>,
    answer: Answer,
    sections: Vec<Section<'a>>,
    figures: &'a [Figure],
    films: Vec<Animation>,
    font_face: String,
}

struct Section<'a> {
    name: &'a str,
    title: &'a str,
    tables: Vec<Table<'a>>,
}

impl Page<'_> {
    fn settings(&self) -> Vec<&str> {
        self.study.conditions().into_iter().map(|axis| self.study.grid().name(axis)).collect()
    }

    fn spans<'t>(&self, table: &'t Table, level: usize) -> Vec<(&'t str, usize)> {
        Table::spans(&table.columns, level)
    }

    fn tip(&self, entry: &Entry) -> String {
        entry.cell.map_or(String::new(), |cell| self.study.tip(cell))
    }
}

pub fn page<'a>(
    context: &Context<'a>,
    measures: &[Measure<'a>],
    figures: &[Figure],
) -> askama::Result<String> {
    let study = context.study;
    let mut entries = 0;
    let mut fits = |table: &Table| {
        let fits = entries < MOST_ENTRIES;
        entries += table.entries().count();
        fits
    };
    let sections = measures.iter().map(|it| Section {
        name: &it.name,
        title: &it.title,
        tables: it.tables(study).take(MOST_TABLES).take_while(&mut fits).collect(),
    });
    let (answer, films) = (Answer::of(study, context.details), figure::films(context));
    Page { study, context, answer, sections: sections.collect(), figures, films, font_face: font_face() }
        .render()
}
