//! A checksum of a whole Parquet file, kept in its own footer so that it travels with every copy.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use parquet::file::metadata::KeyValue;

const PREFIX: &str = "physweep-blake3:";
const DIGITS: usize = 32;
/// The checksum is the last of the metadata, after which the footer has only a few bytes for each column.
const TAIL: u64 = 1 << 16;

/// The entry that [`seal`] fills in. It must be the last of the file's metadata.
pub fn placeholder() -> KeyValue {
    KeyValue::new("checksum".into(), format!("{PREFIX}{}", "0".repeat(DIGITS)))
}

pub fn seal(mut file: &File) -> io::Result<()> {
    let (position, _) = find(file)?.ok_or(io::ErrorKind::InvalidData)?;
    let digits = compute(file, position)?;
    file.seek(SeekFrom::Start(position))?;
    file.write_all(&digits)
}

/// Whether the file is as it was written. `None` if it has no checksum.
pub fn is_intact(file: &File) -> io::Result<Option<bool>> {
    find(file)?.map(|(position, digits)| Ok(compute(file, position)? == digits)).transpose()
}

/// The position of the checksum's digits, and the digits.
fn find(mut file: &File) -> io::Result<Option<(u64, Vec<u8>)>> {
    let start = file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL)))?;
    let mut tail = Vec::new();
    file.read_to_end(&mut tail)?;
    let entry = tail.windows(PREFIX.len() + DIGITS).rposition(|it| it.starts_with(PREFIX.as_bytes()));
    Ok(entry.map(|at| at + PREFIX.len()).map(|at| (start + at as u64, tail[at..at + DIGITS].to_vec())))
}

/// The hash of all bytes but the digits at `position`.
fn compute(mut file: &File, position: u64) -> io::Result<Vec<u8>> {
    let mut hasher = blake3::Hasher::new();
    file.rewind()?;
    hasher.update_reader(file.take(position))?;
    file.seek(SeekFrom::Start(position + DIGITS as u64))?;
    hasher.update_reader(file)?;
    Ok(hasher.finalize().to_hex().as_bytes()[..DIGITS].to_vec())
}
