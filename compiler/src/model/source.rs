//! A model's file, and the mapping from places in it to lines and columns, or to operators.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fmt, panic};

use tosaka_ir::{self as ir, module::Module};
use tosaka_parser::{Binary, OperatorLabel};

use crate::diagnostic::{Line, Place};
use crate::files::beside::Beside;
use crate::files::kind::FileKind;
use crate::large_stack::on_large_stack;
use crate::{Diagnostic, Error, ErrorKind, Location, Model, Result, Severity};

/// More than anyone reads, and few enough to render at once.
const MOST_DIAGNOSTICS: usize = 500;
/// How many characters of a long line are shown, and how many of them come before the caret.
const EXCERPT_WIDTH: usize = 120;
const EXCERPT_LEAD: usize = 40;
/// How many characters of an operator's or a tensor's name are shown.
const NAME_WIDTH: usize = 400;
const ELLIPSIS: &str = "...";

#[derive(Default)]
pub(crate) struct Source {
    pub name: String,
    /// Empty for a binary file.
    text: String,
    /// How many lines of the file come before the text.
    lines_before: usize,
    /// The offset of each line in the text, once a place has been asked for.
    line_starts: OnceLock<Vec<usize>>,
    binary: Option<Binary>,
    pub data_files: Vec<PathBuf>,
    /// For a program that was built in code, the call that made each operator.
    calls: Vec<&'static panic::Location<'static>>,
}

impl Source {
    /// `path` is where the bytes were read, if that is known.
    pub fn decode(name: String, bytes: Vec<u8>, path: Option<&Path>) -> Result<Self> {
        if bytes.len() > Model::MAX_BYTES {
            let message = format!("{name} is larger than the limit of {} bytes", Model::MAX_BYTES);
            return Err(Error::new(ErrorKind::Model, message));
        }
        let error = |why| Error::new(ErrorKind::Model, format!("{name} {why}"));
        let in_c = || match tosaka_parser::model_in_c_array(&encoding_rs::UTF_8.decode(&bytes).0)? {
            Ok(model) => tosaka_parser::read_binary(&model, &mut ()),
            Err(why) => Some(Err(why)),
        };
        let mut beside = path.map(Beside::new);
        let read = on_large_stack(|| match &mut beside {
            Some(beside) => tosaka_parser::read_binary(&bytes, beside),
            None => tosaka_parser::read_binary(&bytes, &mut ()),
        });
        if let Some(read) = read.or_else(in_c) {
            let (binary, data_files) =
                (read.map_err(error)?, beside.into_iter().flat_map(|beside| beside.files).collect());
            return Ok(Self { name, binary: Some(binary), data_files, ..Self::default() });
        }
        if let Some(FileKind { description, advice }) = FileKind::of(&bytes) {
            let mut error = Diagnostic::new(
                Severity::Error,
                format!("{name} is not a model that tosaka reads: it is {description}"),
            );
            error.help = Some(advice.into());
            return Err(Error::of(ErrorKind::Model, vec![error]));
        }
        Ok(Self::of_text(name, &bytes))
    }

    /// A byte-order mark may choose UTF-16. What does not decode, as in a comment, becomes U+FFFD.
    pub fn of_text(name: String, bytes: &[u8]) -> Self {
        Self { name, text: encoding_rs::UTF_8.decode(bytes).0.into_owned(), ..Self::default() }
    }

    pub fn built(calls: Vec<&'static panic::Location<'static>>) -> Self {
        Self { name: "built in code".into(), calls, ..Self::default() }
    }

    pub fn parse(&self) -> Result<Module> {
        match &self.binary {
            Some(binary) => Ok(binary.module.clone()),
            None => tosaka_parser::parse(&self.text).map_err(|diagnostics| self.error(diagnostics)),
        }
    }

    /// What the text calls the first result of the op at `location`, as in `%12`.
    pub fn result_name(&self, location: ir::Location) -> Option<String> {
        let ir::Location::Text(span) = location else { return None };
        let (before, after) = self.text.split_at(boundary(&self.text, span.start as usize));
        let before = before.trim_end().strip_suffix('=').map(|results| last_characters(results, NAME_WIDTH));
        let results = before.and_then(|line| line.rsplit(['\n', '{']).next()).unwrap_or(after).trim_start();
        let name = results.split(|c: char| c.is_whitespace() || ":,=".contains(c)).next()?;
        name.starts_with('%').then(|| name.into())
    }

    pub fn is_binary(&self) -> bool {
        self.binary.is_some()
    }

