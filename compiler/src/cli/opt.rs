//! `tosaka opt`

use std::path::PathBuf;

use crate::{Chip, Diagnostic, Model, OptimizeOptions, Optimized, Pass, Program, Target};
use clap::ValueHint;

use crate::cli::arguments::{ModelArguments, VERIFYING};
use crate::cli::code::target_parser;
use crate::cli::embedded::Answer;
use crate::cli::lit::LitArguments;
use crate::cli::{Failure, console, files, progress};

const OPTIMISING: &str = "Optimising";
const NO_PASS: &str = "none";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// Where to write the text, or a TOSA FlatBuffer if the name ends in .tosa
    #[arg(short, long, value_name = "FILE", default_value = files::STANDARD_STREAM, value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// Passes to run on the whole file in place of optimising, or none to only parse and print
    #[arg(long, value_name = "PASS,PASS", value_delimiter = ',', conflicts_with_all = ["without", "target", "chip", "partition", "no_saturate", "explain"], long_help = passes_help())]
    passes: Vec<String>,
    /// Ops to express by others, such as transpose_conv2d
    #[arg(long, value_name = "OP,OP", value_delimiter = ',', help_heading = OPTIMISING)]
    without: Vec<String>,
    /// Choose by the ops and costs of this target [default: every op, on no machine in particular]
    #[arg(long, value_parser = target_parser(), help_heading = OPTIMISING)]
    target: Option<Target>,
    /// Choose by the ops, limits and prices of the chip that this TOML file describes
    #[arg(long, value_name = "FILE", conflicts_with = "target", value_hint = ValueHint::FilePath, help_heading = OPTIMISING)]
    chip: Option<PathBuf>,
    /// Leave ops with no legal form to a host, and put the others into functions that it calls
    #[arg(long, help_heading = OPTIMISING)]
    partition: bool,
    /// Only replace the ops that --without names or the target lacks
    #[arg(long, help_heading = OPTIMISING)]
    no_saturate: bool,
    /// Say on standard error what became of each op, by which rules, and at what cost
    #[arg(long, help_heading = OPTIMISING)]
    explain: bool,
    /// What to write
    #[arg(long, value_name = "FORMAT", default_value = "mlir")]
    emit: Format,
    /// How to write ops
    #[arg(long, default_value = "custom")]
    syntax: Syntax,
    /// Leave out the elements of constants that have more than this many. Such text cannot be run
    #[arg(long = "mlir-elide-elementsattrs-if-larger", value_name = "N")]
    elide: Option<usize>,
    #[command(flatten)]
    lit: LitArguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// MLIR text
    Mlir,
    /// The entry function as a graph for Graphviz
    Dot,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Syntax {
    /// Each op's own syntax, as MLIR 22 prints it
    Custom,
    /// Quoted op names and attributes in plain braces
    Generic,
}

/// What the arguments ask for, with the files that they name read.
struct Job<'a> {
    arguments: &'a Arguments,
    passes: Vec<Pass>,
    options: OptimizeOptions,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let job = Job::new(arguments)?;
    if arguments.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tosa")) {
        return job.write_flatbuffer();
    }
    arguments.lit.run(&arguments.model, Some(&arguments.output), &|model, warnings| job.text(model, warnings))
}

impl Arguments {
    /// As [`execute`], on a model in memory. The value is its new text, and the answer's text is the explanation.
    pub fn answer(&self, model: &Model) -> crate::Result<Answer<String>> {
        let optimized = Job::new(self)?.optimize(model)?;
        Ok(Answer {
            value: optimized.model.to_text(crate::Syntax::Custom),
            text: explanations(&optimized).join("\n"),
            json: "{}".into(),
            warnings: optimized.warnings,
        })
    }
}

fn explanations(Optimized { explanations, .. }: &Optimized) -> Vec<String> {
    let heading = |name| if explanations.len() > 1 { format!("@{name}\n\n") } else { String::new() };
    explanations.iter().map(|(name, explanation)| format!("{}{explanation}", heading(name))).collect()
}

