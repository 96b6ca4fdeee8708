//! Messages for people, and how they look.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

/// Wider than any excerpt, so that the renderer does not shorten one again.
const RENDER_WIDTH: usize = 1000;

/// One error, warning or note. It displays as rustc's do, with the source line and a caret.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where, if it is about one place in the model.
    pub location: Option<Location>,
    /// Related facts and places.
    pub notes: Vec<Diagnostic>,
    /// What to do about it.
    pub help: Option<String>,
}

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The work cannot go on.
    Error,
    /// The work goes on, but perhaps not as intended.
    Warning,
    /// Something worth knowing.
    Note,
}

/// A place in a model's file, or the call in Rust that gave an op to a [`Builder`](crate::Builder).
///
/// It displays as `model.mlir:3:5`, as `model.tflite: operator 2 (ADD, "sum")`, or as `src/main.rs:8:15`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub(crate) file: String,
    pub(crate) place: Place,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Line(Line),
    Operator { graph: usize, index: usize, name: String, output: String },
    Call { line: usize, column: usize },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Line {
    pub number: usize,
    pub column: usize,
    /// The line, or the part of a long one that surrounds the place.
    pub excerpt: String,
    /// The bytes of the excerpt to underline.
    pub marked: Range<usize>,
}

impl Location {
    /// The name that the model was loaded under, or the Rust file that built it.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line and the column in characters, both from 1, unless the model is binary.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        match self.place {
            Place::Line(Line { number: line, column, .. }) | Place::Call { line, column } => {
                Some((line, column))
            }
            Place::Operator { .. } => None,
        }
    }

    /// The index of the subgraph and of the operator in it, both from 0, if the model is binary.
    pub fn subgraph_and_operator(&self) -> Option<(usize, usize)> {
        let Place::Operator { graph, index, .. } = self.place else { return None };
        Some((graph, index))
    }

    /// The operator's name as its file's format spells it, if the model is binary.
    pub fn operator_name(&self) -> Option<&str> {
        let Place::Operator { name, .. } = &self.place else { return None };
        Some(name)
    }

    pub(crate) fn of_call(call: &std::panic::Location) -> Self {
        let place = Place::Call { line: call.line() as usize, column: call.column() as usize };
        Self { file: call.file().into(), place }
    }

    fn line(&self) -> Option<&Line> {
        let Place::Line(line) = &self.place else { return None };
        Some(line)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&match &self.place {
            Place::Line(Line { number: line, column, .. }) | Place::Call { line, column } => {
                format!("{}:{line}:{column}", self.file)
            }
            Place::Operator { graph, index, name, output } => {
                let graph = if *graph == 0 { String::new() } else { format!("subgraph {graph}, ") };
                let output = if output.is_empty() { String::new() } else { format!(", {output:?}") };
                format!("{}: {graph}operator {index} ({}{output})", self.file, name.escape_debug())
            }
        }))
    }
}

impl Diagnostic {
    /// A message that is about no place in particular.
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self { severity, message: message.into(), location: None, notes: Vec::new(), help: None }
    }

    /// The displayed text, with a terminal's colour codes.
    pub fn to_colored_string(&self) -> String {
        self.render(Renderer::styled())
    }

    fn render(&self, renderer: Renderer) -> String {
        let (placed, plain): (Vec<_>, Vec<_>) = self.notes.iter().partition(|note| note.line().is_some());
        let notes = plain.iter().map(|note| {
            let place = note.location.as_ref().map_or(String::new(), |location| format!(": {location}"));
            Level::NOTE.message(printable(&note.message) + &place)
        });
        let help = self.help.iter().map(|help| Level::HELP.message(printable(help)));
        let title = self.severity.level().primary_title(printable(&self.message));
        let mut groups = vec![self.place(Group::with_title(title)).elements(notes.chain(help))];
        for note in placed {
            groups.push(note.place(Group::with_title(Level::NOTE.secondary_title(printable(&note.message)))));
        }
        let lines = [self].into_iter().chain(&self.notes).filter_map(Self::line);
        restore_columns(&renderer.term_width(RENDER_WIDTH).render(&groups), lines)
    }

    fn place<'a>(&'a self, group: Group<'a>) -> Group<'a> {
        let Some(location) = &self.location else { return group };
        let Some(line) = location.line() else { return group.element(Origin::path(location.to_string())) };
        group.element(
            Snippet::source(&line.excerpt)
                .path(printable(&location.file))
                .line_start(line.number)
                .annotation(AnnotationKind::Primary.span(line.marked.clone())),
        )
    }

    fn line(&self) -> Option<&Line> {
        self.location.as_ref()?.line()
    }
}

/// The renderer counts columns in the excerpt, which may lack the start of its line.
fn restore_columns<'a>(mut rendered: &str, lines: impl Iterator<Item = &'a Line>) -> String {
    let mut restored = String::new();
    for Line { number: line, column, excerpt, marked } in lines {
        let counted = excerpt[..marked.start].chars().count() + 1;
        if let Some((before, after)) = rendered.split_once(&format!(":{line}:{counted}\n")) {
            restored += &format!("{before}:{line}:{column}\n");
            rendered = after;
        }
    }
    restored + rendered
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Renderer::plain()))
    }
}

impl Severity {
    fn level(self) -> Level<'static> {
        match self {
            Self::Error => Level::ERROR,
            Self::Warning => Level::WARNING,
            Self::Note => Level::NOTE,
        }
    }
}

/// Messages quote the model, which must neither flood a terminal nor send it commands.
pub(crate) fn printable(text: &str) -> String {
    const MOST_CHARACTERS: usize = 4000;
    let mut characters = text.chars().map(|c| if c.is_control() && c != '\n' { '\u{fffd}' } else { c });
    let mut shown: String = characters.by_ref().take(MOST_CHARACTERS).collect();
    if characters.next().is_some() {
        shown.push_str("...");
    }
    shown
}
