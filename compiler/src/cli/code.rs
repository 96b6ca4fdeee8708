//! The flags of every command that generates code.

use crate::{BuildOptions, CompileOptions, Compiled, Executable, Goal, Language, Program, Target, Weights};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::cli::progress;

const HEADING: &str = "Generated code";

pub const COMPILING: &str = "optimising and generating code";

#[derive(clap::Args)]
pub struct CodeArguments {
    /// Names the files and prefixes every symbol in them
    #[arg(long, default_value_t = CompileOptions::default().name, help_heading = HEADING)]
    name: String,
    /// The instructions to use; with several, as in x86-64 or a list with commas, the CPU's best [default: native]
    #[arg(long, value_parser = target_parser(), value_delimiter = ',', help_heading = HEADING)]
    pub target: Vec<Target>,
    /// The language to generate; Rust has every target but cortex-m55
    #[arg(long, value_name = "LANGUAGE", default_value = "c", help_heading = HEADING)]
    emit: Emit,
    /// Only replace the ops that the target lacks, to see what optimising gains
    #[arg(long, help_heading = HEADING)]
    no_saturate: bool,
    /// Split large kernels for this many threads, and add an entry point and a pool for them
    #[arg(long, value_name = "N", help_heading = HEADING)]
    threads: Option<usize>,
    /// What to make the most of: memory is RAM, with inputs and outputs in the arena, and size is flash
    #[arg(long, value_name = "GOAL", default_value = "speed", help_heading = HEADING)]
    optimize: Optimize,
    /// The most RAM for the arena with the inputs and outputs in it, as in 20000, 96K or 1M
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes, help_heading = HEADING)]
    max_ram: Option<usize>,
    /// Put the weights and all other constants in this linker section, as in .weights
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    weights_section: Option<String>,
    /// Write them to NAME_weights.bin instead, which the entry points then take by pointer
    #[arg(long, conflicts_with = "weights_section", help_heading = HEADING)]
    weights_file: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Emit {
    C,
    Rust,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Optimize {
    Speed,
    Memory,
    Size,
}

/// K and M are 1024 and its square, as in a linker script or a data sheet.
fn parse_bytes(text: &str) -> Result<usize, &'static str> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit = match unit.trim().to_ascii_uppercase().as_str() {
        "" | "B" => Some(1),
        "K" | "KB" | "KIB" => Some(1 << 10),
        "M" | "MB" | "MIB" => Some(1 << 20),
        _ => None,
    };
    let bytes = digits.parse::<usize>().ok().zip(unit).and_then(|(count, unit)| count.checked_mul(unit));
    bytes.ok_or("expected a number of bytes, as in 20000, 96K or 1M")
}

pub fn target_parser() -> impl TypedValueParser<Value = Target> {
    let names = std::iter::once("native")
        .chain(Target::ALL.iter().chain(Target::BUNDLES).map(|target| target.name()));
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Target>())
}

impl CodeArguments {
    pub fn options(&self) -> CompileOptions {
        let mut options = CompileOptions { name: self.name.clone(), ..Default::default() };
        if let [first, others @ ..] = &self.target[..] {
            (options.target, options.other_targets) = (*first, others.into());
        }
        options.language = match self.emit {
            Emit::C => Language::C,
            Emit::Rust => Language::Rust,
        };
        options.lowering_only = self.no_saturate;
        options.threads = self.threads;
        options.goal = match self.optimize {
            Optimize::Speed => Goal::Speed,
            Optimize::Memory => Goal::Memory,
            Optimize::Size => Goal::Size,
        };
        options.max_ram = self.max_ram;
        options.weights = match &self.weights_section {
            Some(section) => Weights::InSection(section.clone()),
            None if self.weights_file => Weights::InFile,
            None => Weights::InSource,
        };
        options
    }

    pub fn compile(&self, program: &Program) -> crate::Result<Compiled> {
        progress::during(COMPILING, || program.compile(&self.options()))
    }

    pub fn build(&self, compiled: &Compiled) -> crate::Result<Executable> {
        progress::during("building the generated code", || compiled.build(&BuildOptions::from_env()))
    }
}
