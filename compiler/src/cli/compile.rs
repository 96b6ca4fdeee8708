//! `tosaka compile`

use std::path::PathBuf;

use clap::ValueHint;
use serde_json::{Value, json};
use tosaka::{CompileOptions, Compiled, Port, Program, TensorType, Weights};

use crate::arguments::ModelArguments;
use crate::code::CodeArguments;
use crate::{Failure, files, json, words};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// The folder for the files, made if need be
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    output: PathBuf,
    /// Print the files, sizes, inputs and outputs as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    code: CodeArguments,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let (options, folder) = (arguments.code.options(), &arguments.output);
    files::check_folder("--output", folder)?;
    let program = arguments.model.program()?;
    let compiled = arguments.code.compile(&program)?;
    let paths: Vec<_> = compiled.files.iter().map(|file| folder.join(&file.name)).collect();
    paths.iter().try_for_each(|path| files::check_generated(path))?;
    let summary = if arguments.json {
        as_json(&program, &compiled, &paths)
    } else {
        as_text(&options, &compiled, &paths)
    };
    files::make_folder(folder)?;
    let outputs: Vec<_> = paths.iter().zip(compiled.files.iter().map(|file| &file.contents)).collect();
    files::write_with_summary(&outputs, &summary)
}

fn as_text(options: &CompileOptions, compiled: &Compiled, paths: &[PathBuf]) -> String {
    let &Compiled { arena_bytes, outside_bytes, weight_bytes, .. } = compiled;
    let names: Vec<_> = paths.iter().map(|path| files::name(path)).collect();
    let parts = match outside_bytes {
        0 => "all arena, with the inputs and outputs inside".into(),
        _ => format!("{arena_bytes} of arena and {outside_bytes} of inputs and outputs"),
    };
    let section = match &options.weights {
        Weights::InSection(name) => format!(" in the section {name}"),
        _ => String::new(),
    };
    [
        format!("wrote {} for {}", words::list(&names), compiled.target()),
        format!("RAM      {} bytes besides the stack: {parts}", arena_bytes + outside_bytes),
        format!("weights  {weight_bytes} bytes{section}"),
    ]
    .join("\n")
}

fn as_json(program: &Program, compiled: &Compiled, paths: &[PathBuf]) -> String {
    let tensors = |ports: Vec<Port>, types: Vec<TensorType>| {
        ports.iter().zip(&types).map(|(port, ty)| json::tensor(port, ty)).collect::<Value>()
    };
    let files: Value = paths.iter().map(|path| path.to_string_lossy()).collect();
    json::answer([
        json!({ "target": compiled.target().name(), "files": files }),
        json::sizes(compiled),
        json!({
            "inputs": tensors(program.input_ports(), program.inputs()),
            "outputs": tensors(program.output_ports(), program.outputs()),
        }),
    ])
}
