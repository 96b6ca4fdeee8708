//! The types of the quant dialect, which are spelled out for the text parser to check.

use tosaka_ir::module::{Attribute, ElementFormat, Signedness, Type};

use super::cursor::{Cursor, Result};
use super::{Reader, unsupported};
use crate::mlir::DenseLayout;

const ANY: u64 = 1;
const ANY_EXPRESSED: u64 = 2;
const CALIBRATED: u64 = 3;
const PER_TENSOR: u64 = 4;
const PER_AXIS: u64 = 5;
const SUB_CHANNEL: u64 = 6;

const IS_SIGNED: u64 = 1;
/// About what a scale and a zero point take as text.
const PAIR_BYTES: usize = 32;

struct Storage {
    signed: bool,
    bits: u32,
}

impl Reader<'_> {
    /// `code field*`
    pub fn quant_type(&mut self, cursor: &mut Cursor) -> Result<Attribute> {
        let text = match cursor.number()? {
            ANY => format!("!quant.any<{}>", self.storage(cursor)?.with_range(cursor)?),
            ANY_EXPRESSED => {
                let (storage, expressed) = (self.storage(cursor)?, self.ty(cursor)?);
                format!("!quant.any<{}:{expressed}>", storage.with_range(cursor)?)
            }
            CALIBRATED => {
                let (expressed, min, max) = (self.ty(cursor)?, double(cursor)?, double(cursor)?);
                format!("!quant.calibrated<{expressed}<{}:{}>>", literal(min), literal(max))
            }
            PER_TENSOR => {
                let (storage, expressed) = (self.storage(cursor)?, self.ty(cursor)?);
                let pair = pair(double(cursor)?, cursor.signed()?);
                format!("!quant.uniform<{}:{expressed}, {pair}>", storage.with_range(cursor)?)
            }
            PER_AXIS => self.per_axis(cursor)?,
            SUB_CHANNEL => self.sub_channel(cursor)?,
            code => return unsupported(format!("it has a quant type with the unknown code {code}")),
        };
        self.parse(&text)
    }

    /// `flags type`
    fn storage(&mut self, cursor: &mut Cursor) -> Result<Storage> {
        match (cursor.number()?, self.ty(cursor)?) {
            (flags, Type::Integer { bits, .. }) => Ok(Storage { signed: flags & IS_SIGNED != 0, bits }),
            _ => Err("a quant type must be stored in integers".into()),
        }
    }

    /// `storage type axis range list<double> list<signed>`
    fn per_axis(&mut self, cursor: &mut Cursor) -> Result<String> {
        let (storage, expressed, axis) = (self.storage(cursor)?, self.ty(cursor)?, cursor.number()?);
        let storage = storage.with_range(cursor)?;
        let pairs = zip(cursor.list(double)?, cursor.list(Cursor::signed)?, pair)?;
        Ok(format!("!quant.uniform<{storage}:{expressed}:{axis}, {{{}}}>", pairs.join(", ")))
    }

    /// `storage type range list<axis> list<block-size> scales zero-points`
    fn sub_channel(&mut self, cursor: &mut Cursor) -> Result<String> {
        let (storage, expressed) = (self.storage(cursor)?, self.ty(cursor)?);
        let ranged = storage.with_range(cursor)?;
        let (axes, sizes) = (cursor.list(Cursor::signed)?, cursor.list(Cursor::signed)?);
        let blocks = zip(axes, sizes, |axis, size| format!("{axis}:{size}"))?.join(", ");
        let ((layout, scales), (zero_layout, zero_points)) = (self.elements(cursor)?, self.elements(cursor)?);
        let (ElementFormat::Float(float), ElementFormat::Integer { bits, .. }) =
            (layout.format, zero_layout.format)
        else {
            return Err("scales must be floats, and zero points integers".into());
        };
        // The zero points have a signless type, whatever the storage's sign.
        let signedness = if storage.signed { Signedness::Signed } else { Signedness::Unsigned };
        let zero_point =
            |raw: u64| ElementFormat::Integer { bits, signedness }.read(&raw.to_le_bytes()) as i64;
        let mut rows = zip(scales, zero_points, |scale, zero| pair(float.decode(scale), zero_point(zero)))?;
        for &extent in layout.shape().iter().rev() {
            rows = rows.chunks(extent.max(1)).map(|row| format!("{{{}}}", row.join(", "))).collect();
        }
        Ok(format!("!quant.uniform<{ranged}:{expressed}:{{{blocks}}}, {}>", rows.concat()))
    }

    /// `attribute`, which is a constant. Gives the bits of every element, even of a splat.
    fn elements(&mut self, cursor: &mut Cursor) -> Result<(DenseLayout, Vec<u64>)> {
        const EXPECTED: &str = "scales and zero points must be dense constants";
        let Attribute::Dense(dense) = self.attribute(cursor)? else { return Err(EXPECTED.into()) };
        let layout = DenseLayout::of(&dense.ty)?.ok_or(EXPECTED)?;
        self.budget.spend(layout.count.saturating_mul(PAIR_BYTES + 2 * layout.shape().len()))?;
        let stored = dense.bytes.chunks(layout.format.bytes()).map(|bytes| layout.format.read(bytes));
        let elements = stored.cycle().take(layout.count).collect();
        Ok((layout, elements))
    }
}

impl Storage {
    /// `min max`
    fn with_range(&self, cursor: &mut Cursor) -> Result<String> {
        let prefix = if self.signed { 'i' } else { 'u' };
        Ok(format!("{prefix}{}<{}:{}>", self.bits, cursor.signed()?, cursor.signed()?))
    }
}

fn double(cursor: &mut Cursor) -> Result<f64> {
    Ok(f64::from_bits(cursor.signed()? as u64))
}

/// This many digits give every double back exactly.
fn literal(value: f64) -> String {
    if value.is_finite() { format!("{value:.16e}") } else { format!("0x{:X}", value.to_bits()) }
}

fn pair(scale: f64, zero_point: i64) -> String {
    format!("{}:{zero_point}", literal(scale))
}

fn zip<A, B>(left: Vec<A>, right: Vec<B>, spell: impl Fn(A, B) -> String) -> Result<Vec<String>> {
    if left.len() != right.len() {
        return Err(format!("a quant type pairs a list of {} with one of {}", left.len(), right.len()));
    }
    Ok(left.into_iter().zip(right).map(|(left, right)| spell(left, right)).collect())
}
