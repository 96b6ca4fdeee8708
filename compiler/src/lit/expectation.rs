//! Reads comments such as `// expected-error @+1 {{text}}`.

use std::ops::Range;

use regex_lite::Regex;
use tosaka_ir as ir;

use crate::model::source::Source;

const PREFIX: &str = "expected-";
const KINDS: [&str; 4] = ["error", "warning", "note", "remark"];

pub(super) struct Expectation<'a> {
    /// One of [`KINDS`].
    pub kind: &'static str,
    /// The line of the whole file, or `None` for `@unknown`.
    pub line: Option<usize>,
    /// What stands between the outer braces.
    pub text: &'a str,
    pub written_at: ir::Location,
    pattern: Option<Regex>,
}

impl Expectation<'_> {
    pub fn matches(&self, message: &str) -> bool {
        self.pattern.as_ref().map_or_else(|| message.contains(self.text), |pattern| pattern.is_match(message))
    }
}

/// The expectations in the order of the text, and an error for each malformed one.
pub(super) fn read(source: &Source) -> (Vec<Expectation<'_>>, Vec<ir::Diagnostic>) {
    let (mut expectations, mut errors) = (Vec::<Expectation>::new(), Vec::new());
    // `@above` and `@below` pass over the lines that hold expectations themselves.
    let (mut above, mut waiting_for_below) = (source.lines_before(), Vec::<usize>::new());
    let mut offset = 0;
    for (line, text) in (source.lines_before() + 1..).zip(source.text().split_inclusive('\n')) {
        let start = offset;
        offset += text.len();
        let Some(comment) = Comment::find(text) else {
            waiting_for_below.drain(..).for_each(|index| expectations[index].line = Some(line));
            above = line;
            continue;
        };
        let [start, end] = [comment.span.start, comment.span.end].map(|column| (start + column) as u32);
        let written_at = ir::Location::Text(ir::Span { start, end });
        match comment.resolve(line, above, written_at) {
            Ok(expectation) => {
                waiting_for_below.extend((comment.place == "@below").then_some(expectations.len()));
                expectations.push(expectation);
            }
            Err(why) => errors.push(ir::Diagnostic::error(written_at, why)),
        }
    }
    (expectations, errors)
}

/// `'expected-' kind '-re'? place? '{{' text '}}'`
struct Comment<'a> {
    kind: &'static str,
    is_regex: bool,
    /// Empty, or `@` and what follows it.
    place: &'a str,
    /// `None` if the line does not end with the closing braces.
    text: Option<&'a str>,
    span: Range<usize>,
}

impl<'a> Comment<'a> {
    fn find(line: &'a str) -> Option<Self> {
        let line = line.trim_end();
        line.match_indices(PREFIX).find_map(|(start, _)| {
            let rest = &line[start + PREFIX.len()..];
            let (kind, rest) = KINDS.iter().find_map(|&kind| Some((kind, rest.strip_prefix(kind)?)))?;
            let (is_regex, rest) = rest.strip_prefix("-re").map_or((false, rest), |rest| (true, rest));
            let rest = rest.trim_start();
            let in_place = |c: char| c.is_ascii_digit() || "+-".contains(c) || c.is_ascii_alphabetic();
            let after_place = rest.strip_prefix('@').map_or(rest, |place| place.trim_start_matches(in_place));
            let place = &rest[..rest.len() - after_place.len()];
            let text = after_place.trim_start().strip_prefix("{{")?.strip_suffix("}}");
            Some(Self { kind, is_regex, place, text, span: start..line.len() })
        })
    }

    fn resolve(&self, own: usize, above: usize, written_at: ir::Location) -> Result<Expectation<'a>, String> {
        let text = self.text.ok_or("an expectation's line must end with `}}`")?;
        let line = match self.place {
            "" => Some(own),
            "@unknown" => None,
            "@above" => Some(above),
            // Stands until a line without an expectation is found.
            "@below" => Some(own + 1),
            place => Some(relative_line(own, &place[1..]).ok_or_else(|| {
                format!(
                    "expected `@+N`, `@-N`, `@above`, `@below` or `@unknown` within the file, found `{place}`"
                )
            })?),
        };
        let pattern = self.is_regex.then(|| pattern(text)).transpose()?;
        Ok(Expectation { kind: self.kind, line, text, written_at, pattern })
    }
}

fn relative_line(own: usize, distance: &str) -> Option<usize> {
    let distance = distance.parse().ok().filter(|_| distance.starts_with(['+', '-']))?;
    own.checked_add_signed(distance).filter(|&line| line > 0)
}

/// Plain text with regular expressions in double braces.
fn pattern(mut text: &str) -> Result<Regex, String> {
    let mut pattern = String::new();
    while let Some((plain, rest)) = text.split_once("{{") {
        let close = rest.find("}}").ok_or("a regular expression's `{{` is never closed")?;
        // The expression may itself end with a brace, as `{{a{2}}}` does.
        let closes_own = rest[..close].matches('{').count() > rest[..close].matches('}').count();
        let end = close + usize::from(closes_own && rest[close..].starts_with("}}}"));
        pattern += &format!("{}(?:{})", regex_lite::escape(plain), &rest[..end]);
        text = &rest[end + 2..];
    }
    Regex::new(&(pattern + &regex_lite::escape(text)))
        .map_err(|why| format!("invalid regular expression: {why}"))
}
