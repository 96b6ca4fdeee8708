//! Locations, which are attributes too. They are held as their text.

use tosaka_ir::module::{Attribute, Origin};

use super::cursor::{Cursor, Result};
use super::{Reader, unsupported};
use crate::mlir::{excerpt, location_text};

const CALL_SITE: u64 = 10;
const POSITION: u64 = 11;
const FUSED: u64 = 12;
const FUSED_WITH_METADATA: u64 = 13;
const NAMED: u64 = 14;
const UNKNOWN: u64 = 15;
const RANGE: u64 = 22;

const NOWHERE: &str = "unknown";

impl Reader<'_> {
    /// `attribute`, which is the location of an op or of an argument.
    pub fn origin(&mut self, cursor: &mut Cursor) -> Result<Option<Origin>> {
        let text = self.location(cursor)?;
        Ok((text != NOWHERE).then(|| text.into()))
    }

    /// The fields after an attribute's `code`.
    pub fn location_attribute(&mut self, code: u64, cursor: &mut Cursor) -> Result<Attribute> {
        let text = match code {
            CALL_SITE => format!("callsite({} at {})", self.location(cursor)?, self.location(cursor)?),
            POSITION => format!("{}:{}:{}", self.quoted(cursor)?, coordinate(cursor)?, coordinate(cursor)?),
            FUSED => format!("fused[{}]", self.locations(cursor)?),
            FUSED_WITH_METADATA => {
                let locations = self.locations(cursor)?;
                format!("fused<{}>[{locations}]", self.attribute(cursor)?)
            }
            NAMED => match (self.quoted(cursor)?, self.location(cursor)?) {
                (name, child) if child == NOWHERE => name,
                (name, child) => format!("{name}({child})"),
            },
            UNKNOWN => NOWHERE.into(),
            RANGE => self.quoted(cursor)? + &range(cursor)?,
            _ => return unsupported(format!("it has an attribute with the unknown code {code}")),
        };
        Ok(Attribute::Other(format!("loc({text})").into()))
    }

    fn location(&mut self, cursor: &mut Cursor) -> Result<String> {
        let attribute = self.attribute(cursor)?;
        let text = location_text(&attribute).map(String::from);
        text.ok_or_else(|| format!("expected a location, found `{}`", excerpt(&attribute.to_string())))
    }

    fn locations(&mut self, cursor: &mut Cursor) -> Result<String> {
        Ok(cursor.list(|cursor| self.location(cursor))?.join(", "))
    }

    fn quoted(&mut self, cursor: &mut Cursor) -> Result<String> {
        Ok(Attribute::String(self.string_attribute(cursor)?).to_string())
    }
}

/// `list<coordinate>`
fn range(cursor: &mut Cursor) -> Result<String> {
    Ok(match cursor.list(coordinate)?[..] {
        [] => ":0:0".into(),
        [line] => format!(":{line}:0"),
        [line, column] => format!(":{line}:{column}"),
        [line, column, end] => format!(":{line}:{column} to :{end}"),
        [line, column, last_line, end] => format!(":{line}:{column} to {last_line}:{end}"),
        _ => return Err("a location has more than two lines and columns".into()),
    })
}

fn coordinate(cursor: &mut Cursor) -> Result<u32> {
    u32::try_from(cursor.number()?).map_err(|_| "a location's line or column is too large".into())
}
