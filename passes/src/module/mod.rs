//! The passes that users name, which work on a whole module as it was written.

mod canonicalize;
mod cse;
mod decompose;
mod edit;
mod effects;
mod inline;
mod narrow;
mod open_batch;
pub(crate) mod options;
pub mod quant;
mod retype;
mod signless;
mod substitution;
mod target;
pub(crate) mod upgrade;

use tosaka_ir::module::Module;
use tosaka_ir::{Diagnostic, Severity, VerifyOptions, infer_shapes, verify};

use canonicalize::canonicalize;
use decompose::decompose;
use options::{PassOption, Settings};
use quant::{convert_constants, convert_fake_quants, convert_unsigned, normalize_types, strip_signatures};
use upgrade::{make_broadcastable, upgrade, upgrade_in_place};

#[derive(Clone, Copy, Debug)]
pub struct ModulePass {
    /// MLIR's name for it, where MLIR has one.
    pub name: &'static str,
    pub description: &'static str,
    pub options: &'static [PassOption],
    /// Takes any module that parses. After an error the module is not to be used.
    pub run: fn(&mut Module, &Settings) -> Vec<Diagnostic>,
}

pub const MODULE_PASSES: &[ModulePass] = &[
    ModulePass {
        name: "tosa-upgrade",
        description: "Rewrites the ops of earlier MLIR releases as TOSA 1.0",
        options: &[],
        run: |module, _| upgrade_in_place(module),
    },
    ModulePass {
        name: "tosa-infer-shapes",
        description: "Upgrades, and writes into each type the shape that follows from the operands",
        options: &[],
        run: |module, _| {
            let diagnostics = upgrade_in_place(module);
            infer_shapes(module);
            diagnostics
        },
    },
    ModulePass {
        name: "tosa-make-broadcastable",
        description: "Upgrades, and reshapes the operands of elementwise ops to equal ranks",
        options: &[],
        run: |module, _| make_broadcastable(module),
    },
    ModulePass {
        name: "tosa-optional-decompositions",
        description: "Upgrades, and replaces transposed and 1x1 depthwise convolutions by their cheapest equals",
        options: &[],
        run: |module, _| if_sound(module, |module| [upgrade_in_place(module), decompose(module)].concat()),
    },
    ModulePass {
        name: "tosa-convert-tfl-uint8",
        description: "Upgrades, and makes ops work on int8 in place of uint8, keeping every signature",
        options: &[],
        run: |module, _| {
            let diagnostics = upgrade_in_place(module);
            convert_unsigned(module);
            diagnostics
        },
    },
    ModulePass {
        name: "quant-convert-const",
        description: "Quantizes the constants that a qcast takes",
        options: &[],
        run: |module, _| {
            if_sound(module, |module| {
                convert_constants(module);
                Vec::new()
            })
        },
    },
    ModulePass {
        name: "quant-convert-simulated-quantization",
        description: "Turns each fake quantization into a qcast and a dcast",
        options: &[],
        run: |module, _| if_sound(module, convert_fake_quants),
    },
    ModulePass {
        name: "strip-func-quant-types",
        description: "Gives functions, calls and returns storage types in place of quantized ones",
        options: &[],
        run: |module, _| {
            if_sound(module, |module| {
                strip_signatures(module);
                Vec::new()
            })
        },
    },
    ModulePass {
        name: "normalize-quant-types",
        description: "Turns sub-channel quantized types into per-tensor or per-axis ones where they are equal",
        options: &[],
        run: |module, _| {
            if_sound(module, |module| {
                normalize_types(module);
                Vec::new()
            })
        },
    },
    ModulePass {
        name: "tosa-convert-integer-type-to-signless",
        description: "Upgrades, and makes every tensor of signed or unsigned integers signless, in signatures too",
        options: &[],
        run: |module, _| [upgrade_in_place(module), signless::convert(module)].concat(),
    },
    ModulePass {
        name: "tosa-narrow-i64-to-i32",
        description: "Upgrades, and makes ops work on i32 in place of i64",
        options: narrow::OPTIONS,
        run: |module, settings| [upgrade_in_place(module), narrow::narrow(module, settings)].concat(),
    },
    ModulePass {
        name: "canonicalize",
        description: "Upgrades, folds and merges ops where no result changes, and removes unused ones",
        options: canonicalize::OPTIONS,
        run: |module, _| if_sound(module, canonicalize),
    },
    ModulePass {
        name: "cse",
        description: "Computes equal ops once, and removes unused ones",
        options: &[],
        run: |module, _| {
            if_sound(module, |module| {
                cse::merge_equal_ops(module, effects::is_pure);
                Vec::new()
            })
        },
    },
    ModulePass {
        name: "inline",
        description: "Replaces calls by their functions' ops, removes unused private functions, and canonicalizes",
        options: inline::OPTIONS,
        run: |module, settings| if_sound(module, |module| inline::inline(module, settings)),
    },
    ModulePass {
        name: "tosa-attach-target",
        description: "States a target's profiles, extensions and level in the module's tosa.target_env",
        options: target::ATTACH_OPTIONS,
        run: target::attach,
    },
    ModulePass {
        name: "tosa-validate",
        description: "Checks every op against the module's target, and changes nothing",
        options: target::VALIDATE_OPTIONS,
        run: |module, settings| if_sound(module, |module| target::validate(module, settings)),
    },
];

/// Verifies first, for a pass that would otherwise hide a mistake by replacing the op that has it.
fn if_sound(module: &mut Module, pass: impl FnOnce(&mut Module) -> Vec<Diagnostic>) -> Vec<Diagnostic> {
    let (upgraded, mut errors) = upgrade(module, &[]);
    errors.extend(verify(&upgraded, &VerifyOptions { allow_unregistered_dialect: true }));
    errors.retain(|found| found.severity == Severity::Error);
    if errors.is_empty() { pass(module) } else { errors }
}
