//! The flags that choose a model, and a program of it.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crate::{Chunk, Model, Program, ProgramOptions, Rounding};
use clap::ValueHint;

use crate::cli::{Failure, console, files, progress};

pub const HEADING: &str = "Choosing the program";
const MOST_SHAPES: usize = 64;
const READING: &str = "reading the model";
pub const VERIFYING: &str = "verifying the model";

#[derive(clap::Args)]
pub struct ModelArguments {
    /// A .tflite file or its C array, an .onnx or .tosa file or MLIR, or - for standard input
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
    /// An extent that an ONNX model names, such as sequence=128; for compile, a list gives several entry points
    #[arg(long, value_name = "NAME=N", value_parser = parse_dim, help_heading = HEADING)]
    dim: Vec<(String, Vec<usize>)>,
    /// Start the model at these tensors
    #[arg(long, value_name = "NAME,..", value_delimiter = ',', help_heading = HEADING)]
    inputs: Vec<String>,
    /// End the model at these tensors
    #[arg(long, value_name = "NAME,..", value_delimiter = ',', help_heading = HEADING)]
    outputs: Vec<String>,
    /// With int, leave out the quantizing of float inputs and the dequantizing of outputs [default: float; for quantize, int]
    #[arg(long, help_heading = HEADING)]
    pub io: Option<Edges>,
    /// Make each unknown custom operator a call to a function that you supply
    #[arg(long, help_heading = HEADING)]
    custom_ops: bool,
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

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Edges {
    Int,
    Float,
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

fn parse_dim(text: &str) -> Result<(String, Vec<usize>), &'static str> {
    let extent = |text: &str| Some(text.trim().parse::<NonZeroUsize>().ok()?.get());
    let parsed = text
        .rsplit_once('=')
        .and_then(|(name, list)| Some((name.into(), list.split(',').map(extent).collect::<Option<_>>()?)));
    parsed.ok_or("expected a name and a positive extent, as in sequence=128")
}

impl ModelArguments {
    pub fn chunk(&self) -> Result<Chunk, Failure> {
        if self.has_several_shapes() {
            return Err(Failure::usage("only compile takes several extents in --dim".into()));
        }
        read(&self.model)
    }

    pub fn has_several_shapes(&self) -> bool {
        self.dim.iter().any(|(_, extents)| extents.len() > 1)
    }

    /// A program for each combination of the extents in `--dim`, after those that vary.
    pub fn programs(&self) -> Result<Vec<(String, Program)>, Failure> {
        let mut choices = vec![(Vec::new(), self.options())];
        for (index, (_, extents)) in self.dim.iter().enumerate().filter(|(_, (_, extents))| extents.len() > 1)
        {
            if choices.len() * extents.len() > MOST_SHAPES
                || (1..extents.len()).any(|at| extents[..at].contains(&extents[at]))
            {
                return Err(Failure::usage(format!(
                    "--dim may give at most {MOST_SHAPES} shapes, and none twice"
                )));
            }
            for (words, mut options) in std::mem::take(&mut choices) {
                for &extent in extents {
                    options.dims[index].1 = extent;
                    choices.push(([&words[..], &[extent.to_string()]].concat(), options.clone()));
                }
            }
        }
        let model = parse(&read(&self.model)?)?;
        let program = |(words, options): (Vec<String>, _)| {
            Ok((words.join("_"), progress::during(VERIFYING, || model.program(&options))?))
        };
        let programs = choices.into_iter().map(program).collect::<Result<Vec<_>, Failure>>()?;
        console::report(programs[0].1.warnings());
        Ok(programs)
    }

    pub fn model(&self) -> Result<Model, Failure> {
        Ok(parse(&self.chunk()?)?)
    }

    pub fn options(&self) -> ProgramOptions {
        let mut options = ProgramOptions {
            function: self.function.clone(),
            batch: self.batch.map(NonZeroUsize::get),
            input_shapes: self.input_shape.iter().map(|shape| shape.0.clone()).collect(),
            dims: self.dim.iter().map(|(name, extents)| (name.clone(), extents[0])).collect(),
            ..Default::default()
        };
        (options.inputs, options.outputs) = (self.inputs.clone(), self.outputs.clone());
        (options.integer_io, options.custom_ops) = (self.io == Some(Edges::Int), self.custom_ops);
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
        let (name, contents) = (files::name(path), files::read(path, Model::MAX_BYTES as u64)?);
        let is_file = !files::is_standard_stream(path) && path.is_file();
        let chunk =
            if is_file { Chunk::load_from(name, contents, path)? } else { Chunk::load(name, contents)? };
        chunk.data_files().iter().for_each(|path| files::protect(path));
        Ok(chunk)
    })
}

pub fn parse(chunk: &Chunk) -> crate::Result<Model> {
    progress::during(READING, || chunk.model())
}
