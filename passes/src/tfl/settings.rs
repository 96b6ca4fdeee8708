//! The options of a custom operator that are a FlexBuffers map of numbers.
//!
//! The format's own crate panics on offsets that point outside the buffer.

use super::Result;

const INT: u8 = 1;
const UNSIGNED: u8 = 2;
const FLOAT: u8 = 3;
const MAP: u8 = 9;
const BOOL: u8 = 26;

/// Each key, with what follows it in the buffer, and its value if that is a number.
pub(super) struct Settings<'b>(Vec<(&'b [u8], Option<f64>)>);

impl<'b> Settings<'b> {
    pub fn read(bytes: &'b [u8]) -> Result<Self> {
        let entries = if bytes.is_empty() { Some(Vec::new()) } else { entries(bytes) };
        Ok(Self(entries.ok_or("its options must be a FlexBuffers map")?))
    }

    /// Without a `default`, the option must be there.
    pub fn number(&self, name: &str, default: Option<f64>) -> Result<f64> {
        let is_named =
            |key: &[u8]| key.strip_prefix(name.as_bytes()).is_some_and(|rest| rest.starts_with(&[0]));
        let found = self.0.iter().find(|(key, _)| is_named(key)).map_or(default, |&(_, value)| value);
        Ok(found
            .filter(|number| number.is_finite())
            .ok_or_else(|| format!("'{name}' must be given as a finite number"))?)
    }

    pub fn count(&self, name: &str, default: Option<f64>) -> Result<usize> {
        match self.number(name, default)? {
            count @ 1.0..=2e9 => Ok(count as usize),
            other => Err(format!("'{name}' must be at least 1 and fit 32 bits, found {other}").into()),
        }
    }
}

/// The root comes last. A map's values follow the offset and width of its keys and their count, and precede their types.
fn entries(bytes: &[u8]) -> Option<Vec<(&[u8], Option<f64>)>> {
    let unsigned = |at: usize, width: usize| {
        let field = bytes.get(at..)?.get(..width).filter(|_| matches!(width, 1 | 2 | 4 | 8))?;
        Some(field.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte)))
    };
    let size = |at, width| usize::try_from(unsigned(at, width)?).ok();
    let follow = |at: usize, width| at.checked_sub(size(at, width)?);
    let (rest, &[root_type, root_width]) = bytes.split_last_chunk().filter(|(_, [ty, _])| ty >> 2 == MAP)?;
    let (values, width) =
        (follow(rest.len().checked_sub(root_width.into())?, root_width.into())?, 1 << (root_type & 3));
    let head = values.checked_sub(3 * width)?;
    let (keys, key_width, count) =
        (follow(head, width)?, size(head + width, width)?, size(head + 2 * width, width)?);
    let types = bytes.get(values.checked_add(count.checked_mul(width)?)?..)?.get(..count)?;
    let entry = |(index, ty): (usize, &u8)| {
        let (bits, unused) = (unsigned(values + index * width, width)?, 64 - 8 * width);
        let value = match (ty >> 2, width) {
            (INT, _) => Some(((bits << unused) as i64 >> unused) as f64),
            (UNSIGNED | BOOL, _) => Some(bits as f64),
            (FLOAT, 4) => Some(f32::from_bits(bits as u32).into()),
            (FLOAT, 8) => Some(f64::from_bits(bits)),
            _ => None,
        };
        Some((&bytes[follow(keys.checked_add(index.checked_mul(key_width)?)?, key_width)?..], value))
    };
    types.iter().enumerate().map(entry).collect()
}
