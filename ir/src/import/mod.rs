//! From a verified module to the program of its entry function.

mod arguments;
mod blocks;
mod body;
mod cut;
mod dialect;
mod entry;
mod inputs;
mod layers;
mod ports;
mod quantized;
mod regions;
mod writing;

use indexmap::IndexMap;
use indexmap::map::Entry;

pub use arguments::{entry_arguments, has_default_entry, open_shapes, specialize};
use body::{Binding, Importer, Target};
pub use cut::{Cut, cut};
pub use dialect::{Declared, Dialect, Imported, Objection, Site};
pub(crate) use entry::innermost_module;
pub use entry::{entry_functions, entry_input_ports, entry_input_types};
pub use inputs::set_named_extents;
pub(crate) use layers::names;

use crate::module::Module;
use crate::op::read_variable;
use crate::verify::symbols::{Symbols, variable_declarations};
use crate::{Diagnostic, Location, Program, Shape};

#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// The entry function. Without it: `@main`, or else the only function, or else the only public one.
    pub function: Option<String>,
    /// The extent of a leading `?` in an input.
    pub batch: Option<usize>,
    /// The shapes of the first inputs, for those that the model leaves open.
    pub input_shapes: Vec<Option<Shape>>,
    /// The open extents that have these names, in every input.
    pub dims: Vec<(String, usize)>,
    /// Makes every op's result a further output, unless it is a constant or lies in a region.
    pub keep_layers: bool,
    /// Takes an unknown custom op for a function that the user supplies.
    pub custom_ops: bool,
}

/// The ways around an op that is not supported.
pub const CUT_AROUND: &str =
    "--outputs NAME ends the model at a tensor before it, and --inputs NAME starts it at one after it";
pub const CALL_CUSTOM: &str = "--custom-ops makes it a call to a function that you supply";

/// The program with notes on what was assumed, or else every reason why it cannot be compiled.
/// The module must have passed [`crate::verify`].
pub fn import(
    module: &Module,
    options: &ImportOptions,
) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
    import_with(module, options, None)
}

/// As [`import`], for a module that may also hold the ops of `dialect`.
pub fn import_with(
    module: &Module,
    options: &ImportOptions,
    dialect: Option<&dyn Dialect>,
) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
    let scope = entry::innermost_module(module);
    let symbols = Symbols::of(scope);
    let function = entry::choose(&symbols, options.function.as_deref()).map_err(|error| vec![error])?;
    let mut importer = Importer::new(&module.values, &symbols, options, dialect);
    for declaration in variable_declarations(scope) {
        match read_variable(declaration) {
            Ok(variable) => drop(importer.variables.insert(variable.name.clone(), variable)),
            Err(refusal) => importer.report(declaration, refusal),
        }
    }

    let mut target = Target::default();
    target.layers = options.keep_layers.then(Vec::new);
    let (types, mut notes) = inputs::static_inputs(function, options);
    notes.extend(options.function.is_none().then(|| entry::note_on_choice(&symbols, function)).flatten());
    let arguments = types.into_iter().map(|ty| match ty {
        Ok(ty) => Binding::Value(target.graph.add_input(ty)),
        Err(error) => {
            importer.errors.push(error);
            Binding::Failed
        }
    });
    let arguments: Vec<_> = arguments.collect();
    let outputs = importer
        .inline(&mut target, function, &arguments)
        .and_then(|results| target.values(&importer, &results));
    match outputs {
        Ok(outputs) => target.graph.outputs = outputs,
        Err(stop) => importer.stop(function.operation, stop),
    }
    if !importer.errors.is_empty() {
        return Err(merge_repeats(importer.errors));
    }
    let (mut inputs, mut outputs) = ports::read(function).map_err(|error| vec![error])?;
    inputs.iter_mut().chain(&mut outputs).for_each(|port| port.dim_names.clear());
    target.name_values();
    target.output_layers(&mut outputs);
    Ok((
        Program {
            name: function.name(),
            graph: target.graph,
            inputs,
            outputs,
            variables: importer.variables.into_values().collect(),
        },
        notes,
    ))
}

/// Gives each message once, so that one common op does not bury the others.
/// Text can be searched for the rest, but in a binary file they are listed.
fn merge_repeats(mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    const MOST_LISTED: usize = 200;
    errors.sort_by_key(|error| error.location);
    let mut merged = IndexMap::<String, (Diagnostic, Vec<Location>)>::new();
    for error in errors {
        match merged.entry(error.message.clone()) {
            Entry::Vacant(entry) => drop(entry.insert((error, Vec::new()))),
            Entry::Occupied(entry) => {
                let (first, others) = entry.into_mut();
                let is_new = error.location != others.last().copied().unwrap_or(first.location);
                if is_new && matches!(error.location, Location::Operator(_)) {
                    others.push(error.location);
                }
            }
        }
    }
    let list = |(mut first, others): (Diagnostic, Vec<Location>)| {
        first.notes.extend(others.iter().take(MOST_LISTED).map(|&place| (place, "also".into())));
        if others.len() > MOST_LISTED {
            first.notes.push((Location::Unknown, format!("and {} more", others.len() - MOST_LISTED)));
        }
        first
    };
    merged.into_values().map(list).collect()
}
