//! Files written for LLVM's `lit`: many models in one, with comments that say which diagnostics each gives.

mod compare;
mod expectation;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::model::source::Source;
use crate::{Diagnostic, Model, Result};

/// The text of a test file, or of one part of it. Diagnostics give the lines of the whole file.
#[derive(Clone, Debug)]
pub struct Chunk {
    source: Arc<Source>,
}

/// What [`Chunk::verify_diagnostics`] makes of a diagnostic that no comment announces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unexpected {
    /// It is an error.
    Refuse,
    /// It is dropped.
    Ignore,
}

impl Chunk {
    /// A whole file, not yet parsed. The arguments are those of [`Model::load`].
    pub fn load(name: impl Into<String>, contents: impl Into<Vec<u8>>) -> Result<Self> {
        Ok(Self { source: Arc::new(Source::decode(name.into(), contents.into(), None)?) })
    }

    /// As [`load`](Self::load), for the contents of the file at `path`, beside which an ONNX model may keep its weights.
    pub fn load_from(name: impl Into<String>, contents: impl Into<Vec<u8>>, path: &Path) -> Result<Self> {
        Ok(Self { source: Arc::new(Source::decode(name.into(), contents.into(), Some(path))?) })
    }

    /// The files of external data that were read with it.
    pub fn data_files(&self) -> &[PathBuf] {
        &self.source.data_files
    }

    /// The parts between markers such as `// -----`. The rest of a marker's line belongs to neither part.
    pub fn split<'a>(&'a self, marker: &'a str) -> impl Iterator<Item = Self> + 'a {
        let (mut rest, mut lines_before) = (Some(self.source.text()), 0);
        std::iter::from_fn(move || {
            let text = rest.take()?;
            if self.source.is_binary() {
                return Some(self.clone());
            }
            let found = text.split_once(marker).filter(|_| !marker.is_empty());
            let part = found.map_or(text, |(before, _)| before);
            let chunk = Self { source: Arc::new(self.source.part(part, lines_before)) };
            rest = found.map(|(_, after)| after.split_once('\n').map_or("", |(_, next)| next));
            lines_before += text[..text.len() - rest.map_or(0, str::len)].matches('\n').count();
            Some(chunk)
        })
    }

    /// Whether there is nothing but comments.
    pub fn is_blank(&self) -> bool {
        !self.source.is_binary()
            && self.source.text().lines().map(str::trim).all(|line| line.is_empty() || line.starts_with("//"))
    }

    /// Parses the text. A binary file is one chunk.
    pub fn model(&self) -> Result<Model> {
        Model::parse(self.source.clone())
    }

    /// Compares `found` with the `expected-error` comments and their kin, and fails with every difference.
    pub fn verify_diagnostics(&self, found: &[Diagnostic], unexpected: Unexpected) -> Result<()> {
        compare::compare(&self.source, found, unexpected)
    }
}
