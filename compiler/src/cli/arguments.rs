//! The flags that choose a model, and a program of it.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::ValueHint;
use tosaka::{Chunk, Model, Program, ProgramOptions, Rounding};

use crate::{Failure, console, files, progress};

pub const HEADING: &str = "Choosing the program";
const READING: &str = "reading the model";
pub const VERIFYING: &str = "verifying the model";

#[derive(clap::Args)]
pub struct ModelArguments {
    /// A .tflite or .tosa file or MLIR text, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub model: PathBuf,
    /// The entry function [default: main, or the only one]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    function: Option<String>,
    /// The size of a leading `?` in the inputs' shapes
    #[arg(long, value_name = "N", help_heading = HEADING)]
    batch: Option<NonZeroUsize>,
    /// An input's shape, such as 1x96x96x3; one for each input in order, with _ to skip one
    #[arg(long, value_name = "SHAPE", value_parser = parse_shape, help_heading = HEADING)]
    input_shape: Vec<InputShape>,
    /// Let ops of unknown dialects pass verification
    #[arg(long, help_heading = HEADING)]
    allow_unregistered_dialect: bool,
    /// Whose results a TFLite model gives, where runtimes differ
    #[arg(long, value_name = "RUNTIME", default_value = "litert", help_heading = HEADING)]
    rounding: Runtime,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Runtime {
    Litert,
    TfliteMicro,
}

#[derive(Clone)]
struct InputShape(Option<Vec<usize>>);

fn parse_shape(text: &str) -> Result<InputShape, &'static str> {
    if text == "_" {
        return Ok(InputShape(None));
    }
    let extents =
        text.split_terminator(['x', ',']).map(|extent| extent.trim().parse().map(NonZeroUsize::get));
    let shape =
        extents.collect::<Result<_, _>>().map_err(|_| "expected positive extents, as in 1x96x96x3")?;
    Ok(InputShape(Some(shape)))
}

impl ModelArguments {
    pub fn chunk(&self) -> Result<Chunk, Failure> {
        read(&self.model)
    }

    pub fn model(&self) -> Result<Model, Failure> {
        Ok(parse(&self.chunk()?)?)
    }

    pub fn options(&self) -> ProgramOptions {
        let mut options = ProgramOptions::default();
        options.function = self.function.clone();
        options.batch = self.batch.map(NonZeroUsize::get);
        options.input_shapes = self.input_shape.iter().map(|shape| shape.0.clone()).collect();
        options.allow_unregistered_dialect = self.allow_unregistered_dialect;
        options.rounding = match self.rounding {
            Runtime::Litert => Rounding::LiteRt,
            Runtime::TfliteMicro => Rounding::TfliteMicro,
        };
        options
    }

    /// The chosen program, with its warnings printed.
    pub fn program(&self) -> Result<Program, Failure> {
        let model = self.model()?;
        let program = progress::during(VERIFYING, || model.program(&self.options()))?;
        console::report(program.warnings());
        Ok(program)
    }
}

pub fn read(path: &Path) -> Result<Chunk, Failure> {
    progress::during(READING, || {
        Ok(Chunk::load(files::name(path), files::read(path, Model::MAX_BYTES as u64)?)?)
    })
}

pub fn parse(chunk: &Chunk) -> tosaka::Result<Model> {
    progress::during(READING, || chunk.model())
}
