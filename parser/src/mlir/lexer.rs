//! Tokens. They are lexed on demand, since `2x3xi8` and the bodies of foreign types do not split into tokens.

use logos::Logos;
use tosaka_ir::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"[ \t\r\n\u{feff}]+")]
#[logos(skip(r"//[^\r\n]*", allow_greedy = true))]
pub enum Kind {
    #[regex(r"[a-zA-Z_][a-zA-Z0-9_$.]*")]
    Word,
    #[regex(r"%([0-9]+|[a-zA-Z_$.\-][a-zA-Z0-9_$.\-]*)")]
    ValueName,
    #[regex(r"\^([0-9]+|[a-zA-Z_$.\-][a-zA-Z0-9_$.\-]*)")]
    BlockName,
    #[regex(r"#([0-9]+|[a-zA-Z_$.\-][a-zA-Z0-9_$.\-]*)")]
    HashName,
    #[regex(r"!([0-9]+|[a-zA-Z_$.\-][a-zA-Z0-9_$.\-]*)")]
    BangName,
    #[regex(r"@[a-zA-Z_][a-zA-Z0-9_$.]*")]
    #[token("@\"", rest_of_string)]
    SymbolName,
    #[regex(r"[0-9]+|0x[0-9a-fA-F]+")]
    Integer,
    #[regex(r"[0-9]+\.[0-9]*([eE][+\-]?[0-9]+)?")]
    Float,
    #[token("\"", rest_of_string)]
    String,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenSquare,
    #[token("]")]
    CloseSquare,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("<")]
    Less,
    #[token(">")]
    Greater,
    #[token("{-#")]
    OpenResources,
    #[token("#-}")]
    CloseResources,
    #[token("->")]
    Arrow,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token("=")]
    Equal,
    #[token("-")]
    Minus,
    #[token("?")]
    Question,
    #[token("*")]
    Star,
    Invalid,
    End,
}

impl Kind {
    /// How a message names what was expected.
    pub fn description(self) -> &'static str {
        match self {
            Self::Word => "a name",
            Self::ValueName => "a value such as `%0`",
            Self::BlockName => "a block such as `^bb1`",
            Self::HashName => "an attribute alias such as `#name`",
            Self::BangName => "a type alias such as `!name`",
            Self::SymbolName => "a symbol such as `@main`",
            Self::Integer => "an integer",
            Self::Float => "a float",
            Self::String => "a string",
            Self::OpenParen => "`(`",
            Self::CloseParen => "`)`",
            Self::OpenSquare => "`[`",
            Self::CloseSquare => "`]`",
            Self::OpenBrace => "`{`",
            Self::CloseBrace => "`}`",
            Self::Less => "`<`",
            Self::Greater => "`>`",
            Self::OpenResources => "`{-#`",
            Self::CloseResources => "`#-}`",
            Self::Arrow => "`->`",
            Self::Comma => "`,`",
            Self::Colon => "`:`",
            Self::Equal => "`=`",
            Self::Minus => "`-`",
            Self::Question => "`?`",
            Self::Star => "`*`",
            Self::Invalid => "a stray character",
            Self::End => "the end of the file",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

pub struct Lexer<'a>(logos::Lexer<'a, Kind>);

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(Kind::lexer(text))
    }

    pub fn next(&mut self) -> Token {
        let kind = self.0.next().map_or(Kind::End, |kind| kind.unwrap_or(Kind::Invalid));
        let range =
            if kind == Kind::End { self.0.source().len()..self.0.source().len() } else { self.0.span() };
        Token { kind, span: Span { start: range.start as u32, end: range.end as u32 } }
    }

    pub fn seek(&mut self, offset: u32) {
        self.0 = Kind::lexer(self.0.source());
        self.0.bump(offset as usize);
    }
}

/// A string that is not closed becomes one invalid token up to the end of its line.
fn rest_of_string(lexer: &mut logos::Lexer<'_, Kind>) -> bool {
    let rest = lexer.remainder();
    let length = string_length(rest);
    lexer.bump(length.unwrap_or_else(|| rest.find('\n').unwrap_or(rest.len())));
    length.is_some()
}

/// The length of a string's text after its opening quote, with the closing one, if that is on the same line.
pub fn string_length(rest: &str) -> Option<usize> {
    // Nearly all of a model is hexadecimal strings, which `find` crosses many bytes at a time.
    let mut start = 0;
    loop {
        let piece = &rest[start..start + rest[start..].find('"')?];
        if piece.contains('\n') {
            return None;
        }
        start += piece.len() + 1;
        if piece.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0 {
            return Some(start);
        }
    }
}
