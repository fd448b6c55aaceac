//! Copies of files, kept in a results folder under the hash of their content.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use physweep_tables::write_atomically;

use crate::Error;

/// Copies a file to `root/subfolder`, once for each content, and gives the copy's path from `root`.
/// A copy that has been damaged is written again.
pub(crate) fn keep_copy(original: &Path, root: &Path, subfolder: &str) -> Result<String, Error> {
    let content = content_hash(original).map_err(Error::at(original))?;
    let name = original.file_name().unwrap_or_default().to_string_lossy();
    let copy = format!("{subfolder}/{content}/{name}");
    if !has_content_of(&root.join(&copy), &copy) {
        write_atomically(&root.join(&copy), |file| {
            io::copy(&mut File::open(original)?, file)?;
            file.set_permissions(fs::metadata(original)?.permissions())
        })?;
    }
    Ok(copy)
}

/// Whether the file at `path` holds what `copy`, a result of [`keep_copy`], was made to hold.
pub(super) fn has_content_of(path: &Path, copy: &str) -> bool {
    content_hash(path).is_ok_and(|found| hash_in(copy) == Some(&found))
}

pub(super) fn hash_in(copy: &str) -> Option<&str> {
    copy.split('/').nth(1)
}

fn content_hash(path: &Path) -> io::Result<String> {
    Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().to_hex()[..16].into())
}
