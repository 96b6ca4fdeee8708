//! The commands for a program that embeds them, as the Python package does.
//!
//! Models and arrays are in memory, and nothing is printed. Options are the commands' own flags, so their names,
//! their checks and their messages are written once.

use std::path::Path;

use super::arguments::ModelArguments;
use super::code::CodeArguments;
pub use super::inputs::input_named;
use super::state::{State, with_state};
use super::{compare, compile, files, help, json, opt, quantize};
pub use crate::runner::Engine;
use crate::{
    BenchOptions, BuildOptions, Diagnostic, Error, ErrorKind, Model, Program, ProgramOptions, ReportOptions,
    Result, Samples, SourceFile, Tensor,
};

/// What a command has made, and what it would say of that.
pub struct Answer<T> {
    /// What it would write to a file.
    pub value: T,
    /// For people.
    pub text: String,
    /// What it would print with `--json`.
    pub json: String,
    /// With the notes.
    pub warnings: Vec<Diagnostic>,
}

/// Those of `compile`, `run` and `report` that are about no file.
#[derive(clap::Args)]
struct Compiling {
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    code: CodeArguments,
    #[arg(long)]
    state: Option<State>,
    #[arg(long, conflicts_with_all = ["target", "no_saturate", "threads"])]
    interpret: bool,
    #[arg(long)]
    measure: bool,
}

/// `files` stand in for the paths that a command asks for, and are never opened.
fn parse<A: clap::Args>(files: &[&str], flags: &[String]) -> Result<A> {
    let words = ["tosaka"].iter().chain(files).copied().chain(flags.iter().map(String::as_str));
    let matches = A::augment_args(clap::Command::new("tosaka")).try_get_matches_from(words);
    let parsed = matches.and_then(|matches| A::from_arg_matches(&matches));
    parsed.map_err(|error| Error::new(ErrorKind::Options, help::cause(&error)))
}

/// The program that the flags of `run` choose, ready to run in this process. The JSON has its inputs and outputs.
pub fn session(model: &Model, flags: &[String]) -> Result<Answer<(Program, Engine)>> {
    let Compiling { model: which, code, state, interpret, .. } = parse(&["-"], flags)?;
    let program = with_state(model.program(&which.options())?, state.or(Some(State::Keep)))?;
    let (mut warnings, build) = (program.warnings().to_vec(), BuildOptions::from_env());
    let engine = match interpret {
        true => Engine::interpreting(&program),
        false => {
            Engine::new(&program, &code.options(), &build, code.target.is_empty().then_some(&mut warnings))?
        }
    };
    let text = if engine.is_compiled() { code.options().target.to_string() } else { String::new() };
    Ok(Answer { json: json::text(&compile::edges(&program)), text, value: (program, engine), warnings })
}

/// `tosaka compile`
pub fn compile(model: &Model, flags: &[String]) -> Result<Answer<Vec<SourceFile>>> {
    let Compiling { model: which, code, .. } = parse(&["-"], flags)?;
    let program = model.program(&which.options())?;
    let compiled = code.compile(&program)?;
    let json = compile::as_json(&program, &compiled, &[]);
    Ok(Answer { value: compiled.files, text: String::new(), json, warnings: program.warnings().into() })
}

/// `tosaka report`
pub fn report(model: &Model, flags: &[String]) -> Result<Answer<String>> {
    let Compiling { model: which, code, measure, .. } = parse(&["-"], flags)?;
    let program = model.program(&which.options())?;
    let measure = measure.then(BenchOptions::default);
    let html = program
        .report(&ReportOptions { compile: code.options(), measure, build: BuildOptions::from_env() })?
        .html;
    Ok(Answer { value: html, text: String::new(), json: "{}".into(), warnings: program.warnings().into() })
}

/// `tosaka opt`
pub fn optimize(model: &Model, flags: &[String]) -> Result<Answer<String>> {
    parse::<opt::Arguments>(&["-"], flags)?.answer(model)
}

/// `tosaka quantize`
pub fn quantize(
    model: &Model,
    samples: Option<&mut dyn Samples>,
    flags: &[String],
) -> Result<Answer<String>> {
    parse::<quantize::Arguments>(&["-", "--output=-"], flags)?.answer(model, samples)
}

/// `tosaka compare`
pub fn compare(
    models: [&Model; 2],
    samples: Option<&mut dyn Samples>,
    labels: Option<Tensor>,
    flags: &[String],
) -> Result<Answer<()>> {
    parse::<compare::Arguments>(&["-", "-"], flags)?.answer(models, samples, labels)
}

/// Which program of a model the flags of `check` choose.
pub fn which(flags: &[String]) -> Result<ProgramOptions> {
    Ok(parse::<ModelArguments>(&["-"], flags)?.options())
}

/// Writes a file as the commands do: whole or not at all, and not under the name of another format.
pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    Ok(files::write(&[(path, contents)])?)
}

/// Writes what [`compile()`] gave, over no file that tosaka did not write.
pub fn write_sources(folder: &Path, sources: &[(String, &[u8])]) -> Result<()> {
    let paths = compile::prepare(folder, sources.iter().map(|(name, _)| name))?;
    Ok(files::write(&Vec::from_iter(paths.iter().zip(sources.iter().map(|(_, contents)| contents))))?)
}
