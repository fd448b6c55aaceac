//! The bundled font, and the room that text takes in it.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use ttf_parser::Face;

/// The Latin, Greek and Cyrillic letters of DejaVu Sans; its licence lies beside it.
pub const FONT: &[u8] = include_bytes!("../../assets/DejaVuSans.ttf");
pub const FAMILY: &str = "DejaVu Sans";
pub const SIZE: f64 = 11.0;
pub const LINE: f64 = 14.0;
const MOST_LINES: usize = 6;

static FACE: LazyLock<Face> = LazyLock::new(|| Face::parse(FONT, 0).expect("the bundled font is sound"));

/// CSS that carries the font.
pub fn font_face() -> String {
    let data = BASE64_STANDARD.encode(FONT);
    format!("@font-face{{font-family:\"{FAMILY}\";src:url(data:font/ttf;base64,{data})}}")
}

pub fn text_width(text: &str) -> f64 {
    let em = FACE.units_per_em();
    let advance = |letter| FACE.glyph_index(letter).and_then(|glyph| FACE.glyph_hor_advance(glyph));
    text.chars().map(|letter| f64::from(advance(letter).unwrap_or(em))).sum::<f64>() * SIZE / f64::from(em)
}

pub fn widest(texts: impl IntoIterator<Item = impl AsRef<str>>) -> f64 {
    texts.into_iter().map(|text| text_width(text.as_ref())).fold(0.0, f64::max)
}

/// Drops the middle of what does not fit, since labels tend to differ at their ends.
pub fn shortened(text: &str, room: f64) -> String {
    let letters: Vec<char> = text.chars().collect();
    let keeping = |each: usize| -> String {
        letters[..each].iter().chain(&['…']).chain(&letters[letters.len() - each..]).collect()
    };
    if text_width(text) <= room {
        return text.into();
    }
    (1..=(letters.len() / 2).min(200))
        .rev()
        .map(keeping)
        .find(|it| text_width(it) <= room)
        .unwrap_or_default()
}

/// Breaks after commas where it can, and else between words.
pub fn wrapped(text: &str, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for paragraph in text.lines() {
        let mut line = String::new();
        let pieces = paragraph.split_inclusive(", ").flat_map(|phrase| match text_width(phrase) <= room {
            true => vec![phrase],
            false => phrase.split_inclusive(' ').collect(),
        });
        for piece in pieces {
            if !line.is_empty() && text_width(&line) + text_width(piece.trim_end()) > room {
                lines.push(std::mem::take(&mut line));
            }
            line += piece;
        }
        lines.push(line);
    }
    lines.iter().take(MOST_LINES).map(|line| shortened(line.trim_end(), room)).collect()
}
