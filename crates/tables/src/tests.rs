//! Files as people save them give the right values, or a message that names the cause.

use super::*;

fn read_as(name: &str, bytes: &[u8], decimal: Option<Decimal>) -> Result<Vec<f64>, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let request =
        Request { numbers: ["mass_kg", "T"].map(Wanted::named).into(), decimal, ..Request::default() };
    let table = read(&folder.path().join(name), &request).map_err(|error| error.message)?;
    Ok(table.values)
}

fn read_text(text: &str) -> Result<Vec<f64>, String> {
    read_as("a.csv", text.as_bytes(), None)
}

#[test]
fn ordinary_variants_give_the_same_values() {
    let clean = "mass_kg,T\n1.5,-2\n1234.5,0.125\n";
    let variants = [
        clean,
        &format!("\u{feff}{clean}"),
        &clean.replace('\n', "\r\n"),
        &clean.replace('\n', "\r"),
        &clean.replace('\n', ",\n  \n,,\n\n"),
        &clean.replace(',', "\t"),
        &clean.replace(',', ";").replace('.', ","),
        &format!("Run 4, mass_kg\n\nsep=,\n{clean}"),
        &format!("# {clean}"),
        "T ,note, MASS KG\n−2,\"a,\nb\",15e-1\n.125,\"\", \"1234.5\"",
        "t,T,mass_kg\n9,-2,1.5\n9,0.125,\"1,234.5\"",
        "mass_kg;T\n1,500;-2\n1.234,5;0,125",
        "mass_kg;T\n1,5;-2\n1\u{a0}234,5;0,125",
        "# mass_kg and T of 2 drops\n# mass_kg T\n  1.5   -2 # cold\n# 7 8\n\n 1234.5\t0.125\n# end",
        "% Columns: note mass_kg T\n\"a b\" 1.5 -2\nc 1234.5 0.125",
        "taken at  mass kg  T\n1 May  1.5  -2\n2 May  1234.5  0.125",
        "mass_kg,T\n0.15D+01,-2.0d0\n1.2345D3,125D-3",
        "mass_kg,T\rkg,1/s\r,Avg\r1.5,-2\r#3,4\r1234.5,0.125",
        "mass_kg,T,span\nkg,1,m\n1.5,-2,1\n1234.5,0.125,1",
        "id,mass_kg,T\n#1,1.5,-2\n# a remark\n#2,1234.5,0.125",
        "id,mass_kg,T\nA,1.5,-2\n# B,3,4\n#2,1234.5,0.125",
        "mass_kg\tT\tComment\n1,5\t-2\n1234,5\t0,125\n",
        &format!("{}{clean}", "Gain,10\n".repeat(3000)),
    ];
    for text in variants {
        assert_eq!(read_text(text), Ok(vec![1.5, -2.0, 1234.5, 0.125]), "{text:?}");
    }
    let marked = format!("\u{feff}{clean}");
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16: Vec<u8> = marked.encode_utf16().flat_map(order).collect();
        assert_eq!(read_as("a.txt", &utf16, None), read_text(clean));
    }
}

