//! Did-you-mean suggestions for a name that is not known.

use crate::header::fold;

/// The Jaro–Winkler similarity above which two names count as close.
const CLOSE: f64 = 0.8;

/// A remark that names the most similar of `names`. It is empty if none is close.
pub fn nearest(name: &str, names: &[String]) -> String {
    let is_close = |other: &&str| strsim::jaro_winkler(&fold(name), &fold(other)) > CLOSE;
    let best = most_similar(name, names.iter().map(String::as_str).filter(is_close));
    best.map(|other| format!(" (the nearest is `{other}`)")).unwrap_or_default()
}

/// Says that `name` is an unknown `what`, suggests one of `known`, and lists them where they are few.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let mut message = format!("unknown {what} `{name}`");
    if let Some(best) = most_similar(name, known.iter().copied()) {
        message += &format!("; did you mean `{best}`?");
    }
    if (2..=20).contains(&known.len()) {
        message += &format!(" There are: {}", known.join(", "));
    }
    message
}

fn most_similar<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name = fold(name);
    let similarity = |other: &str| {
        let other = fold(other);
        strsim::jaro_winkler(&name, &other) + strsim::normalized_damerau_levenshtein(&name, &other)
    };
    known.max_by(|a, b| similarity(a).total_cmp(&similarity(b)))
}