    /// A piece of the text that starts after `lines_before` of its lines.
    pub fn part(&self, text: &str, lines_before: usize) -> Self {
        Self {
            name: self.name.clone(),
            text: text.into(),
            lines_before: self.lines_before + lines_before,
            ..Self::default()
        }
    }

    pub fn lines_before(&self) -> usize {
        self.lines_before
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn error(&self, diagnostics: Vec<ir::Diagnostic>) -> Error {
        Error::of(ErrorKind::Model, self.locate(diagnostics))
    }

    pub fn locator(&self) -> impl Fn(ir::Location) -> Option<Location> {
        |location| Lines::new(self).location(location)
    }

    pub fn locate(&self, diagnostics: Vec<ir::Diagnostic>) -> Vec<Diagnostic> {
        if diagnostics.is_empty() {
            return Vec::new();
        }
        let lines = Lines::new(self);
        let hidden = diagnostics.len().saturating_sub(MOST_DIAGNOSTICS);
        let mut located: Vec<_> =
            diagnostics.into_iter().take(MOST_DIAGNOSTICS).map(|found| lines.diagnostic(found)).collect();
        if hidden > 0 {
            located.push(Diagnostic::new(Severity::Note, format!("{hidden} more are not shown")));
        }
        located
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}

struct Lines<'a> {
    source: &'a Source,
    starts: &'a [usize],
}

impl<'a> Lines<'a> {
    fn new(source: &'a Source) -> Self {
        let starts = source.line_starts.get_or_init(|| {
            let later = source.text.match_indices('\n').map(|(newline, _)| newline + 1);
            std::iter::once(0).chain(later).collect()
        });
        Self { source, starts }
    }

    fn diagnostic(&self, found: ir::Diagnostic) -> Diagnostic {
        let severity = match found.severity {
            ir::Severity::Error => Severity::Error,
            ir::Severity::Warning => Severity::Warning,
            ir::Severity::Note => Severity::Note,
        };
        let placed = |severity, location, message| Diagnostic {
            location: self.location(location),
            ..Diagnostic::new(severity, message)
        };
        Diagnostic {
            notes: found.notes.into_iter().map(|(at, note)| placed(Severity::Note, at, note)).collect(),
            help: found.help,
            ..placed(severity, found.location, found.message)
        }
    }

    fn location(&self, location: ir::Location) -> Option<Location> {
        let place = match location {
            ir::Location::Text(span) => Place::Line(self.line(span)),
            ir::Location::Operator(index) => {
                let Some(binary) = &self.source.binary else {
                    return self.source.calls.get(index as usize).map(|call| Location::of_call(call));
                };
                let label = binary.operators.get(index as usize)?;
                let OperatorLabel { graph, index, name, output } = label;
                let [name, output] = [name, output].map(|text| first_characters(text, NAME_WIDTH).into());
                Place::Operator { graph: *graph, index: *index, name, output }
            }
            ir::Location::Unknown => return None,
        };
        Some(Location { file: self.source.name.clone(), place })
    }

    fn line(&self, span: ir::Span) -> Line {
        let text = self.source.text();
        let start = boundary(text, span.start as usize);
        let line = self.starts.partition_point(|&line_start| line_start <= start);
        let line_end = self.starts.get(line).copied().unwrap_or(text.len());
        let before = &text[self.starts[line - 1]..start];
        let after = text[start..line_end].trim_end_matches(['\r', '\n']);

        let lead_width = EXCERPT_WIDTH - after.chars().take(EXCERPT_WIDTH - EXCERPT_LEAD).count();
        let lead = last_characters(before, lead_width);
        let rest = first_characters(after, EXCERPT_WIDTH - lead.chars().count());
        let cut = |part: &str, whole: &str| if part.len() < whole.len() { ELLIPSIS } else { "" };
        let caret = cut(lead, before).len() + lead.len();
        Line {
            number: self.source.lines_before + line,
            column: before.chars().count() + 1,
            excerpt: [cut(lead, before), lead, rest, cut(rest, after)].concat(),
            marked: caret..caret + boundary(rest, (span.end as usize).saturating_sub(start)),
        }
    }
}

/// The start of the character that holds byte `offset`, or the end of the text.
fn boundary(text: &str, offset: usize) -> usize {
    (0..=offset.min(text.len())).rfind(|&index| text.is_char_boundary(index)).unwrap_or(0)
}

fn first_characters(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

fn last_characters(text: &str, count: usize) -> &str {
    text.char_indices().rev().take(count).last().map_or("", |(start, _)| &text[start..])
}