#[test]
fn what_is_wrong_or_ambiguous_is_named() {
    let cases = [
        ("", "it is empty"),
        ("mass_kg,T\n", "no rows below its header"),
        ("1,2\n3,4", "It has no header"),
        ("1 2\n3 4", "It has no header"),
        ("mass_kg,T,T\n1,2,3", "columns 2 and 3 are both called `T`"),
        ("mass_kg,T\n\n1,2\n\n3,\n", "line 5, column `T`: the cell is empty"),
        ("mass_kg,T\r\n\r\n1,2\r\n3,NaN", "line 4, column `T`: \"NaN\" is not a finite number"),
        ("mass_kg,T\r1,2\rkg,K", "line 3, column `mass_kg`: \"kg\" is not a finite number"),
        ("mass_kg,T\nn/a,n/a\n1,2", "line 2, column `mass_kg`"),
        ("mass_kg,T\n1,oops\n1,2", "line 2, column `T`"),
        ("id,mass_kg,T\nA,,\nB,1,2", "line 2, column `mass_kg`: the cell is empty"),
        ("mass_kg,T\n1,2\n#N/A,3\n4,5", "line 3, column `mass_kg`"),
        ("mass_kg,T\n1,2\nmass_kg,T\n3,4\n5,6", "line 3, column `mass_kg`"),
        ("run no mass_kg T z\n1 2 3 4", "has a width of 4"),
        ("\"Pipe\nmass_kg,T\n1,2", "It has a lone \""),
        ("mass_kg,t\n1,2", "`t` may be another quantity"),
        ("mass_kg,T,note\n1,2,\"\n3,4,\"\n5,6,a", "line 2 has a lone \""),
        ("mass_kg,note,T\n1,a,2\n1,\",2\n3,\",4\n", "line 3 has a lone \""),
        ("mass_kg,T\n1,2\n3,-9999", "line 3, column `T`: -9999 looks like a placeholder"),
        ("mass_kg,T\n1e39,2", "1e39 is beyond"),
        ("mass_kg,T\n1,5,2\n", "line 2, which begins \"1\", has a width of 3, but the header has 2"),
        ("mass_kg,T,note\n1,2,\"a\n3,4,b\n", "line 2 opens a quote that is never closed"),
        (
            "mass_kg;T\n1,234;2",
            "the comma in \"1,234\" (line 2, column `mass_kg`) could mark decimals or thousands",
        ),
        ("mass_kg;T\n1.234;2", "the point in \"1.234\""),
        ("mass_kg;T\n1.5;2,5", "has a decimal point, but \"2,5\""),
        ("id,mass_kg,T\na,1,2\nb,3,4\nTotal,4,6", "line 4 is headed \"total\""),
    ];
    for (text, expected) in cases {
        let message = read_text(text).unwrap_err();
        assert!(message.contains(expected), "{text:?}: {message}");
    }
    assert!(read_as("a.csv", b"mass_kg,T \xb0C\n1,2", None).unwrap_err().contains("not UTF-8"));
    assert!(read_as("a.xlsx", b"PK\x03\x04", None).unwrap_err().contains("it is damaged"));
}

#[test]
fn content_tells_the_format_and_other_cells_tell_thousands() {
    assert_eq!(read_as("a.xls", b"mass_kg\tT\n1.234\t2,5", None), Ok(vec![1234.0, 2.5]));
    assert_eq!(read_text("mass_kg,T\n\"1,234\",1.250\n3,2.5"), Ok(vec![1234.0, 1.25, 3.0, 2.5]));
}

#[test]
fn names_are_found_without_being_asked_for() {
    let names = |top: &str, delimiter: &str| {
        let file = tempfile::NamedTempFile::new().unwrap();
        let rows: String = (1..20).map(|row| format!("{row}.5{delimiter}{}\n", row * row)).collect();
        std::fs::write(&file, format!("{top}\n{rows}")).unwrap();
        let (columns, _) = preview(file.path(), None, 100).map_err(|error| error.message)?;
        Ok::<_, String>(columns.into_iter().map(|column| column.name).collect::<Vec<_>>())
    };
    let settings = format!("{}span,load", "Mode,fast\n".repeat(200));
    for (top, delimiter) in [
        ("# span,load", ","),
        ("Logger,Tower,CR1000\nspan,load\nfurlongs,stone\nAvg,Avg", ","),
        ("Channel,Range,Gain\n1,10,2\n\nspan,load", ","),
        (&settings, ","),
        ("# Beam tests\n# span load\n# m kN", " "),
    ] {
        assert_eq!(names(top, delimiter).unwrap(), ["span", "load"], "{top}");
    }
    assert_eq!(names("span (m)  load [kN]", " ").unwrap(), ["span (m)", "load [kN]"]);
    assert!(names("Beams", ",").unwrap_err().contains("no header"));
}

