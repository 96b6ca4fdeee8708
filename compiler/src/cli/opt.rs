//! `tosaka opt`

use std::path::PathBuf;

use clap::ValueHint;
use tosaka::{Diagnostic, Model, OptimizeOptions, Pass, Program, Target};

use crate::arguments::{ModelArguments, VERIFYING};
use crate::code::target_parser;
use crate::lit::LitArguments;
use crate::{Failure, console, files, progress};

const OPTIMISING: &str = "Optimising";
const NO_PASS: &str = "none";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// Where to write the text
    #[arg(short, long, value_name = "FILE", default_value = files::STANDARD_STREAM, value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// Passes to run on the whole file in place of optimising, or none to only parse and print
    #[arg(long, value_name = "PASS,PASS", value_delimiter = ',', conflicts_with_all = ["without", "target", "no_saturate", "explain"], long_help = passes_help())]
    passes: Vec<String>,
    /// Ops to express by others, such as transpose_conv2d
    #[arg(long, value_name = "OP,OP", value_delimiter = ',', help_heading = OPTIMISING)]
    without: Vec<String>,
    /// Choose by the ops and costs of this target [default: every op, on no machine in particular]
    #[arg(long, value_parser = target_parser(), help_heading = OPTIMISING)]
    target: Option<Target>,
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

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let names = arguments.passes.iter().map(|name| name.trim()).filter(|&name| name != NO_PASS);
    let passes: Vec<Pass> = names.map(str::parse).collect::<Result<_, _>>()?;
    arguments.lit.run(&arguments.model, Some(&arguments.output), &|model, warnings| {
        transform(arguments, &passes, model, warnings)
    })
}

fn transform(
    arguments: &Arguments,
    passes: &[Pass],
    mut model: Model,
    warnings: &mut Vec<Diagnostic>,
) -> Result<String, Failure> {
    let syntax = match arguments.syntax {
        Syntax::Custom => tosaka::Syntax::Custom,
        Syntax::Generic => tosaka::Syntax::Generic,
    };
    let options = arguments.model.options();
    if !passes.is_empty() {
        warnings.extend(progress::during("running the passes", || model.apply_passes(passes, &options))?);
    }
    let optimizes = arguments.passes.is_empty();
    if let (false, Format::Mlir) = (optimizes, arguments.emit) {
        return Ok(model.to_text(syntax));
    }
    let mut program = progress::during(VERIFYING, || model.program(&options))?;
    let unsaid = program.warnings().iter().filter(|warning| !warnings.contains(warning));
    warnings.extend(unsaid.cloned().collect::<Vec<_>>());
    if optimizes {
        program = progress::during("optimising", || optimize(arguments, &program))?;
    }
    Ok(match arguments.emit {
        Format::Mlir => program.to_text(syntax),
        Format::Dot => program.to_dot(),
    })
}

fn optimize(arguments: &Arguments, program: &Program) -> tosaka::Result<Program> {
    let mut options = OptimizeOptions::default();
    options.without = arguments.without.clone();
    options.target = arguments.target;
    options.lowering_only = arguments.no_saturate;
    if !arguments.explain {
        return program.optimize(&options);
    }
    let (optimized, explanation) = program.explain(&options)?;
    console::remark(&explanation.to_string());
    Ok(optimized)
}

fn passes_help() -> String {
    let lines = Pass::all().map(|pass| format!("\n- {}: {}", pass.name(), pass.description()));
    let lines: String = lines.collect();
    format!(
        "Passes to run on the whole file in place of optimising\n\n- {NO_PASS}: Only parses and prints{lines}"
    )
}
