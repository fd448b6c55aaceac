//! Text as LaTeX that prints just that text.

/// From α to ω. Capitals that look like Latin ones have no macro, and stand as those.
#[rustfmt::skip]
const GREEK: [(&str, &str); 25] = [
    ("\\alpha", "A"), ("\\beta", "B"), ("\\gamma", "\\Gamma"), ("\\delta", "\\Delta"), ("\\varepsilon", "E"),
    ("\\zeta", "Z"), ("\\eta", "H"), ("\\theta", "\\Theta"), ("\\iota", "I"), ("\\kappa", "K"),
    ("\\lambda", "\\Lambda"), ("\\mu", "M"), ("\\nu", "N"), ("\\xi", "\\Xi"), ("o", "O"), ("\\pi", "\\Pi"),
    ("\\rho", "P"), ("\\varsigma", "\\Sigma"), ("\\sigma", "\\Sigma"), ("\\tau", "T"),
    ("\\upsilon", "\\Upsilon"), ("\\varphi", "\\Phi"), ("\\chi", "X"), ("\\psi", "\\Psi"), ("\\omega", "\\Omega"),
];

/// pdflatex stops at a letter that it has no glyph for, so such a letter stands as its code.
pub fn printable(text: &str) -> String {
    let letter = |letter: char| match letter {
        _ if letter.is_control() => " ".into(),
        'α'..='ω' | 'Α'..='Ω' => letter.into(),
        _ if letter < '\u{17f}' && !"ĦħĸĿŀŉŦŧ".contains(letter) || "∞≤≥−–—‘’“”…€→ȘșȚț".contains(letter) => {
            letter.into()
        }
        _ => format!("[U+{:04X}]", u32::from(letter)),
    };
    text.chars().map(letter).collect::<Vec<String>>().concat()
}

pub fn escaped(text: &str) -> String {
    let greek = |letter: char, first: char| GREEK[letter as usize - first as usize];
    let mut escaped = String::new();
    let mut previous = ' ';
    for letter in printable(text).chars() {
        // Doubled dashes, commas and apostrophes would fuse into other signs.
        if letter == previous && "-,'".contains(letter) {
            escaped += "\\kern0pt";
        }
        previous = letter;
        escaped += &match letter {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{letter}"),
            // At the start of a line these would be read as options of the `\\` before.
            '[' | ']' | '*' => format!("{{{letter}}}"),
            '\\' => "\\textbackslash{}".into(),
            '~' => "\\textasciitilde{}".into(),
            '^' => "\\textasciicircum{}".into(),
            '<' => "\\textless{}".into(),
            '>' => "\\textgreater{}".into(),
            '|' => "\\textbar{}".into(),
            '"' => "\\textquotedbl{}".into(),
            '`' => "\\textasciigrave{}".into(),
            '∞' => "$\\infty$".into(),
            '≤' => "$\\leq$".into(),
            '≥' => "$\\geq$".into(),
            '−' => "$-$".into(),
            'α'..='ω' => format!("${}$", greek(letter, 'α').0),
            'Α'..='Ω' => format!("$\\mathrm{{{}}}$", greek(letter, 'Α').1),
            _ => letter.into(),
        };
    }
    escaped
}
