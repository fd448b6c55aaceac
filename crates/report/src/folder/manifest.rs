//! The list of the report's files. A file that it does not vouch for is the user's.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path};
use std::time::{Duration, SystemTime};

use physweep_tables::Staging;

use super::remove;

/// Each line has a hash, a space and a path. Version 0.1 wrote only the path.
const FILE: &str = ".report.files";
/// A file that is recognised only by its date, and not by a hash, is moved here and never deleted.
const SET_ASIDE: &str = ".report.earlier";
/// Writing a report's files takes less time than this.
const WRITING: Duration = Duration::from_secs(60);

/// Each file's path, and its hash where one was recorded.
#[derive(Default)]
pub struct Manifest(Vec<(String, Option<blake3::Hash>)>);

impl Manifest {
    /// The listed files that are still as they were written.
    pub fn read(dir: &Path) -> Self {
        let text = fs::read_to_string(dir.join(FILE)).unwrap_or_default();
        let entries = text.lines().map(|line| {
            let hashed = line.split_once(' ').and_then(|(hash, name)| Some((name, Some(hash.parse().ok()?))));
            hashed.unwrap_or((line, None))
        });
        let inside = |name: &str| Path::new(name).components().all(|it| matches!(it, Component::Normal(_)));
        let entries: Vec<(&str, Option<blake3::Hash>, SystemTime)> = entries
            .filter(|entry| inside(entry.0))
            .filter_map(|(name, hash)| Some((name, hash, modified(&dir.join(name))?)))
            .collect();
        let period = period_of_writing(dir, entries.iter().map(|entry| entry.2).collect());
        let unchanged = entries.into_iter().filter(|&(name, hash, time)| match hash {
            Some(hash) => fs::read(dir.join(name)).is_ok_and(|bytes| blake3::hash(&bytes) == hash),
            None => period.is_some_and(|(start, end)| (start..=end).contains(&time)),
        });
        Self(unchanged.map(|(name, hash, _)| (name.into(), hash)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().map(|entry| entry.0.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.names().any(|it| it == name)
    }

    pub fn add(&mut self, name: String, bytes: &[u8]) {
        self.0.push((name, Some(blake3::hash(bytes))));
    }

    /// Removes each file that `next` lacks, or has with other bytes.
    pub fn remove_files_not_in(&self, next: &Self, dir: &Path) -> io::Result<()> {
        self.0.iter().filter(|entry| !next.0.contains(entry)).try_for_each(|(name, hash)| match hash {
            Some(_) => remove(&dir.join(name)),
            None => {
                let aside = dir.join(SET_ASIDE).join(name);
                aside.parent().map_or(Ok(()), fs::create_dir_all)?;
                fs::rename(dir.join(name), aside)
            }
        })
    }

    pub fn write(&self, staging: &Staging, dir: &Path) -> io::Result<()> {
        let lines = self.0.iter().filter_map(|(name, hash)| Some(format!("{} {name}\n", (*hash)?)));
        staging.write(FILE, |file| file.write_all(lines.collect::<String>().as_bytes()))?;
        staging.move_to(FILE, &dir.join(FILE))
    }
}

/// `None` for anything but a plain file.
fn modified(path: &Path) -> Option<SystemTime> {
    path.symlink_metadata().ok().filter(fs::Metadata::is_file)?.modified().ok()
}

/// When the listed files, which have these dates, were written. The list was written just after them.
fn period_of_writing(dir: &Path, mut times: Vec<SystemTime>) -> Option<(SystemTime, SystemTime)> {
    times.sort();
    let (middle, late) = (*times.get(times.len() / 2)?, times[(times.len() - 1) * 9 / 10]);
    let listed = modified(&dir.join(FILE))?;
    // Most files are newer than the list only in a copy of the folder, which dates every file anew.
    let copied =
        (middle > listed).then(|| modified(&dir.join("trials.parquet")).map_or(late, |it| it.max(late)));
    Some((middle.checked_sub(WRITING)?, copied.unwrap_or(listed)))
}
