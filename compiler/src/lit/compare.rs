//! Pairs diagnostics with the comments that expect them.

use std::collections::HashMap;

use tosaka_ir as ir;

use super::Unexpected;
use super::expectation::{self, Expectation};
use crate::model::source::Source;
use crate::{Diagnostic, Error, ErrorKind, Location, Result, Severity};

pub(super) fn compare(source: &Source, found: &[Diagnostic], unexpected: Unexpected) -> Result<()> {
    let (expectations, mut faults) = expectation::read(source);
    let mut by_line: HashMap<Option<usize>, Vec<usize>> = HashMap::new();
    for (index, expectation) in expectations.iter().enumerate() {
        by_line.entry(expectation.line).or_default().push(index);
    }

    let (mut is_met, mut differences) = (vec![false; expectations.len()], Vec::new());
    for (diagnostic, location) in found.iter().flat_map(with_notes) {
        let line = location.and_then(Location::line_and_column).map(|(line, _)| line);
        let candidates = by_line.get(&line).into_iter().flatten().copied();
        let (right, wrong_kind): (Vec<usize>, Vec<usize>) = candidates
            .filter(|&index| expectations[index].matches(&diagnostic.message))
            .partition(|&index| expectations[index].kind == kind(diagnostic));
        match right.into_iter().min_by_key(|&index| is_met[index]) {
            Some(index) => is_met[index] = true,
            None if unexpected == Unexpected::Ignore => {}
            None => {
                let near_miss = wrong_kind.first().map(|&index| &expectations[index]);
                differences.push(surprise(diagnostic, location, near_miss));
            }
        }
    }

    let missing = expectations.iter().zip(is_met).filter(|(_, is_met)| !is_met);
    faults.extend(missing.map(|(Expectation { kind, text, written_at, .. }, _)| {
        ir::Diagnostic::error(*written_at, format!("expected {kind} \"{text}\" was not produced"))
    }));
    differences.extend(source.locate(faults));
    if differences.is_empty() { Ok(()) } else { Err(Error::of(ErrorKind::Model, differences)) }
}

/// A note with no place of its own is at that of its diagnostic.
fn with_notes(diagnostic: &Diagnostic) -> impl Iterator<Item = (&Diagnostic, Option<&Location>)> {
    let all = std::iter::once(diagnostic).chain(&diagnostic.notes);
    all.map(|each| (each, each.location.as_ref().or(diagnostic.location.as_ref())))
}

fn surprise(found: &Diagnostic, location: Option<&Location>, near_miss: Option<&Expectation>) -> Diagnostic {
    Diagnostic {
        location: location.cloned(),
        help: near_miss.map(|near| format!("the text matches an `expected-{}` for this line", near.kind)),
        ..Diagnostic::new(Severity::Error, format!("unexpected {}: {}", kind(found), found.message))
    }
}

fn kind(diagnostic: &Diagnostic) -> &'static str {
    match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}
