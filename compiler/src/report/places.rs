//! Places in the model's file. The page links whatever comes from the same place.

use indexmap::IndexSet;

use super::words::{joined, listed, name};
use crate::Location;
use crate::diagnostic::{Line, Place};

/// How many places a cell of a table names.
const MOST_NAMED: usize = 3;

/// For `data-places`: a word for each place.
pub fn keys<'a>(locations: impl IntoIterator<Item = &'a Location>) -> String {
    let key = |location: &Location| location.line_and_column().or(location.subgraph_and_operator());
    let keys: IndexSet<_> = locations.into_iter().filter_map(key).collect();
    joined(keys.iter().map(|(major, minor)| format!("{major}.{minor}")), " ")
}

/// As in `line 42` and `op 3`.
pub fn brief(location: &Location) -> String {
    match &location.place {
        Place::Line(Line { number: line, .. }) | Place::Call { line, .. } => format!("line {line}"),
        Place::Operator { graph: 0, index, .. } => format!("op {index}"),
        Place::Operator { graph, index, .. } => format!("op {graph}/{index}"),
    }
}

/// As in `line 42` and `op 3 CONV_2D`.
fn named(location: &Location) -> String {
    brief(location)
        + &location.operator_name().map_or(String::new(), |operator| format!(" {}", name(operator)))
}

/// With the name of the operator's result, if it has one.
pub fn full(location: &Location) -> String {
    match tensor(location) {
        Some(tensor) => format!("{}, tensor {tensor}", named(location)),
        None => named(location),
    }
}

/// The name that a binary model gives the result of the operator at this place.
pub fn tensor(location: &Location) -> Option<String> {
    let Place::Operator { output, .. } = &location.place else { return None };
    (!output.is_empty()).then(|| name(output))
}

/// As in `lines 42 to 44`.
pub fn several(locations: &[Location]) -> String {
    let mut lines: Vec<usize> = locations.iter().filter_map(|at| Some(at.line_and_column()?.0)).collect();
    lines.sort_unstable();
    lines.dedup();
    match lines[..] {
        [first, _, .., last] if last - first + 1 == lines.len() => format!("lines {first} to {last}"),
        [_, _, ..] => format!("lines {}", listed(&lines, MOST_NAMED)),
        _ => listed(locations.iter().map(named).collect::<IndexSet<_>>(), MOST_NAMED),
    }
}
