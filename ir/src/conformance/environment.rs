//! What an implementation of TOSA supports, in MLIR's words.

use std::fmt;
use std::str::FromStr;

use crate::module::{Attribute, Module};
use crate::{Diagnostic, nearest};

/// The default is MLIR's: both profiles, no extension and level 8K.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Environment {
    pub profiles: Vec<Profile>,
    pub extensions: Vec<Extension>,
    pub level: Level,
}

/// Declares enums that display as, and parse from, a word for each case.
macro_rules! words {
    ($($name:ident $noun:literal { $($case:ident $word:literal),* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($case,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$case),*];
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self {
                    $(Self::$case => $word,)*
                })
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<Self, String> {
                match word {
                    $($word => Ok(Self::$case),)*
                    _ => Err(unknown($noun, word, &[$($word),*])),
                }
            }
        }
    )*};
}

words! {
    Profile "profile" { Integer "pro_int", Float "pro_fp" }
    Extension "extension" {
        Int16 "int16", Int4 "int4", Bf16 "bf16", Fp8E4M3 "fp8e4m3", Fp8E5M2 "fp8e5m2", Fft "fft",
        Variable "variable", ControlFlow "controlflow", DoubleRound "doubleround", InexactRound "inexactround",
        Dynamic "dynamic"
    }
    Level "level" { EightK "8k", None "none" }
}

fn unknown(noun: &str, word: &str, known: &[&str]) -> String {
    match nearest(&word.to_lowercase(), known.iter().copied()) {
        Some(near) => format!("TOSA 1.0 has no {noun} '{word}'; did you mean {near}?"),
        None => format!("TOSA 1.0 has no {noun} '{word}'; it has {}", known.join(", ")),
    }
}

impl Default for Environment {
    fn default() -> Self {
        Self { profiles: Profile::ALL.into(), extensions: Vec::new(), level: Level::EightK }
    }
}

impl Environment {
    /// The name of the module's attribute that states its environment.
    pub const ATTRIBUTE: &str = "tosa.target_env";

    /// What the module's `tosa.target_env` says, if it has one.
    pub fn of(module: &Module) -> Result<Option<Self>, Diagnostic> {
        let parsed = module.root.attributes.get(Self::ATTRIBUTE).map(|attribute| match attribute {
            Attribute::Other(text) => text.parse(),
            _ => Err("expected #tosa.target_env<...>".into()),
        });
        parsed
            .transpose()
            .map_err(|why| Diagnostic::error(module.root.location, format!("{}: {why}", Self::ATTRIBUTE)))
    }

    /// The value of a module's `tosa.target_env`.
    pub fn to_attribute(&self) -> Attribute {
        Attribute::Other(self.to_string().into())
    }
}

/// As MLIR writes the attribute.
impl fmt::Display for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let profiles: Vec<_> = self.profiles.iter().map(Profile::to_string).collect();
        let extensions: Vec<_> = self.extensions.iter().map(Extension::to_string).collect();
        write!(f, "#tosa.target_env<specification_version = \"1.0\", level = \"{}\", ", self.level)?;
        write!(f, "profiles = [{}], extensions = [{}]>", profiles.join(", "), extensions.join(", "))
    }
}

impl FromStr for Environment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text: String = text.chars().filter(|&c| !c.is_whitespace() && c != '"').collect();
        let field = |opening: &str, closing: &[char]| {
            let (_, rest) = text.split_once(opening).ok_or_else(|| format!("expected '{opening}'"))?;
            Ok::<_, String>(rest.split(closing).next().unwrap_or_default())
        };
        match field("specification_version=", &[',', '>'])? {
            "1.0" => {}
            other => return Err(format!("only version 1.0 can be checked, found {other}")),
        }
        Ok(Self {
            profiles: list(field("profiles=[", &[']'])?)?,
            extensions: list(field("extensions=[", &[']'])?)?,
            level: field("level=", &[',', '>'])?.parse()?,
        })
    }
}

fn list<T: FromStr<Err = String>>(words: &str) -> Result<Vec<T>, String> {
    words.split_terminator(',').filter(|&word| word != "none").map(str::parse).collect()
}
