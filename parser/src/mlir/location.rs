//! `loc(...)`: where the producer of a file had something from.

use std::collections::HashMap;

use tosaka_ir::Span;
use tosaka_ir::module::{Attribute, Origin, ValueId};

use super::Parser;
use super::cursor::{ANGLES, PARENS, Parsed, SQUARES, excerpt};
use super::lexer::Kind;

/// A trailing `loc(#alias)` may precede its definition. Until the file is read, such an origin is the alias's name.
#[derive(Default)]
pub struct LaterOrigins {
    first_uses: HashMap<Origin, Span>,
    arguments: Vec<ValueId>,
}

/// What stands within `loc(...)` for an attribute, if it can be a location.
pub fn location_text(attribute: &Attribute) -> Option<&str> {
    let Attribute::Other(text) = attribute else { return None };
    if text.starts_with('#') { Some(text) } else { text.strip_prefix("loc(")?.strip_suffix(')') }
}

impl Parser<'_> {
    /// `('loc' '(' location ')')?`
    pub fn trailing_origin(&mut self) -> Parsed<Option<Origin>> {
        if !self.eat_word("loc") {
            return Ok(None);
        }
        self.within(PARENS, |parser| {
            if parser.at_alias() && !parser.aliases.contains(parser.spelling()) {
                let name = Origin::from(parser.spelling());
                let span = parser.bump().span;
                parser.later_origins.first_uses.entry(name.clone()).or_insert(span);
                return Ok(Some(name));
            }
            Ok(Some(parser.location()?.into()))
        })
    }

    pub fn set_argument_origin(&mut self, argument: ValueId, origin: Origin) {
        self.later_origins.arguments.push(argument);
        self.values.set_origin(argument, origin);
    }

    pub fn link_argument_origins(&mut self) {
        for argument in std::mem::take(&mut self.later_origins.arguments) {
            let mut origin = self.values.origin(argument).cloned();
            self.link_origin(&mut origin);
            origin.into_iter().for_each(|origin| self.values.set_origin(argument, origin));
        }
    }

    pub fn link_origin(&mut self, origin: &mut Option<Origin>) {
        if let Some(&span) = origin.as_ref().and_then(|name| self.later_origins.first_uses.get(name)) {
            *origin = self.aliased_location(span).ok().map(Origin::from);
        }
    }

    /// `named | alias | dialect-attribute | keyword-location`
    pub fn location(&mut self) -> Parsed<String> {
        self.nested(|parser| match parser.token.kind {
            Kind::String => parser.named_location(),
            Kind::HashName if parser.at_alias() => {
                let span = parser.bump().span;
                parser.aliased_location(span)
            }
            Kind::HashName => Ok(parser.attribute()?.to_string()),
            _ => parser.keyword_location(),
        })
    }

    /// `'unknown' | 'callsite' '(' call-site ')' | 'fused' fused`
    fn keyword_location(&mut self) -> Parsed<String> {
        if self.eat_word("unknown") {
            Ok("unknown".into())
        } else if self.eat_word("callsite") {
            self.within(PARENS, Self::call_site)
        } else if self.eat_word("fused") {
            self.fused_location()
        } else {
            self.expected(r#"a location such as `"file":1:2`, `"name"` or `unknown`"#)
        }
    }

    fn aliased_location(&mut self, span: Span) -> Parsed<String> {
        if let Some(text) = location_text(&self.expand_alias(span)?) {
            return Ok(text.into());
        }
        self.fail(span, format!("the alias `{}` is not a location", excerpt(self.slice(span))))
    }

    /// `string ('(' location ')' | ':' line (':' column ('to' line? ':' column)?)?)?`
    fn named_location(&mut self) -> Parsed<String> {
        let mut text = Attribute::String(self.string()?).to_string();
        if self.at(Kind::OpenParen) {
            return Ok(format!("{text}({})", self.within(PARENS, Self::location)?));
        }
        for what in ["a line", "a column"] {
            if !self.eat(Kind::Colon) {
                return Ok(text);
            }
            text += &format!(":{}", self.integer::<u32>(what)?);
        }
        if self.eat_word("to") {
            let line =
                if self.at(Kind::Colon) { String::new() } else { self.integer::<u32>("a line")?.to_string() };
            self.expect(Kind::Colon)?;
            text += &format!(" to {line}:{}", self.integer::<u32>("a column")?);
        }
        Ok(text)
    }

    /// `location 'at' location`
    fn call_site(&mut self) -> Parsed<String> {
        let callee = self.location()?;
        self.expect_word("at")?;
        Ok(format!("callsite({callee} at {})", self.location()?))
    }

    /// `('<' attribute '>')? '[' location,* ']'`
    fn fused_location(&mut self) -> Parsed<String> {
        let metadata = if self.at(Kind::Less) {
            format!("<{}>", self.within(ANGLES, Self::attribute)?)
        } else {
            String::new()
        };
        Ok(format!("fused{metadata}[{}]", self.list(SQUARES, Self::location)?.join(", ")))
    }
}