fn placeholder_in(column: &[f64]) -> Option<usize> {
    Missing::default().undeclared(column, 1).map(|(row, _)| row)
}

#[test]
fn placeholders_are_found_and_honest_extremes_are_not() {
    let with = |value| (1..=50).map(|row| f64::from(row) / 4.0).chain([value]).collect::<Vec<_>>();
    for code in [-9999.0, -99.0, 999.9, f64::from(-999.9f32), 9.9e37, 1e20, -1e30, -32768.0, 65535.0] {
        assert_eq!(placeholder_in(&with(code)), Some(50), "{code}");
    }
    assert_eq!(placeholder_in(&[-9999.0]), Some(0));
    let decades: Vec<f64> = (-6..38).map(|power| libm::exp10(power.into())).collect();
    let pressures: Vec<f64> = (0..50).map(|row| 1010.0 + f64::from(row) / 50.0).chain([999.0]).collect();
    let mostly_zero = [vec![0.0; 50], vec![999.0]].concat();
    for honest in [with(1e8), with(-8731.0), decades, pressures, mostly_zero, vec![5.0, 99.0]] {
        assert_eq!(placeholder_in(&honest), None, "{honest:?}");
    }
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_layout_gives_the_values_that_were_written(
        rows in proptest::collection::vec([-50.0..50.0f64, -50.0..50.0f64], 1..200),
        delimiter in proptest::sample::select(vec![",", ";", "\t", " ", "   ", ", "]),
        preamble in 0..300usize,
        units: bool,
    ) {
        let mut text = format!("{}mass_kg{delimiter}T\n", "Range 10, 20\n".repeat(preamble));
        if units {
            text += &format!("kg{delimiter}K\n");
        }
        rows.iter().for_each(|[mass, heat]| text += &format!("{mass}{delimiter}{heat:e}\n"));
        proptest::prop_assert_eq!(read_text(&text), Ok(rows.concat()));
    }
}

#[test]
fn a_stated_decimal_mark_settles_doubt() {
    let with = |mark| read_as("a.csv", b"mass_kg;T\n1,234;5.678", Some(mark));
    assert_eq!(with(Decimal::Point), Ok(vec![1234.0, 5.678]));
    assert_eq!(with(Decimal::Comma), Ok(vec![1.234, 5678.0]));
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let file = tempfile::Builder::new().suffix(".xlsx").tempfile().unwrap();
    std::fs::write(&file, WORKBOOK_STARTS[0]).unwrap();
    file.as_file().set_len(300 << 20).unwrap();
    let message = read(file.path(), &Request::default()).err().unwrap().message;
    assert_eq!(message, "it has 300 MiB; the limit for its format is 256 MiB");
}

#[test]
fn a_bad_cell_among_plain_columns_keeps_its_row_number() {
    let cell = |row| if row == 1500 { f64::NAN } else { f64::from(row) };
    let batch = columns([("y", (1..=4000).map(cell).collect()), ("x", vec![-0.0; 4000])]);
    let named = |range: std::ops::Range<usize>| {
        let part = batch.slice(range.start, range.len());
        Ok(vec![("y".into(), part.column(0).clone()), ("x".into(), part.column(1).clone())])
    };
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write(&mut file, Format::Parquet, 4000, named).unwrap();
    let numbers = vec![Wanted::named("x"), Wanted::named("y")];
    let request = Request { numbers, drop_bad_rows: true, ..Request::default() };
    for input in [Input::File(file.path()), Input::Memory(&batch)] {
        let table = read(input, &request).unwrap();
        let found = (0..table.height())
            .map(|row| (table.number(row), table.row(row)[0].to_bits(), table.row(row)[1]));
        assert!(found.eq((1..=4000).filter(|&row| row != 1500).map(|row| (row, 0, f64::from(row)))));
    }
}
