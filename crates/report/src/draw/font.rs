//! The bundled font, and the room that text takes in it.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use ttf_parser::Face;

/// The Latin, Greek and Cyrillic letters of DejaVu Sans; its licence lies beside it.
pub const FONT: &[u8] = include_bytes!("../../assets/DejaVuSans.ttf");
pub const FAMILY: &str = "DejaVu Sans";
pub const SIZE: f64 = 11.0;
pub const LINE: f64 = 14.0;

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
fn shortened(text: &str, room: f64) -> String {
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

/// Where a line may break, the best places first: after a comma, a word, a part of a name, or any letter.
const BREAKS: [fn(&str) -> Vec<&str>; 4] = [
    |text| text.split_inclusive(", ").collect(),
    |text| text.split_inclusive(' ').collect(),
    |text| text.split_inclusive(['_', '-', '/', '(', ',']).collect(),
    |text| text.split_inclusive(|_| true).collect(),
];

/// The whole text, in lines that fit the room.
pub fn wrapped(text: &str, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for paragraph in text.lines() {
        let pieces = BREAKS.iter().fold(vec![paragraph], |pieces, split| {
            let fits = |piece: &str| text_width(piece.trim_end()) <= room;
            pieces
                .into_iter()
                .flat_map(|piece| if fits(piece) { vec![piece] } else { split(piece) })
                .collect()
        });
        let mut line = String::new();
        for piece in pieces {
            if !line.is_empty() && text_width(&line) + text_width(piece.trim_end()) > room {
                lines.push(std::mem::take(&mut line));
            }
            line += piece;
        }
        lines.push(line);
    }
    lines.iter().map(|line| line.trim_end().into()).collect()
}

/// Like [`wrapped`], but a text that needs more than `most` lines is shortened in its last one.
pub fn clipped(text: &str, room: f64, most: usize) -> Vec<String> {
    let mut lines = wrapped(text, room);
    if lines.len() > most {
        let rest = lines.split_off(most.max(1) - 1).join(" ");
        lines.push(shortened(&rest, room));
    }
    lines
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..Default::default() })]
        #[test]
        fn wrapping_keeps_every_letter_inside_the_room(text in "[a-zW_, λ水]{0,80}", room in 12.0..200.0) {
            let lines = wrapped(&text, room);
            prop_assert!(widest(&lines) <= room + 1e-9);
            prop_assert_eq!(lines.concat().replace(' ', ""), text.replace(' ', ""));
        }
    }
}
