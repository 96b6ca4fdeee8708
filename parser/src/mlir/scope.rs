//! Which value a name stands for.
//!
//! A use may precede its definition. It then makes the value itself, and the definition takes it over.

use std::collections::HashMap;

use indexmap::IndexMap;
use smallvec::SmallVec;
use tosaka_ir::module::{Region, Type, ValueId};
use tosaka_ir::words::counted;
use tosaka_ir::{Location, Span, nearest};

use super::Parser;
use super::cursor::{Parsed, error_at, excerpt, suggest};
use super::region::Labels;

#[derive(Clone, Copy)]
pub struct RegionKind {
    /// No value from outside is visible.
    isolated: bool,
    /// Ops run one after another, so that within a block a definition precedes its uses.
    ordered: bool,
}

impl RegionKind {
    pub fn of(op: &str) -> Self {
        Self {
            isolated: is_isolated(op),
            ordered: matches!(op.split_once('.'), Some(("func" | "tosa" | "quant" | "quantfork", _))),
        }
    }
}

/// Whether the op's regions see no value from outside.
pub fn is_isolated(op: &str) -> bool {
    matches!(op, "builtin.module" | "func.func" | "quant.region" | "quantfork.region")
}

/// `%name` or `%name#index`, not yet looked up.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub name: &'a str,
    pub index: usize,
    pub span: Span,
}

#[derive(Default)]
pub struct Scopes<'a> {
    /// Of the innermost isolated region and those within it.
    names: Names<'a>,
    /// Of the isolated regions around that.
    hidden: Vec<Names<'a>>,
    regions: Vec<OpenRegion<'a>>,
}

#[derive(Default)]
struct Names<'a> {
    /// In order of definition, so that leaving a region truncates them.
    defined: IndexMap<&'a str, Definition>,
    /// Uses without a definition so far, by name and index.
    awaited: HashMap<(&'a str, usize), (ValueId, Span)>,
}

struct Definition {
    /// `None` if the op had an error; its uses are then taken on trust.
    values: Option<SmallVec<[ValueId; 1]>>,
    span: Span,
}

struct OpenRegion<'a> {
    kind: RegionKind,
    outer_definitions: usize,
    start: u32,
    block_start: u32,
    labels: Labels<'a>,
}

impl<'a> Scopes<'a> {
    pub fn labels(&mut self) -> &mut Labels<'a> {
        &mut self.innermost().labels
    }

    pub fn start_block(&mut self, offset: u32) {
        self.innermost().block_start = offset;
    }

    fn innermost(&mut self) -> &mut OpenRegion<'a> {
        self.regions.last_mut().expect("the file itself is a region")
    }
}

impl<'a> Parser<'a> {
    pub fn enter_region(&mut self, kind: RegionKind) {
        let (scopes, start) = (&mut self.scopes, self.previous_end);
        if kind.isolated {
            scopes.hidden.push(std::mem::take(&mut scopes.names));
        }
        let outer_definitions = scopes.names.defined.len();
        scopes.regions.push(OpenRegion {
            kind,
            outer_definitions,
            start,
            block_start: start,
            labels: Labels::default(),
        });
    }

    pub fn leave_region(&mut self, region: &mut Region) {
        let Some(open) = self.scopes.regions.pop() else { return };
        self.link_successors(&open.labels, region);
        if open.kind.isolated {
            let outer = self.scopes.hidden.pop().unwrap_or_default();
            let inner = std::mem::replace(&mut self.scopes.names, outer);
            let mut undefined: Vec<_> =
                inner.awaited.into_iter().map(|((name, _), (_, span))| (span, name)).collect();
            undefined.sort_unstable();
            undefined.into_iter().for_each(|(span, name)| self.report_undefined(span, name, &inner.defined));
        } else {
            self.scopes.names.defined.truncate(open.outer_definitions);
        }
    }

