//! Links that hold their files, so that they work in a page that was mailed alone.

use std::cell::Cell;
use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};

/// A page holds files up to these sizes, one and all. It links to the others in its folder.
const LARGEST_FILE: usize = 1 << 20;
const MOST_BYTES: usize = 10 << 20;

pub struct Links<'a> {
    files: HashMap<&'a str, &'a [u8]>,
    held: Cell<usize>,
}

impl<'a> Links<'a> {
    pub fn new(files: &'a [(String, Vec<u8>)]) -> Self {
        Self {
            files: files.iter().map(|(path, bytes)| (path.as_str(), &bytes[..])).collect(),
            held: Cell::new(0),
        }
    }

    /// What to put in an `href` for the report's file at this path.
    pub fn to(&self, path: &str) -> String {
        let fits =
            |bytes: &&&[u8]| bytes.len() <= LARGEST_FILE && self.held.get() + bytes.len() <= MOST_BYTES;
        let Some(bytes) = self.files.get(path).filter(fits) else { return path.into() };
        self.held.set(self.held.get() + bytes.len());
        // Under the type of plain text, a browser may add `.txt` to the name of the file that it saves.
        let kind = if path.ends_with(".pdf") { "pdf" } else { "octet-stream" };
        format!("data:application/{kind};base64,{}", BASE64_STANDARD.encode(bytes))
    }
}