impl<'a> Job<'a> {
    fn new(arguments: &'a Arguments) -> Result<Self, Failure> {
        let names = arguments.passes.iter().map(|name| name.trim()).filter(|&name| name != NO_PASS);
        let passes = names.map(str::parse).collect::<Result<_, _>>()?;
        let mut options = OptimizeOptions {
            without: arguments.without.clone(),
            target: arguments.target,
            lowering_only: arguments.no_saturate,
            partition: arguments.partition,
            ..Default::default()
        };
        if let Some(path) = &arguments.chip {
            options.chip = Some(Chip::load(files::name(path), files::read(path, Chip::MAX_BYTES as u64)?)?);
        }
        Ok(Self { arguments, passes, options })
    }

    fn text(&self, model: Model, warnings: &mut Vec<Diagnostic>) -> Result<String, Failure> {
        let syntax = match self.arguments.syntax {
            Syntax::Custom => crate::Syntax::Custom,
            Syntax::Generic => crate::Syntax::Generic,
        };
        match self.arguments.emit {
            Format::Mlir => {
                let mut model = self.model(model, warnings)?;
                self.arguments.elide.into_iter().for_each(|limit| model.elide_constants(limit));
                Ok(model.to_text(syntax))
            }
            Format::Dot => Ok(self.program(model, warnings)?.to_dot()),
        }
    }

    fn write_flatbuffer(&self) -> Result<(), Failure> {
        if self.arguments.partition
            || matches!(self.arguments.emit, Format::Dot)
            || self.arguments.elide.is_some()
            || self.arguments.lit.is_used()
        {
            let message = "a .tosa file holds one whole program, so it cannot take --partition, --emit dot, elision or the lit flags";
            return Err(Failure::usage(message.into())
                .with_help("write text first, and then each part of it with --function"));
        }
        let mut warnings = Vec::new();
        let program = self.program(self.arguments.model.model()?, &mut warnings);
        console::report(&warnings);
        files::write(&[(&self.arguments.output, program?.to_tosa()?)])
    }

    /// The whole model, after the passes or else optimised.
    fn model(&self, mut model: Model, warnings: &mut Vec<Diagnostic>) -> Result<Model, Failure> {
        let entry = self.arguments.model.options();
        if !self.passes.is_empty() {
            warnings
                .extend(progress::during("running the passes", || model.apply_passes(&self.passes, &entry))?);
        }
        if !self.arguments.passes.is_empty() {
            return Ok(model);
        }
        let optimized = progress::during("optimising", || self.optimize(&model))?;
        explanations(&optimized).iter().for_each(|text| console::remark(text));
        warnings.extend(optimized.warnings);
        Ok(optimized.model)
    }

    fn optimize(&self, model: &Model) -> crate::Result<Optimized> {
        let optimize = if self.arguments.explain { Model::explain } else { Model::optimize };
        optimize(model, &self.arguments.model.options(), &self.options)
    }

    /// The entry function alone, after the passes or else optimised.
    fn program(&self, mut model: Model, warnings: &mut Vec<Diagnostic>) -> Result<Program, Failure> {
        let optimizes = self.arguments.passes.is_empty();
        if !optimizes {
            model = self.model(model, warnings)?;
        }
        let program = progress::during(VERIFYING, || model.program(&self.arguments.model.options()))?;
        warnings.extend(Vec::from_iter(
            program.warnings().iter().filter(|warning| !warnings.contains(warning)).cloned(),
        ));
        if !optimizes {
            return Ok(program);
        }
        progress::during("optimising", || {
            if !self.arguments.explain {
                return Ok(program.optimize(&self.options)?);
            }
            let (optimized, explanation) = program.explain(&self.options)?;
            console::remark(&explanation.to_string());
            Ok(optimized)
        })
    }
}

fn passes_help() -> String {
    let lines = Pass::all().map(|pass| format!("\n- {}: {}", pass.name(), pass.description()));
    let lines: String = lines.collect();
    format!(
        "Passes to run on the whole file in place of optimising\n\n- {NO_PASS}: Only parses and prints{lines}"
    )
}
