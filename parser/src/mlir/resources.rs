//! The `{-# ... #-}` section, which holds the data of `dense_resource` attributes.

use std::collections::HashMap;
use std::sync::Arc;

use tosaka_ir::module::{Attribute, Blob, Dense, ForeignResources, Resource};
use tosaka_ir::{Diagnostic, Location};

use super::Parser;
use super::attribute::{DenseLayout, widen};
use super::cursor::{BRACES, Parsed, excerpt};
use super::lexer::Kind;

#[derive(Default)]
pub struct Resources {
    blobs: HashMap<String, Blob>,
    /// Blobs as elements, shared by every use: by key, bits, sign and bytes per element in the blob.
    widened: HashMap<(String, u32, bool, usize), Arc<Vec<u8>>>,
    pub foreign: Vec<ForeignResources>,
}

impl Parser<'_> {
    /// `'{-#' (('dialect_resources' | 'external_resources') ':' '{' group,* '}'),* '#-}'`
    pub fn resource_section(&mut self) -> Parsed<()> {
        let part = |parser: &mut Self| {
            let external = parser.eat_word("external_resources");
            if !external && !parser.eat_word("dialect_resources") {
                return parser.expected_here("`dialect_resources` or `external_resources`");
            }
            parser.expect(Kind::Colon)?;
            parser.list(BRACES, |parser| {
                if !external && parser.eat_word("builtin") {
                    parser.expect(Kind::Colon)?;
                    return parser.list(BRACES, Self::blob).map(drop);
                }
                let text = parser.foreign_group()?;
                parser.resources.foreign.push(ForeignResources { external, text });
                Ok(())
            })
        };
        self.list([Kind::OpenResources, Kind::CloseResources], part).map(drop)
    }

    /// `name ':' '"0x' alignment data '"'`
    fn blob(&mut self) -> Parsed<()> {
        let (key_span, key) = (self.token.span, self.name("the name of a resource")?);
        self.expect(Kind::Colon)?;
        let span = self.expect(Kind::String)?;
        let mut bytes = self.hex_bytes(span)?;
        let alignment = bytes.first_chunk().map(|&bytes| u32::from_le_bytes(bytes));
        let Some(alignment) = alignment.filter(|alignment| alignment.count_ones() <= 1) else {
            return self.fail(span, "a resource must start with four bytes of alignment, a power of two");
        };
        bytes.drain(..size_of::<u32>());
        let blob = Blob { alignment, bytes: Arc::new(bytes) };
        self.resources.define(key, blob).or_else(|fault| self.fail(key_span, fault))
    }

    /// `word ':' '{' balanced-text '}'`
    fn foreign_group(&mut self) -> Parsed<String> {
        let owner = self.expect(Kind::Word)?;
        self.expect(Kind::Colon)?;
        if !self.at(Kind::OpenBrace) {
            return self.expected(Kind::OpenBrace.description());
        }
        let mut text = format!("{}: ", self.slice(owner));
        self.balanced(&mut text)?;
        Ok(text)
    }

    pub fn link_resources(&mut self, attribute: &mut Attribute, user: Location) {
        match attribute {
            Attribute::List(items) => items.iter_mut().for_each(|item| self.link_resources(item, user)),
            Attribute::Dictionary(entries) => {
                entries.values_mut().for_each(|value| self.link_resources(value, user))
            }
            Attribute::Resource(resource) => {
                if let Err(fault) = self.resources.fill(resource) {
                    let message = format!("the resource `{}` {fault}", excerpt(&resource.key));
                    self.report(Diagnostic::error(user, message));
                }
            }
            _ => {}
        }
    }
}

impl Resources {
    pub fn define(&mut self, key: String, blob: Blob) -> Result<(), &'static str> {
        self.blobs.insert(key, blob).map_or(Ok(()), |_| Err("this resource is defined twice"))
    }

    /// Gives a resource its data, if the file has any. The error is a predicate for the resource.
    pub fn fill(&mut self, resource: &mut Resource) -> Result<(), String> {
        resource.blob = self.blobs.get(&resource.key).cloned();
        let (Some(blob), Ok(Some(layout))) = (&resource.blob, DenseLayout::of(&resource.ty)) else {
            return Ok(());
        };
        // Writers give an element such as an i48 either the bytes it needs or those it takes in memory.
        let widths = [layout.format.hex_bytes(), layout.format.bytes()];
        let Some(width) =
            widths.into_iter().find(|&width| layout.count.checked_mul(width) == Some(blob.bytes.len()))
        else {
            let (found, needed) = (blob.bytes.len(), layout.count as u128 * widths[0] as u128);
            return Err(format!(
                "has {found} bytes, but `{}` needs {needed}",
                excerpt(&resource.ty.to_string())
            ));
        };
        let reading = (resource.key.clone(), layout.format.bits(), layout.format.is_signed_integer(), width);
        let bytes = self
            .widened
            .entry(reading)
            .or_insert_with(|| widen(blob.bytes.clone(), width, layout.format))
            .clone();
        resource.elements = Some(Dense { ty: resource.ty.clone(), bytes });
        Ok(())
    }
}
