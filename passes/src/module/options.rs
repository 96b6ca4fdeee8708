//! The options of named passes, in MLIR's syntax: `flag key=value list=a,b`.

use std::fmt;

use tosaka_ir::{Diagnostic, Location, nearest};

/// The most options that a pass may declare. A fixed number lets [`Settings`] be `Copy`.
const MAX_OPTIONS: usize = 4;

#[derive(Debug, PartialEq, Eq)]
pub struct PassOption(pub &'static str, pub Kind);

#[derive(Debug, PartialEq, Eq)]
pub enum Kind {
    /// False unless it is given.
    Flag,
    Integer,
    /// The first is the default.
    OneOf(&'static [&'static str]),
    SomeOf(&'static [&'static str]),
}

/// The values of one pass's options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    options: &'static [PassOption],
    /// A truth value, a number, the index of a word, or a bit for each word. The default is 0.
    values: [i64; MAX_OPTIONS],
}

impl Settings {
    pub fn defaults(options: &'static [PassOption]) -> Self {
        Self { options, values: [0; MAX_OPTIONS] }
    }

    /// A list may also be parted by `+`, for where commas part passes.
    pub fn parse(options: &'static [PassOption], text: &str) -> Result<Self, Diagnostic> {
        let mut settings = Self::defaults(options);
        for entry in text.split_whitespace() {
            let (key, value) = entry.split_once('=').map_or((entry, None), |(key, value)| (key, Some(value)));
            let names: Vec<_> = options.iter().map(|option| option.0).collect();
            let index = position("option", key, &names)?;
            let value = value.map(|value| value.trim_matches(['"', '\'', '{', '}']));
            settings.values[index] = options[index].parse(value)?;
        }
        Ok(settings)
    }

    pub(crate) fn is_set(&self, name: &str) -> bool {
        self.entries().any(|(option, value)| option.0 == name && value != 0)
    }

    /// The words chosen for a [`Kind::OneOf`] or a [`Kind::SomeOf`].
    pub(crate) fn words(&self, name: &str) -> Vec<&'static str> {
        let named = self.entries().filter(|(option, _)| option.0 == name);
        named.flat_map(|(option, value)| option.words(value)).collect()
    }

    fn entries(&self) -> impl Iterator<Item = (&'static PassOption, i64)> {
        self.options.iter().zip(self.values)
    }
}

/// The options that differ from their defaults.
impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let given = self.entries().filter(|&(_, value)| value != 0).map(|(option, value)| match option {
            PassOption(name, Kind::Flag) => name.to_string(),
            PassOption(name, Kind::Integer) => format!("{name}={value}"),
            PassOption(name, _) => format!("{name}={}", option.words(value).join(",")),
        });
        f.write_str(&given.collect::<Vec<_>>().join(" "))
    }
}

impl PassOption {
    fn parse(&self, value: Option<&str>) -> Result<i64, Diagnostic> {
        let Self(name, kind) = self;
        let must_be = |what: &str| {
            let found = value.map(|value| format!(", found '{value}'")).unwrap_or_default();
            Diagnostic::error(Location::Unknown, format!("option '{name}' must be {what}{found}"))
        };
        let what = format!("value of {name}");
        match (kind, value) {
            (Kind::Flag, None | Some("1" | "true" | "True" | "TRUE")) => Ok(1),
            (Kind::Flag, Some("0" | "false" | "False" | "FALSE")) => Ok(0),
            (Kind::Flag, _) => Err(must_be("true or false")),
            (_, None) => Err(must_be("given a value")),
            (Kind::Integer, Some(value)) => value.parse().map_err(|_| must_be("an integer")),
            (Kind::OneOf(words), Some(value)) => Ok(position(&what, value, words)? as i64),
            (Kind::SomeOf(words), Some(value)) => {
                let mut listed = value.split([',', '+']).filter(|word| !word.is_empty());
                listed.try_fold(0, |set, word| Ok(set | 1 << position(&what, word, words)?))
            }
        }
    }

    fn words(&self, value: i64) -> Vec<&'static str> {
        match self.1 {
            Kind::OneOf(words) => vec![words[value as usize]],
            Kind::SomeOf(words) => {
                (0..words.len()).filter(|bit| value >> bit & 1 == 1).map(|bit| words[bit]).collect()
            }
            Kind::Flag | Kind::Integer => Vec::new(),
        }
    }
}

fn position(what: &str, word: &str, known: &[&'static str]) -> Result<usize, Diagnostic> {
    known.iter().position(|&known| known == word).ok_or_else(|| {
        let help = match nearest(word, known.iter().copied()) {
            Some(near) => format!("did you mean '{near}'?"),
            None if known.is_empty() => "this pass has no options".into(),
            None => format!("the choices are '{}'", known.join("', '")),
        };
        Diagnostic::error(Location::Unknown, format!("unknown {what} '{word}'")).with_help(help)
    })
}
