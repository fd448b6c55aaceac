//! Formulas against worked values, finite differences and random text.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// The value at x and y, then the derivative by each.
fn evaluate(text: &str, at: [f64; 2]) -> Vec<f64> {
    let mut graph = Graph::default();
    let variables = [graph.variable(0), graph.variable(1)];
    let formula = Formula::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"));
    let value = formula.build(&mut graph, |_, name| variables[usize::from(name != "x")]);
    let one = graph.constant(1.0);
    let results = [vec![value], graph.gradient(&[(value, one)], &variables)].concat();
    Program::new(&graph, &[&results]).run_row(|variable| at[variable])
}

#[test]
fn operators_bind_as_in_mathematics() {
    let cases = [
        ("-x^2", -9.0),
        ("-x**2 + (-x)^2", 0.0),
        ("y^x^y", 512.0),
        ("y^-1", 0.5),
        ("x - y - 1", 0.0),
        ("12 / x / y", 2.0),
        ("1 + x * y ^ 2", 13.0),
        ("-x % y", 1.0),
        ("x % -y", -1.0),
        ("2 × x − y", 4.0),
        ("1 < y < x", 1.0),
        ("x > y > 2", 0.0),
        ("x != y and not x <= y or 0", 1.0),
        ("1 or 1 and 0", 1.0),
        ("if(x = 3, 1e1, .5) + IF(x ≥ 4, 7, 2.)", 12.0),
        ("max(1, x, y) + min(x, y) + hypot(x, 4)", 10.0),
        ("round(-2.5) + sign(0) + log10(1000) + log(exp(1))", 1.0),
        ("`mass (kg)` * `a``b`", 4.0),
    ];
    for (text, expected) in cases {
        assert_eq!(evaluate(text, [3.0, 2.0])[0], expected, "{text}");
    }
}

#[test]
fn mistakes_are_named_with_their_place() {
    let cases = [
        ("2 x", "at character 3 of the formula, \"x\": an operator is missing"),
        ("é +", "at the end of the formula: a number, a name or `(` is missing"),
        ("(x", "`)` is missing"),
        ("x)", "never opened"),
        ("0,85 * x", "decimals are written with a point"),
        ("x²", "powers are written with `^`"),
        ("mass (kg)", "`mass` is not a function"),
        ("LOG(x)", "`LOG` is not a function"),
        ("sqrt(x, y)", "`sqrt` takes one argument, not 2"),
        ("`x", "never closed"),
        ("1e999", "too large"),
        ("", "at the end"),
    ];
    for (text, expected) in cases {
        let message = Formula::parse(text).unwrap_err().0;
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn limits_hold_and_long_sums_are_not_deep() {
    for opening in ["(", "-", "x^", "not ", "abs("] {
        assert!(Formula::parse(&opening.repeat(4000)).unwrap_err().0.contains("nested more than 64"));
    }
    assert_eq!(evaluate(&format!("{}x", "-".repeat(MAX_DEPTH)), [3.0, 0.0])[0], 3.0);
    assert_eq!(evaluate(&["x"; MAX_LENGTH / 2].join("+"), [1.0, 0.0]), [10_000.0, 10_000.0, 0.0]);
    assert!(Formula::parse(&"1".repeat(MAX_LENGTH + 1)).unwrap_err().0.contains("at most"));
}

#[test]
fn every_derivative_matches_finite_differences() {
    let of_one =
        "abs sign floor ceil round sqrt cbrt exp ln log10 log2 sin cos tan asin acos atan sinh cosh tanh erf";
    let calls = of_one.split(' ').map(|name| format!("{name}(x * y)"));
    let others = "-x + y; x - y; x / y; x ^ y; x^3 * y^-2.5; 5 * x % y; atan2(x, y); min(x, y); max(x, y); abs(y - x); \
                  if(x < y, x * y, x / y); if(x > y, x * y, x / y); hypot(x, y); (x > y) * x";
    for text in calls.chain(others.split(';').map(String::from)) {
        let (at, step) = ([0.83, 0.37], 1e-6);
        for variable in 0..2 {
            let [low, high] = [-step, step].map(|shift| {
                let mut moved = at;
                moved[variable] += shift;
                evaluate(&text, moved)[0]
            });
            let (exact, measured) = (evaluate(&text, at)[1 + variable], (high - low) / (2.0 * step));
            assert!((exact - measured).abs() < 1e-7 * (1.0 + exact.abs()), "{text}: {exact}, {measured}");
        }
    }
}

#[test]
fn a_branch_not_taken_and_a_zero_base_spoil_no_derivative() {
    assert_eq!(evaluate("if(x > 0, y * sqrt(x), y)", [-1.0, 2.0]), [2.0, 0.0, 1.0]);
    assert_eq!(evaluate("x ^ y", [0.0, 2.5]), [0.0; 3]);
    assert_eq!(evaluate("sqrt(x * y)", [0.0, 2.0])[2], 0.0);
}

/// Text with as few brackets as its meaning allows, how tightly it binds, and its value at (3, −2).
fn expression() -> impl Strategy<Value = (String, u8, f64)> {
    let leaves = [("x", 3.0), ("y", -2.0), ("0", 0.0), ("1", 1.0), ("2.5", 2.5)];
    let leaf = prop::sample::select(leaves.to_vec()).prop_map(|(text, value)| (text.to_string(), 9, value));
    leaf.prop_recursive(6, 40, 2, |inner| {
        (0..7, inner.clone(), inner).prop_map(|(choice, a, b)| {
            let at_least = |(text, binding, _): &(String, u8, f64), least| {
                if *binding < least { format!("({text})") } else { text.clone() }
            };
            let infix = |symbol, left, binding, right, value| {
                (format!("{} {symbol} {}", at_least(&a, left), at_least(&b, right)), binding, value)
            };
            match choice {
                0 => infix("<", 2, 1, 2, f64::from(a.2 < b.2)),
                1 => infix("+", 2, 2, 3, a.2 + b.2),
                2 => infix("-", 2, 2, 3, a.2 - b.2),
                3 => infix("*", 3, 3, 4, a.2 * b.2),
                4 if b.2 != 0.0 => infix("/", 3, 3, 4, a.2 / b.2),
                5 => (format!("{}^2", at_least(&a, 6)), 5, a.2 * a.2),
                _ => (format!("-{}", at_least(&a, 4)), 4, -a.2),
            }
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn a_written_expression_has_the_value_it_was_built_with((text, _, value) in expression()) {
        prop_assert_eq!(evaluate(&text, [3.0, -2.0])[0], value, "{}", text);
    }

    #[test]
    fn any_text_is_refused_or_can_be_evaluated(text in r"([xy1.e`(),^*/%<=!−-]|if|max|not |\PC){0,12}") {
        match Formula::parse(&text) {
            Ok(_) => prop_assert_eq!(evaluate(&text, [3.0, -2.0]).len(), 3),
            Err(error) => prop_assert!(error.0.starts_with("at ")),
        }
    }

    #[test]
    fn any_name_can_be_quoted(name in r"and|[^\s\pC](\PC{0,8}[^\s\pC])?") {
        let formula = Formula::parse(&quote(&name)).unwrap();
        prop_assert_eq!(formula.names(), [name]);
    }
}
