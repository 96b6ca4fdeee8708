//! `tosaka compile`

use std::path::{Path, PathBuf};

use crate::{CompileOptions, Compiled, Member, Port, Program, SourceFile, Target, TensorType, Weights};
use clap::ValueHint;
use serde_json::{Value, json};

use crate::cli::arguments::ModelArguments;
use crate::cli::code::{COMPILING, CodeArguments};
use crate::cli::{Failure, files, json, progress, words};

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
    if arguments.model.has_several_shapes() {
        return compile_family(arguments, &options);
    }
    let program = arguments.model.program()?;
    let compiled = arguments.code.compile(&program)?;
    write(folder, &compiled.files, |paths| {
        if arguments.json { as_json(&program, &compiled, paths) } else { as_text(&options, &compiled, paths) }
    })
}

fn write(
    folder: &Path,
    sources: &[SourceFile],
    summary: impl FnOnce(&[PathBuf]) -> String,
) -> Result<(), Failure> {
    let paths = prepare(folder, sources.iter().map(|file| &file.name))?;
    let outputs: Vec<_> = paths.iter().zip(sources.iter().map(|file| &file.contents)).collect();
    files::write_with_summary(&outputs, &summary(&paths))
}

/// The paths of files with these names, once `folder` is there and holds none of the user's own in their places.
pub fn prepare<'a>(folder: &Path, names: impl Iterator<Item = &'a String>) -> Result<Vec<PathBuf>, Failure> {
    let paths: Vec<_> = names.map(|name| folder.join(name)).collect();
    paths.iter().try_for_each(|path| files::check_generated(path))?;
    files::make_folder(folder)?;
    Ok(paths)
}

fn compile_family(arguments: &Arguments, options: &CompileOptions) -> Result<(), Failure> {
    let programs = arguments.model.programs()?;
    let family = progress::during(COMPILING, || Program::compile_family(&programs, options))?;
    write(&arguments.output, &family.files, |paths| {
        if arguments.json {
            let member = |(member, (_, program)): (&Member, &(_, Program))| {
                json::merge([
                    json!({ "name": member.name, "arena_bytes": member.arena_bytes }),
                    edges(program),
                ])
            };
            let shapes: Value = family.members.iter().zip(&programs).map(member).collect();
            return json::answer([
                written(family.target, paths),
                json!({ "weight_bytes": family.weight_bytes, "shapes": shapes }),
            ]);
        }
        let names: Vec<_> = paths.iter().map(|path| files::name(path)).collect();
        let arenas: String = family
            .members
            .iter()
            .map(|member| format!("arena    {} bytes for {}\n", member.arena_bytes, member.name))
            .collect();
        format!(
            "wrote {} for {}\n{arenas}weights  {} bytes",
            words::list(&names),
            family.target,
            family.weight_bytes
        )
    })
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

pub fn as_json(program: &Program, compiled: &Compiled, paths: &[PathBuf]) -> String {
    json::answer([written(compiled.target(), paths), json::sizes(compiled), edges(program)])
}

fn written(target: Target, paths: &[PathBuf]) -> Value {
    let files: Value = paths.iter().map(|path| path.to_string_lossy()).collect();
    json!({ "target": target.name(), "files": files })
}

pub fn edges(program: &Program) -> Value {
    let tensors = |ports: Vec<Port>, types: Vec<TensorType>| {
        ports.iter().zip(&types).map(|(port, ty)| json::tensor(port, ty)).collect::<Value>()
    };
    json!({
        "inputs": tensors(program.input_ports(), program.inputs()),
        "outputs": tensors(program.output_ports(), program.outputs()),
    })
}
