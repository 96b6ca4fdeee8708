//! `#name = attribute` and `!name = type`. Each use stands for a copy, so aliases count against the limits.

use std::collections::HashMap;

use tosaka_ir::module::Attribute;
use tosaka_ir::{Location, Span};

use super::cursor::{Parsed, error_at, excerpt, suggest};
use super::lexer::Kind;
use super::{Parser, limits};

pub struct Aliases<'a> {
    /// By name, with the `#` or `!`.
    defined: HashMap<&'a str, Alias>,
    /// The bytes that uses have stood for so far, and that they may stand for.
    expanded: usize,
    budget: usize,
    /// Since the current definition began: the deepest nesting, and how many things were nested.
    pub deepest: usize,
    nodes: usize,
}

struct Alias {
    /// `None` if the definition had an error.
    value: Option<Attribute>,
    name: Span,
    bytes: usize,
    depth: usize,
}

impl Aliases<'_> {
    pub fn new(file_bytes: usize) -> Self {
        let budget =
            limits::ALIAS_BYTES.saturating_add(file_bytes.saturating_mul(limits::ALIAS_BYTES_PER_FILE_BYTE));
        Self { defined: HashMap::new(), expanded: 0, budget, deepest: 0, nodes: 0 }
    }

    pub fn contains(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }
}

impl Parser<'_> {
    /// `'#' name '=' attribute | '!' name '=' type`
    pub fn alias_definition(&mut self) -> Parsed<()> {
        let token = self.bump();
        let name = self.slice(token.span);
        if name.contains('.') {
            return self
                .fail(token.span, "an alias may not have a `.` in its name; that is kept for dialects");
        }
        if let Some(first) = self.aliases.defined.get(name) {
            let error = error_at(token.span, format!("the alias `{}` is defined twice", excerpt(name)));
            return Err(self.report(error.with_note(Location::Text(first.name), "first defined here")));
        }
        let expanded_before = self.aliases.expanded;
        (self.aliases.deepest, self.aliases.nodes) = (0, 0);
        let value = self.expect(Kind::Equal).and_then(|_| match token.kind {
            Kind::BangName => self.ty().map(Attribute::Type),
            _ => self.attribute(),
        });
        let own_bytes =
            self.slice(self.since(token.span)).len() + self.aliases.nodes * size_of::<Attribute>();
        let bytes = own_bytes + (self.aliases.expanded - expanded_before);
        let outcome = if value.is_ok() { Ok(()) } else { self.fail_again() };
        let alias = Alias { value: value.ok(), name: token.span, bytes, depth: self.aliases.deepest };
        self.aliases.defined.insert(name, alias);
        outcome
    }

    /// What the alias named at `span` stands for. A type comes as [`Attribute::Type`].
    pub fn expand_alias(&mut self, span: Span) -> Parsed<Attribute> {
        let name = self.slice(span);
        let Some(&Alias { bytes, depth, .. }) = self.aliases.defined.get(name) else {
            let candidates = self.aliases.defined.keys().copied().filter(|other| other[..1] == name[..1]);
            let near = if self.has_enough_errors() { None } else { tosaka_ir::nearest(name, candidates) };
            return Err(
                self.report(suggest(error_at(span, format!("undefined alias `{}`", excerpt(name))), near))
            );
        };
        self.reach_depth(self.depth + depth - depth.min(1), span)?;
        if bytes > self.aliases.budget - self.aliases.expanded {
            return self.fail(
                span,
                format!("aliases expand to more than the limit of {} MiB", self.aliases.budget >> 20),
            );
        }
        self.aliases.expanded += bytes;
        self.aliases.defined[name].value.clone().map_or_else(|| self.fail_again(), Ok)
    }

    pub fn reach_depth(&mut self, depth: usize, span: Span) -> Parsed<()> {
        if depth > limits::NESTING {
            return self.fail(span, format!("nested more deeply than the limit of {}", limits::NESTING));
        }
        self.aliases.deepest = self.aliases.deepest.max(depth);
        self.aliases.nodes += 1;
        Ok(())
    }
}
