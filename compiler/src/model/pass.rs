//! The passes that can be asked for by name.

use std::fmt;
use std::str::FromStr;

use tosaka_ir::{self as ir, module::Module};
use tosaka_passes::{MODULE_PASSES, ModulePass};

use crate::{Diagnostic, Error, ErrorKind, Severity};

/// A change to a whole model, for [`Model::apply_passes`](crate::Model::apply_passes).
/// It is parsed from its name, as in `"tosa-infer-shapes".parse()`.
#[derive(Clone, Copy)]
pub struct Pass(&'static ModulePass);

impl Pass {
    /// Every pass.
    pub fn all() -> impl Iterator<Item = Self> {
        MODULE_PASSES.iter().map(Self)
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
        (self.0.run)(module)
    }
}

impl PartialEq for Pass {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Pass {}

impl fmt::Debug for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pass").field(&self.name()).finish()
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Pass {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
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
