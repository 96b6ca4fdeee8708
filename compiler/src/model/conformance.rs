//! Checks a model against TOSA's profiles, extensions and levels.

use std::str::FromStr;

use tosaka_ir as ir;
use tosaka_ir::conformance::{Environment, Extension, Level, Profile, validate};

use super::{Model, ProgramOptions, legalize};
use crate::large_stack::on_large_stack;
use crate::{Diagnostic, Error, ErrorKind, OptimizeOptions, Result};

/// What an implementation of TOSA 1.0 supports, in MLIR's words.
///
/// What is left empty is taken from the model's `tosa.target_env`. Without one, the level is `8k` and the
/// profiles are both; and if neither profiles nor extensions are named, every extension is allowed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ConformanceOptions {
    /// Of `pro_int` and `pro_fp`.
    pub profiles: Vec<String>,
    /// Of `int16`, `int4`, `bf16`, `fp8e4m3`, `fp8e5m2`, `fft`, `variable`, `controlflow`, `doubleround`,
    /// `inexactround` and `dynamic`.
    pub extensions: Vec<String>,
    /// `8k` or `none`.
    pub level: Option<String>,
}

impl Model {
    /// As [`check`](Self::check), and every TOSA op must also be within the profiles, extensions and level.
    ///
    /// The model is checked as it is written. If it has TFLite's operators, or `options` name a function or give
    /// shapes, its [program](Self::program) is checked instead.
    ///
    /// ```
    /// let text = "func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    ///     %y = tosa.exp %x : (tensor<4xf32>) -> tensor<4xf32>
    ///     return %y : tensor<4xf32>
    /// }";
    /// let mut conformance = tosaka::ConformanceOptions::default();
    /// conformance.profiles = vec!["pro_int".into()];
    /// let model = tosaka::Model::load("exp.mlir", text)?;
    /// let error = model.check_conformance(&conformance, &Default::default()).unwrap_err();
    /// assert!(error.message().ends_with("needs the profile pro_fp"));
    /// # Ok::<(), tosaka::Error>(())
    /// ```
    pub fn check_conformance(
        &self,
        conformance: &ConformanceOptions,
        options: &ProgramOptions,
    ) -> Result<Vec<Diagnostic>> {
        let environment = self.environment(conformance)?;
        let is_foreign = legalize::foreign_dialect(&self.module).is_some();
        if is_foreign || options.function.is_some() || options.gives_shapes() {
            let mut program = self.program(options)?;
            if is_foreign {
                // The legalization leaves constants that are yet to be folded or dropped.
                program = program.optimize(&OptimizeOptions { lowering_only: true, ..Default::default() })?;
            }
            let errors = on_large_stack(|| validate(&ir::export(&program.ir), &environment));
            self.warnings_only(once_each(errors))?;
            return Ok(program.warnings().to_vec());
        }
        on_large_stack(|| {
            let (module, mut found) = self.verified(&[], options)?;
            found.extend(validate(&module, &environment));
            found.sort_by_key(|diagnostic| diagnostic.location);
            Ok(self.source.locate(self.warnings_only(once_each(found))?))
        })
    }

    fn environment(&self, conformance: &ConformanceOptions) -> Result<Environment> {
        let profiles: Vec<Profile> = parse(&conformance.profiles)?;
        let extensions: Vec<Extension> = parse(&conformance.extensions)?;
        let level: Option<Level> = parse(conformance.level.as_slice())?.pop();
        let stated = Environment::of(&self.module).map_err(|error| self.source.error(vec![error]))?;
        let default = stated.unwrap_or_else(|| Environment {
            extensions: if profiles.is_empty() { Extension::ALL.into() } else { Vec::new() },
            ..Environment::default()
        });
        Ok(Environment {
            profiles: if profiles.is_empty() { default.profiles } else { profiles },
            extensions: if extensions.is_empty() { default.extensions } else { extensions },
            level: level.unwrap_or(default.level),
        })
    }
}

fn parse<T: FromStr<Err = String>>(words: &[String]) -> Result<Vec<T>> {
    words.iter().map(|word| word.parse().map_err(|why| Error::new(ErrorKind::Options, why))).collect()
}

/// One op of the source may have become several that fail alike.
fn once_each(mut found: Vec<ir::Diagnostic>) -> Vec<ir::Diagnostic> {
    let mut seen = std::collections::HashSet::new();
    found.retain(|diagnostic| seen.insert((diagnostic.location, diagnostic.message.clone())));
    found
}
