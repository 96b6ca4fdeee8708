//! The files of external data beside an ONNX model.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};

use indexmap::IndexSet;
use tosaka_parser::DataFiles;

use crate::Model;

pub(crate) struct Beside<'a> {
    model: &'a Path,
    /// Those that have been read.
    pub files: IndexSet<PathBuf>,
    bytes: usize,
}

impl<'a> Beside<'a> {
    pub fn new(model: &'a Path) -> Self {
        Self { model, files: IndexSet::new(), bytes: 0 }
    }

    fn find(&self, location: &str) -> Result<PathBuf, String> {
        const OUTSIDE: &str = "it is not inside the model's folder";
        if !Path::new(location)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            return Err(OUTSIDE.into());
        }
        let folder = Path::new(".").join(self.model.parent().unwrap_or(self.model));
        let found = folder.join(location).canonicalize().map_err(|cause| cause.to_string())?;
        // A download cache links both the model and its data into one other folder.
        let linked = self.model.canonicalize().ok().and_then(|model| Some(model.parent()?.to_owned()));
        if !folder.canonicalize().into_iter().chain(linked).any(|folder| found.starts_with(folder)) {
            return Err(OUTSIDE.into());
        }
        if found.is_file() { Ok(found) } else { Err("it is not a regular file".into()) }
    }
}

impl DataFiles for Beside<'_> {
    fn read(&mut self, location: &str, offset: u64, size: usize) -> Result<Vec<u8>, String> {
        self.bytes = self.bytes.saturating_add(size);
        if self.bytes > Model::MAX_BYTES {
            return Err(format!("the external data is larger than the limit of {} bytes", Model::MAX_BYTES));
        }
        let failed = |why: String| format!("cannot read its data file {location:?}: {why}");
        let (path, mut bytes) = (self.find(location).map_err(failed)?, Vec::new());
        let read = File::open(&path).and_then(|mut file| {
            file.seek(SeekFrom::Start(offset))?;
            file.take(size as u64).read_to_end(&mut bytes)
        });
        if read.map_err(|cause| failed(cause.to_string()))? < size {
            return Err(failed(format!("it ends before the {size} bytes at {offset}")));
        }
        self.files.insert(path);
        Ok(bytes)
    }
}
