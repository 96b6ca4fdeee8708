//! Optimising a whole model: each function, with all that no rule touches kept.

use std::collections::HashSet;

use tosaka_ir::module::{Attribute, Module, Operation};
use tosaka_ir::{self as ir, Rebuilt};

use super::legalize;
use crate::large_stack::on_large_stack;
use crate::{Diagnostic, Explanation, Model, OptimizeOptions, Program, ProgramOptions, Result};

/// Each import looks through the whole module, so this bounds the time.
const MOST_FUNCTIONS: usize = 1000;

/// What [`Model::optimize`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Optimized {
    /// Standard TOSA 1.0, but for what a warning says is left as it was.
    pub model: Model,
    /// Of verifying the model, and about functions that could not be optimised.
    pub warnings: Vec<Diagnostic>,
    /// From [`Model::explain`], one for each function with its name, the entry's first.
    pub explanations: Vec<(String, Explanation)>,
}

impl Model {
    /// [Optimises](Program::optimize) every function, and keeps the rest of the module: its other ops, its attributes,
    /// those of functions, arguments and ops, and locations.
    ///
    /// The shapes in `entry` are those of the entry function. If it names a function, the others are left out, and so
    /// they are in a model of TFLite's or ONNX's operators. Private functions that are only called are inlined.
    pub fn optimize(&self, entry: &ProgramOptions, options: &OptimizeOptions) -> Result<Optimized> {
        on_large_stack(|| {
            self.with_edges(entry).and_then(|(model, entry)| model.rewritten(&entry, options, false))
        })
    }

    /// As [`optimize`](Self::optimize), with the reasons.
    pub fn explain(&self, entry: &ProgramOptions, options: &OptimizeOptions) -> Result<Optimized> {
        on_large_stack(|| {
            self.with_edges(entry).and_then(|(model, entry)| model.rewritten(&entry, options, true))
        })
    }

    fn rewritten(
        &self,
        entry: &ProgramOptions,
        options: &OptimizeOptions,
        explain: bool,
    ) -> Result<Optimized> {
        let (mut import, runtime) = (entry.for_import(), entry.rounding.runtime());
        let is_foreign = legalize::foreign_dialect(&self.module).is_some();
        let is_alone = is_foreign || entry.function.is_some();
        // Only shapes need an entry to go to. Without them, any function can come first.
        if !is_alone && entry.input_shapes.is_empty() && !ir::has_default_entry(&self.module) {
            import.function = other_functions(&self.module, "").first().map(|(name, _)| format!("@{name}"));
        }
        let arguments = ir::entry_arguments(&self.module, &import).unwrap_or_default();
        let (module, mut warnings) = self.verified(&arguments, entry)?;
        let (first, more) = legalize::program(&module, &import, runtime)
            .map_err(|errors| self.source.error([&warnings[..], &errors].concat()))?;
        warnings.extend(more);

        let (mut programs, mut kept) = (vec![first], Vec::new());
        let others = if is_alone { Vec::new() } else { other_functions(&module, &programs[0].name) };
        for (index, (name, function)) in others.into_iter().enumerate() {
            let own = ir::ImportOptions {
                function: Some(format!("@{name}")),
                batch: entry.batch,
                custom_ops: entry.custom_ops,
                ..Default::default()
            };
            let imported = (index < MOST_FUNCTIONS).then(|| legalize::program(&module, &own, runtime));
            match imported.unwrap_or_else(|| Err(vec![too_many(function)])) {
                Ok((program, more)) => {
                    programs.push(program);
                    warnings
                        .extend(Vec::from_iter(more.into_iter().filter(|found| !warnings.contains(found))));
                }
                // What must be legal cannot be left as it was.
                Err(errors) if options.restricts_ops() && !options.partition => {
                    return Err(self.source.error(errors));
                }
                Err(errors) => {
                    warnings.push(left_as_it_was(&name, function, errors));
                    kept.push(name);
                }
            }
        }

        let (mut rebuilt, mut explanations) = (Rebuilt::new((!is_foreign).then_some(&*module)), Vec::new());
        let costs = options.cost_model()?;
        for program in programs {
            let (optimized, report) =
                Program::new(self.source.clone(), program, Vec::new()).rewrite(options, explain)?;
            let phases = options.partition.then(|| tosaka_passes::partition(&optimized.ir.graph, &*costs));
            rebuilt.replace(&optimized.ir, phases.as_deref());
            let explanation =
                || (optimized.ir.name.clone(), Explanation::new(&self.source, report, options.lowering_only));
            explanations.extend(explain.then(explanation));
        }
        let model = Self { source: self.source.clone(), module: rebuilt.finish(&kept) };
        // What was kept may call a function whose types have changed.
        if !kept.is_empty() {
            model.verified(&[], entry)?;
        }
        Ok(Optimized { model, warnings: self.source.locate(warnings), explanations })
    }
}

impl OptimizeOptions {
    fn restricts_ops(&self) -> bool {
        self.chip.is_some() || self.costs.is_some() || !self.without.is_empty()
    }
}

/// Those with a body that are no mere parts of others.
fn other_functions<'a>(module: &'a Module, entry: &str) -> Vec<(String, &'a Operation)> {
    let called: HashSet<&str> = module.root.descendants().filter_map(ir::callee).collect();
    let is_private = |function: &Operation| matches!(function.attribute("sym_visibility"), Some(Attribute::String(word)) if word != b"public");
    let mut functions = ir::defined_functions(module);
    functions.retain(|(name, function)| {
        name != entry && !(is_private(function) && called.contains(name.as_str()))
    });
    functions
}

fn too_many(function: &Operation) -> ir::Diagnostic {
    ir::Diagnostic::error(function.location, format!("the limit is {MOST_FUNCTIONS} functions"))
}

fn left_as_it_was(name: &str, function: &Operation, errors: Vec<ir::Diagnostic>) -> ir::Diagnostic {
    let warning =
        ir::Diagnostic::new(ir::Severity::Warning, function.location, format!("@{name} is left as it was"));
    errors
        .into_iter()
        .take(1)
        .fold(warning, |warning, cause| warning.with_note(cause.location, cause.message))
}
