//! A page that shows how a model is compiled.

use crate::{CompileOptions, Program, Result};

/// One self-contained HTML page.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The whole page.
    pub html: String,
}

impl Program {
    /// Compiles the program, and describes what came of it.
    pub fn report(&self, options: &CompileOptions) -> Result<Report> {
        let (optimized, _) = self.explain(&options.for_optimizing()?)?;
        let compiled = optimized.compile_as_is(options)?;
        let (arena, state) = (compiled.arena_bytes, compiled.arena.state_bytes);
        Ok(Report { html: format!("<!doctype html><p>The arena has {arena} bytes, {state} of them state.") })
    }
}