    fn report_undefined(&mut self, span: Span, name: &str, visible: &IndexMap<&str, Definition>) {
        if self.has_enough_errors() {
            return;
        }
        let error = error_at(span, format!("undefined value `{}`", excerpt(self.slice(span))));
        self.report(match self.scopes.names.defined.get(name) {
            Some(outer) => {
                error.with_note(Location::Text(outer.span), "this is outside, where the region cannot see it")
            }
            // Every short name is near every other.
            None if name.len() <= "%10".len() || name[1..].parse::<u64>().is_ok() => error,
            None => suggest(error, nearest(name, visible.keys().copied().filter(|&other| other != name))),
        });
    }

    /// The value behind a use that claims it has type `ty`. A fault is reported, and reading goes on.
    pub fn resolve(&mut self, used: Use<'a>, ty: &Type) -> ValueId {
        let (value, earlier) = match self.scopes.names.defined.get(used.name) {
            Some(Definition { values: None, .. }) => return self.values.add(ty.clone()),
            Some(Definition { values: Some(values), span }) if used.index < values.len() => {
                (values[used.index], *span)
            }
            Some(Definition { values: Some(values), span }) => {
                let message =
                    format!("`{}` has only {}", excerpt(used.name), counted(values.len(), "result"));
                let error = error_at(used.span, message).with_note(Location::Text(*span), "defined here");
                self.report(error);
                return self.values.add(ty.clone());
            }
            None => {
                let awaited = self.scopes.names.awaited.entry((used.name, used.index));
                *awaited.or_insert_with(|| (self.values.add(ty.clone()), used.span))
            }
        };
        if self.values.ty(value) != ty {
            self.report_mismatch(used.span, ty, earlier, &self.values.ty(value).clone());
        }
        value
    }

    /// For the one syntax that gives a use no type.
    pub fn resolve_untyped(&mut self, used: Use<'a>) -> Parsed<ValueId> {
        let Some(definition) = self.scopes.names.defined.get(used.name) else {
            return self.fail(used.span, format!("undefined value `{}`", excerpt(used.name)));
        };
        let known = definition.values.as_ref().and_then(|values| values.get(used.index));
        let ty = known.map_or(Type::Index, |&value| self.values.ty(value).clone());
        Ok(self.resolve(used, &ty))
    }

    fn report_mismatch(&mut self, used: Span, claimed: &Type, defined: Span, actual: &Type) {
        if self.has_enough_errors() {
            return;
        }
        let (name, claimed, actual) = (excerpt(self.slice(used)), claimed.to_string(), actual.to_string());
        let message =
            format!("`{name}` is used as `{}`, but has type `{}`", excerpt(&claimed), excerpt(&actual));
        self.report(error_at(used, message).with_note(Location::Text(defined), "it gets its type here"));
    }

    /// Makes values of `types` under the name at `span`. A fault is reported, and reading goes on.
    pub fn define(&mut self, span: Span, types: &[Type]) -> SmallVec<[ValueId; 1]> {
        let name = self.slice(span);
        let define_one = |(index, ty): (usize, &Type)| match self.scopes.names.awaited.remove(&(name, index))
        {
            Some((value, used)) => {
                self.check_early_use(value, used, span, ty);
                value
            }
            None => self.values.add(ty.clone()),
        };
        let values: SmallVec<_> = types.iter().enumerate().map(define_one).collect();
        if let Some(first) =
            self.scopes.names.defined.insert(name, Definition { values: Some(values.clone()), span })
        {
            let error = error_at(span, format!("`{}` is defined twice", excerpt(name)));
            self.report(error.with_note(Location::Text(first.span), "first defined here"));
        }
        values
    }

    fn check_early_use(&mut self, value: ValueId, used: Span, defined: Span, ty: &Type) {
        let region = self.scopes.innermost();
        if used.start < region.start || (region.kind.ordered && used.start >= region.block_start) {
            let error =
                error_at(used, format!("`{}` is used before it is defined", excerpt(self.slice(used))));
            self.report(error.with_note(Location::Text(defined), "defined here"));
        } else if self.values.ty(value) != ty {
            self.report_mismatch(used, &self.values.ty(value).clone(), defined, ty);
        }
    }

    /// Stands in for the results of an op that had an error, so that their uses cause no more.
    pub fn define_broken(&mut self, span: Span) {
        let name = self.slice(span);
        self.scopes.names.defined.entry(name).or_insert(Definition { values: None, span });
    }
}
