//! A page that shows how a model is compiled.

mod arena;
mod graph;
mod html;
mod kernels;
mod page;
mod places;
mod rules;
mod summary;
mod table;
mod words;

use crate::compile::compile_with;
use crate::{
    BenchOptions, BuildOptions, CompileOptions, Compiled, Explanation, Location, Profile, Program, Result,
};

/// The most ops in a graph, rows in a table or buffers in the arena's picture. More make a browser slow.
const MOST_ITEMS: usize = 4000;

/// What a [`Report`] is about.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReportOptions {
    /// How the model is compiled.
    pub compile: CompileOptions,
    /// Adds each kernel's time or emulated instructions, as [`Compiled::profile`] measures them. The default is
    /// to build and run nothing, and then the same model and options always give the same page.
    pub measure: Option<BenchOptions>,
    /// How to build the model, if it is measured.
    pub build: BuildOptions,
}

/// One self-contained HTML page.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The whole page.
    pub html: String,
}

impl Program {
    /// Compiles the program, and describes what came of it: the arena over time, the kernels, the graph before
    /// and after rewriting, and the rules that fired.
    ///
    /// ```
    /// use tosaka::{Goal, Model, ProgramOptions, ReportOptions};
    ///
    /// let text = "func.func @main(%x: tensor<3xi32>) -> tensor<3xi32> {
    ///     %y = tosa.add %x, %x : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
    ///     return %y : tensor<3xi32>
    /// }";
    /// let program = Model::load("double.mlir", text)?.program(&ProgramOptions::default())?;
    /// let mut options = ReportOptions::default();
    /// options.compile.goal = Goal::Memory;
    /// let report = program.report(&options)?;
    /// assert!(report.html.starts_with("<!doctype html>"));
    /// # Ok::<(), tosaka::Error>(())
    /// ```
    pub fn report(&self, options: &ReportOptions) -> Result<Report> {
        let (compiled, after, explanation) = compile_with(&options.compile, |options| self.explain(options))?;
        let profile =
            options.measure.as_ref().map(|bench| compiled.profile(&options.build, bench)).transpose()?;
        let locate = &self.source.locator();
        Ok(Report {
            html: page::of(&Subject { before: self, after, explanation, compiled, profile, locate }),
        })
    }
}

/// All that the page tells of.
struct Subject<'a> {
    before: &'a Program,
    after: Program,
    explanation: Explanation,
    compiled: Compiled,
    profile: Option<Profile>,
    locate: &'a dyn Fn(tosaka_ir::Location) -> Option<Location>,
}

/// The indices of the [`MOST_ITEMS`] heaviest of `count` items, in their own order.
fn heaviest(count: usize, weight: impl Fn(usize) -> u64) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..count).collect();
    indices.sort_by_key(|&index| std::cmp::Reverse(weight(index)));
    indices.truncate(MOST_ITEMS);
    indices.sort_unstable();
    indices
}
