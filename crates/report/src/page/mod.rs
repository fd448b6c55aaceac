//! `report.html`: one file that needs nothing else, with a section for each of the reader's questions.

mod links;

use askama::Template;
use links::Links;

use crate::answer::{self, Lead};
use crate::draw::{Format, font_face};
use crate::figure::{self, Animation, Context, Figure};
use crate::question::Question;
use crate::render::Edition;
use crate::study::Study;
use crate::table::{Entry, Table, TableSeries};

/// The tables of a page hold about this many entries.
const MOST_ENTRIES: usize = 20_000;
/// A table with more rows than this starts folded, and so do those after the first few of a section.
const MOST_OPEN_ROWS: usize = 24;
const MOST_OPEN_TABLES: usize = 4;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    study: &'a Study,
    context: &'a Context<'a>,
    lead: Lead,
    gaps: Vec<String>,
    sections: Vec<Section<'a>>,
    films: Vec<Animation>,
    links: Links<'a>,
    font_face: String,
}

struct Section<'a> {
    question: Question,
    paragraphs: Vec<String>,
    parts: Vec<Part<'a>>,
}

enum Part<'a> {
    /// A series, those of its tables that the page has room for, and whether they start unfolded.
    Tables(&'a TableSeries<'a>, &'a [Table<'a>], bool),
    /// One figure at each of its widths.
    Figure(Vec<(&'a Edition, &'a Figure)>),
}

impl Part<'_> {
    fn id(&self) -> String {
        match self {
            Self::Tables(series, ..) => series.name.clone(),
            Self::Figure(editions) => format!("figure-{}", editions[0].1.name),
        }
    }

    fn title(&self) -> String {
        match self {
            Self::Tables(series, ..) => format!("Table: {}", series.title),
            Self::Figure(editions) => editions[0].1.title.clone(),
        }
    }

    /// The title without what follows its first comma, ± or bracket.
    fn short_title(&self) -> String {
        self.title().split([',', '±', '(']).next().unwrap_or_default().trim_end().into()
    }
}

impl Page<'_> {
    /// The headings of one of a table's column axes, each with its span and any method that it names.
    fn headings<'t>(&self, table: &'t Table, level: usize) -> Vec<(&'t str, usize, Option<usize>)> {
        let names_methods = table.column_axes[level] == self.study.grid().name(self.study.methods);
        let method =
            |label: &str| self.context.keys.iter().position(|key| names_methods && key.text == label);
        Table::spans(&table.columns, level)
            .into_iter()
            .map(|(value, span)| (value, span, method(value)))
            .collect()
    }

    fn tip(&self, entry: &Entry) -> String {
        entry.cell.map_or(String::new(), |cell| self.study.tip(cell))
    }

    fn table_link(&self, stem: &str, extension: &str) -> String {
        self.links.to(&format!("tables/{stem}.{extension}"))
    }

    /// The page's script makes SVG and PNG files from the drawing, so that the page need not hold them too.
    fn figure_link(&self, edition: &Edition, stem: &str, format: &Format) -> String {
        let path = format!("{}/{stem}.{}", edition.folder, format.extension());
        match format {
            Format::Pdf => self.links.to(&path),
            _ if edition.formats.contains(format) => path,
            _ => "#".into(),
        }
    }
}

pub fn page<'a>(
    context: &Context<'a>,
    tables: &'a [TableSeries<'a>],
    editions: &'a [Edition],
    files: &'a [(String, Vec<u8>)],
) -> askama::Result<String> {
    let (study, details) = (context.study, context.details);
    let mut entries = 0;
    let section = |question: Question| {
        let mut parts = Vec::new();
        for series in tables.iter().filter(|series| series.question == question) {
            let fitting = series.tables.iter().take_while(|table| {
                let fits = entries < MOST_ENTRIES;
                entries += table.entries().count();
                fits
            });
            let shown = &series.tables[..fitting.count()];
            let is_short = shown.iter().map(|table| table.rows.len()).sum::<usize>() <= MOST_OPEN_ROWS;
            let is_open = series.name == "errors"
                || is_short && question != Question::Details && parts.len() < MOST_OPEN_TABLES;
            parts.push(Part::Tables(series, shown, is_open));
        }
        let figures = editions[0].figures.iter().filter(|figure| figure.question == question).map(|figure| {
            let twin = |edition: &'a Edition| {
                Some((edition, edition.figures.iter().find(|it| it.name == figure.name)?))
            };
            Part::Figure(editions.iter().filter_map(twin).collect())
        });
        // The first section leads with its tables, which carry the first answer's numbers.
        let at = if question == Question::Choice { parts.len() } else { 0 };
        parts.splice(at..at, figures);
        Section { question, paragraphs: answer::paragraphs(question, study, details), parts }
    };
    let films = figure::films(context);
    let mut sections: Vec<Section> = Question::ALL.map(section).into();
    sections.retain(|it| it.question != Question::Details || !it.parts.is_empty() || !films.is_empty());
    let (lead, gaps, links) = (Lead::of(study), answer::gaps(study, details), Links::new(files));
    Page { study, context, lead, gaps, sections, films, links, font_face: font_face() }.render()
}
