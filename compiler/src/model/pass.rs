//! The passes that can be asked for by name.

use std::fmt;
use std::str::FromStr;

use tosaka_ir::{self as ir, module::Module};
use tosaka_passes::{MODULE_PASSES, ModulePass, Settings};

use crate::{Diagnostic, Error, ErrorKind, Severity};

/// A change to a whole model, for [`Model::apply_passes`](crate::Model::apply_passes).
/// It is parsed from its name, as in `"tosa-infer-shapes".parse()`. Any options follow as in MLIR:
/// `"tosa-attach-target=profiles=pro_int level=none"`, or the same in braces in place of the first `=`.
#[derive(Clone, Copy)]
pub struct Pass(&'static ModulePass, Settings);

impl Pass {
    /// Every pass, with its default options.
    pub fn all() -> impl Iterator<Item = Self> {
        MODULE_PASSES.iter().map(|pass| Self(pass, Settings::defaults(pass.options)))
    }

    /// MLIR's name for the pass, where MLIR has one.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// What it does, in a line.
    pub fn description(self) -> &'static str {
        self.0.description
    }

    pub(crate) fn run(self, module: &mut Module) -> Vec<ir::Diagnostic> {
        (self.0.run)(module, &self.1)
    }
}

impl PartialEq for Pass {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name() && self.1 == other.1
    }
}

impl Eq for Pass {}

impl fmt::Debug for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pass").field(&self.to_string()).finish()
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.1.to_string() {
            options if options.is_empty() => f.pad(self.name()),
            options => f.pad(&format!("{}{{{options}}}", self.name())),
        }
    }
}

impl FromStr for Pass {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (name, rest) = text.split_at(text.find(['=', '{']).unwrap_or(text.len()));
        let options = rest.strip_prefix('=').unwrap_or(rest);
        let options = options.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(options);
        let Self(pass, _) = Self::named(name.trim_end())?;
        let settings = Settings::parse(pass.options, options).map_err(|mistake| {
            let mut wrong = Diagnostic::new(Severity::Error, format!("{}: {}", pass.name, mistake.message));
            wrong.help = mistake.help;
            Error::of(ErrorKind::Options, vec![wrong])
        })?;
        Ok(Self(pass, settings))
    }
}

impl Pass {
    fn named(name: &str) -> Result<Self, Error> {
        Self::all().find(|pass| pass.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(Self::name).collect();
            let unprefixed = names
                .iter()
                .copied()
                .find(|known| known.split_once('-').is_some_and(|(_, rest)| rest == name));
            let mut unknown = Diagnostic::new(Severity::Error, format!("unknown pass '{name}'"));
            unknown.help = Some(match unprefixed.or_else(|| ir::nearest(name, names.iter().copied())) {
                Some(near) => format!("did you mean '{near}'?"),
                None => format!("the passes are {}", names.join(", ")),
            });
            Error::of(ErrorKind::Options, vec![unknown])
        })
    }
}
