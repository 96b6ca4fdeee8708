//! `tosa-attach-target` and `tosa-validate`

use std::str::FromStr;

use tosaka_ir::Diagnostic;
use tosaka_ir::conformance::{Environment, Strictness, validate_with};
use tosaka_ir::module::Module;

use super::options::{Kind, PassOption, Settings};
use super::upgrade::upgrade;

const STRICT: &str = "strict-op-spec-alignment";
const ANY_TYPES: &str = "allow-invalid-op-datatype-combinations";

const EXTENSIONS: &[&str] = &[
    "int16",
    "int4",
    "bf16",
    "fp8e4m3",
    "fp8e5m2",
    "fft",
    "variable",
    "controlflow",
    "doubleround",
    "inexactround",
    "dynamic",
];

pub(crate) const ATTACH_OPTIONS: &[PassOption] = &[
    PassOption("specification_version", Kind::OneOf(&["1.0"])),
    PassOption("level", Kind::OneOf(&["8k", "none"])),
    PassOption("profiles", Kind::SomeOf(&["pro_int", "pro_fp"])),
    PassOption("extensions", Kind::SomeOf(EXTENSIONS)),
];

pub(crate) const VALIDATE_OPTIONS: &[PassOption] =
    &[PassOption(STRICT, Kind::Flag), PassOption(ANY_TYPES, Kind::Flag)];

pub(crate) fn attach(module: &mut Module, settings: &Settings) -> Vec<Diagnostic> {
    match environment(settings) {
        Ok(environment) => {
            module.root.attributes.insert(Environment::ATTRIBUTE.into(), environment.to_attribute());
            Vec::new()
        }
        Err(why) => vec![Diagnostic::error(module.root.location, why)],
    }
}

fn environment(settings: &Settings) -> Result<Environment, String> {
    fn parse<T: FromStr>(words: Vec<&str>) -> Result<Vec<T>, T::Err> {
        words.into_iter().map(str::parse).collect()
    }
    Ok(Environment {
        profiles: parse(settings.words("profiles"))?,
        extensions: parse(settings.words("extensions"))?,
        level: settings.words("level").concat().parse()?,
    })
}

/// Checks a verified module against the target that it states, or MLIR's default one.
pub(crate) fn validate(module: &Module, settings: &Settings) -> Vec<Diagnostic> {
    let strictness = Strictness {
        strict_op_spec_alignment: settings.is_set(STRICT),
        allow_invalid_op_datatype_combinations: settings.is_set(ANY_TYPES),
    };
    match Environment::of(module) {
        Ok(stated) => validate_with(&upgrade(module, &[]).0, &stated.unwrap_or_default(), strictness),
        Err(error) => vec![error],
    }
}
