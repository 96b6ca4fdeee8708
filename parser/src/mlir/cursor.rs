//! Moving over tokens, and saying what was expected of them.

use std::borrow::Cow;
use std::fmt::Display;

use tosaka_ir::{Diagnostic, Location, Span};

use super::lexer::{Kind, Token};
use super::{Parser, limits};

/// Proof that an error is in [`Parser::errors`].
pub struct Reported(());

pub type Parsed<T> = Result<T, Reported>;

impl<'a> Parser<'a> {
    pub fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    fn at_word(&self, word: &str) -> bool {
        self.at(Kind::Word) && self.spelling() == word
    }

    /// The text of the next token.
    pub fn spelling(&self) -> &'a str {
        self.slice(self.token.span)
    }

    pub fn slice(&self, span: Span) -> &'a str {
        &self.text[span.start as usize..span.end as usize]
    }

    /// From the start of `first` to the end of the last consumed token.
    pub fn since(&self, first: Span) -> Span {
        Span { start: first.start, end: self.previous_end.max(first.end) }
    }

    pub fn bump(&mut self) -> Token {
        self.previous_end = self.token.span.end;
        std::mem::replace(&mut self.token, self.lexer.next())
    }

    /// Continues at a byte offset, which may be inside a token.
    pub fn seek(&mut self, offset: u32) {
        self.lexer.seek(offset);
        self.token = self.lexer.next();
        self.previous_end = offset;
    }

    pub fn eat(&mut self, kind: Kind) -> bool {
        self.at(kind).then(|| self.bump()).is_some()
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.at_word(word).then(|| self.bump()).is_some()
    }

    pub fn expect(&mut self, kind: Kind) -> Parsed<Span> {
        if self.at(kind) { Ok(self.bump().span) } else { self.expected(kind.description()) }
    }

    pub fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(format_args!("`{word}`")) }
    }

    /// `item (',' item)*`
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Kind::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// `open item,* close`
    pub fn list<T>(
        &mut self,
        [open, close]: Brackets,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.expect(open)?;
        let items = if self.at(close) { Vec::new() } else { self.separated(item)? };
        if self.eat(close) {
            Ok(items)
        } else {
            self.expected(format_args!("`,` or {}", close.description()))
        }
    }

    /// `open inner close`
    pub fn within<T>(
        &mut self,
        [open, close]: Brackets,
        inner: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.expect(open)?;
        let parsed = inner(self)?;
        self.expect(close)?;
        Ok(parsed)
    }

    /// `(marker rest)?`
    pub fn after<T>(&mut self, marker: Kind, rest: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.eat(marker).then(|| rest(self)).transpose()
    }

    /// Every cycle in the grammar passes through here, which bounds the stack.
    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach_depth(self.depth + 1, self.token.span)?;
        self.depth += 1;
        let parsed = inner(self);
        self.depth -= 1;
        parsed
    }

    /// Fails at the next token, or at the end of the last one if the line ended too soon.
    pub fn expected<T>(&mut self, what: impl Display) -> Parsed<T> {
        let gap = Span { start: self.previous_end, end: self.token.span.start };
        if self.previous_end == 0 || self.at(Kind::Invalid) || !self.slice(gap).contains('\n') {
            return self.expected_here(what);
        }
        let message = format!("expected {what}, found {}", self.found());
        let error = Diagnostic::error(Location::Text(Span { start: gap.start, end: gap.start }), message);
        let next = Location::Text(self.token.span);
        Err(self.report(if self.at(Kind::End) { error } else { error.with_note(next, "this comes next") }))
    }

    /// Fails at the next token.
    pub fn expected_here<T>(&mut self, what: impl Display) -> Parsed<T> {
        self.fail(self.token.span, format!("expected {what}, found {}", self.found()))
    }

    fn found(&self) -> String {
        let spelling = self.spelling();
        match self.token.kind {
            Kind::End => Kind::End.description().into(),
            Kind::Invalid if spelling.contains('"') => "a string without a closing quote".into(),
            Kind::Invalid => format!("the stray character `{}`", spelling.escape_debug()),
            _ => format!("`{}`", excerpt(spelling)),
        }
    }

    pub fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Parsed<T> {
        Err(self.error(span, message))
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.report(error_at(span, message))
    }

    pub fn report(&mut self, error: Diagnostic) -> Reported {
        if !self.has_enough_errors() {
            self.errors.push(error);
        }
        Reported(())
    }

    pub fn has_enough_errors(&self) -> bool {
        self.errors.len() >= limits::ERRORS
    }

    /// Fails without a message, for a failure that can only be a consequence of an earlier error.
    pub fn fail_again<T>(&self) -> Parsed<T> {
        debug_assert!(!self.errors.is_empty());
        Err(Reported(()))
    }
}

pub type Brackets = [Kind; 2];
pub const PARENS: Brackets = [Kind::OpenParen, Kind::CloseParen];
pub const SQUARES: Brackets = [Kind::OpenSquare, Kind::CloseSquare];
pub const BRACES: Brackets = [Kind::OpenBrace, Kind::CloseBrace];
pub const ANGLES: Brackets = [Kind::Less, Kind::Greater];

pub fn error_at(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Location::Text(span), message)
}

/// Adds the name that may have been meant, if there is one.
pub fn suggest(error: Diagnostic, near: Option<&str>) -> Diagnostic {
    Diagnostic { help: near.map(|near| format!("did you mean `{near}`?")), ..error }
}

/// The start of a text that may be too long for a message.
pub fn excerpt(text: &str) -> Cow<'_, str> {
    const MOST_CHARACTERS: usize = 120;
    text.char_indices()
        .nth(MOST_CHARACTERS)
        .map_or(text.into(), |(end, _)| format!("{}...", &text[..end]).into())
}
