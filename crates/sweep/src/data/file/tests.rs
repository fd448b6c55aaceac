//! Files as people save them give the right values, or a message that names the cause.

use super::*;

fn read_as(name: &str, bytes: &[u8], decimal: Option<Decimal>) -> Result<Vec<f64>, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let request =
        Request { numbers: ["mass_kg", "T"].map(Wanted::named).into(), decimal, ..Request::default() };
    let table = read(&folder.path().join(name), &request).map_err(|error| error.message)?;
    Ok(table.values.values().to_vec())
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
        "t ,note, MASS KG\n−2,\"a,\nb\",15e-1\n.125,\"\", \"1234.5\"",
        "t,T,mass_kg\n9,-2,1.5\n9,0.125,\"1,234.5\"",
        "mass_kg;T\n1,500;-2\n1.234,5;0,125",
        "mass_kg;T\n1,5;-2\n1\u{a0}234,5;0,125",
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
        ("mass_kg,T,T\n1,2,3", "columns 2 and 3 are both called `T`"),
        ("mass_kg,T\n\n1,2\n\n3,\n", "line 5, column `T`: the cell is empty"),
        ("mass_kg,T\r\n\r\n1,2\r\n3,NaN", "line 4, column `T`: \"NaN\" is not a finite number"),
        ("mass_kg,T\rkg,K\r1,2", "line 2, column `mass_kg`: \"kg\" is not a finite number"),
        ("mass_kg,T\n1e39,2", "1e39 is beyond"),
        ("mass_kg,T\n1,5,2\n", "line 2, which begins \"1\", has a width of 3, but the header has 2"),
        ("mass_kg,T,note\n1,2,\"a\n3,4,b\n", "line 2 opens a quote that is never closed"),
        (
            "mass_kg;T\n1,234;2",
            "the comma in \"1,234\" (line 2, column `mass_kg`) could mark decimals or thousands",
        ),
        ("mass_kg;T\n1.234;2", "the point in \"1.234\""),
        ("mass_kg\tT\n1.234\t2,5", "the point in \"1.234\""),
        ("mass_kg;T\n1.5;2,5", "has a decimal point, but \"2,5\""),
        ("id,mass_kg,T\na,1,2\nb,3,4\nTotal,4,6", "line 4 is headed \"total\""),
    ];
    for (text, expected) in cases {
        let message = read_text(text).unwrap_err();
        assert!(message.contains(expected), "{text:?}: {message}");
    }
    assert!(read_as("a.csv", b"mass_kg,T \xb0C\n1,2", None).unwrap_err().contains("not UTF-8"));
    assert!(read_as("a.xlsx", b"mass_kg,T\n1,2", None).unwrap_err().contains("not the workbook"));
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
    file.as_file().set_len(300 << 20).unwrap();
    let message = read(file.path(), &Request::default()).err().unwrap().message;
    assert_eq!(message, "it has 300 MiB; the limit for its format is 256 MiB");
}
