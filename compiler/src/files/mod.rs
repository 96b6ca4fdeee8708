//! What a file holds, and folders for temporary ones.

pub(crate) mod beside;
pub mod kind;
pub mod scratch;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Error, ErrorKind, Result};

/// A file's name and contents. One byte over `most_bytes` is enough to be refused, and the file may have no end.
pub(crate) fn read(path: &Path, most_bytes: usize) -> Result<(String, Vec<u8>)> {
    let (name, mut contents) = (path.display().to_string(), Vec::new());
    match File::open(path).and_then(|file| file.take(most_bytes as u64 + 1).read_to_end(&mut contents)) {
        Ok(_) => Ok((name, contents)),
        Err(cause) => Err(Error::new(ErrorKind::System, format!("cannot read {name}: {cause}"))),
    }
}
