//! `tosaka run`

mod dump;
mod summary;

use std::path::PathBuf;

use crate::{BuildOptions, ErrorKind, Program, Run, Target, Tensor};
use clap::ValueHint;

use crate::cli::arguments::ModelArguments;
use crate::cli::code::CodeArguments;
use crate::cli::inputs::InputArguments;
use crate::cli::state::{State, with_state};
use crate::cli::{Failure, console, files, json, progress, words};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    inputs: InputArguments,
    /// A .npy file to write; one for each of the model's outputs, or none for a summary
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Vec<PathBuf>,
    /// Also write every layer's output to this folder, under its tensor's name
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    dump: Option<PathBuf>,
    /// For stacked inputs, whether the model's state lasts from each one to the next
    #[arg(long)]
    state: Option<State>,
    /// Use the reference interpreter, which needs no C compiler
    #[arg(long, conflicts_with_all = ["target", "no_saturate", "threads"])]
    interpret: bool,
    /// Print the outputs and the time of a run as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    code: CodeArguments,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    if arguments.json {
        json::claim_standard_output(&arguments.output)?;
    }
    arguments.dump.iter().try_for_each(|folder| files::check_folder("--dump", folder))?;
    let mut options = arguments.model.options();
    options.keep_layers = arguments.dump.is_some();
    let (inputs, program) = arguments.inputs.read(&arguments.model, &options)?;
    arguments.output.iter().try_for_each(|path| files::check_output(path))?;
    program.check_inputs(&inputs.tensors).map_err(|error| inputs.blame(error))?;
    let is_stacked =
        program.inputs().iter().zip(&inputs.tensors).any(|(ty, input)| ty.shape != input.shape());
    let program = if is_stacked { with_state(program, arguments.state)? } else { program };
    let ports = program.output_ports();
    let (ports, layers) = ports.split_at(ports.partition_point(|port| port.operator.is_none()));
    let (outputs, paths) = (ports.len(), arguments.output.len());
    if paths != 0 && paths != outputs {
        let (outputs, paths) = (words::counted(outputs, "output"), words::counted(paths, "file"));
        return Err(Failure::data(format!("the model has {outputs}, but --output names {paths}")));
    }

    let (mut run, target) = match run_compiled(arguments, &program, &inputs.tensors)? {
        Some((run, target)) => (run, Some(target)),
        None => (progress::during("interpreting", || program.interpret(&inputs.tensors))?, None),
    };
    if arguments.inputs.real {
        run.outputs = program.dequantize_outputs(&run.outputs)?;
    }
    let values = run.outputs.split_off(outputs);
    let arrays = run.outputs.iter().map(Tensor::to_npy);
    let mut written: Vec<_> = arguments.output.iter().cloned().zip(arrays).collect();
    if let Some(folder) = &arguments.dump {
        files::make_folder(folder)?;
        let in_use = arguments.inputs.input.iter().chain(&arguments.output);
        written.extend(dump::files(folder, layers, values, in_use)?);
    }
    if arguments.json {
        files::write_with_summary(&written, &summary::as_json(&run, ports, target, &arguments.output))
    } else if arguments.output.is_empty() {
        files::write_with_summary(&written, &summary::as_text(&run, ports, target))
    } else {
        files::write(&written)
    }
}

/// Gives nothing if the program is to be interpreted.
fn run_compiled(
    arguments: &Arguments,
    program: &Program,
    inputs: &[Tensor],
) -> Result<Option<(Run, Target)>, Failure> {
    if arguments.interpret {
        return Ok(None);
    }
    let compiled = arguments.code.compile(program)?;
    if compiled.running_target().is_emulated() && arguments.output.is_empty() {
        let count = || compiled.count(&BuildOptions::from_env(), inputs);
        return Ok(Some((progress::during("building, and running under QEMU", count)?, compiled.target())));
    }
    let built = match arguments.code.build(&compiled) {
        Err(error) if error.kind() == ErrorKind::NoCompiler && arguments.code.target.is_empty() => {
            let cause = Failure::from(error).into_message();
            console::warn(format!("{cause}; using the interpreter, which is much slower"));
            return Ok(None);
        }
        built => built?,
    };
    Ok(Some((progress::during("running", || built.run(inputs))?, compiled.target())))
}
