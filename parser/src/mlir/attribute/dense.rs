//! Constants: `dense<...>` and `dense_resource<...>`.

use std::sync::Arc;

use tosaka_ir::Span;
use tosaka_ir::module::{Attribute, Dense, ElementFormat, Resource, Type};
use tosaka_ir::words::counted;

use crate::mlir::Parser;
use crate::mlir::cursor::{ANGLES, PARENS, Parsed, SQUARES, excerpt};
use crate::mlir::lexer::Kind;
use crate::mlir::literal::Literal;

/// What a constant's type says about its data.
pub struct DenseLayout {
    shape: Vec<usize>,
    pub count: usize,
    pub format: ElementFormat,
}

impl DenseLayout {
    /// `None` for a sound type whose elements tosaka cannot hold.
    pub fn of(ty: &Type) -> Result<Option<Self>, &'static str> {
        let tensor = match ty {
            Type::Tensor(tensor) => tensor,
            Type::Other(text) if text.contains('<') => return Ok(None),
            _ => return Err("a constant must have a tensor type"),
        };
        let shape: Option<Vec<usize>> =
            tensor.shape.as_ref().and_then(|shape| shape.iter().copied().collect());
        let shape = shape.ok_or("a constant must have a static shape")?;
        let count = shape.iter().try_fold(1_usize, |count, &extent| count.checked_mul(extent));
        let count = count.ok_or("this type has too many elements to count")?;
        Ok(ElementFormat::of(&tensor.element).map(|format| Self { shape, count, format }))
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The elements in MLIR's raw form, which hexadecimal strings and bytecode have, as a [`Dense`] holds them.
    pub fn elements(&self, bytes: Vec<u8>) -> Result<Arc<Vec<u8>>, String> {
        let &Self { count, format, .. } = self;
        // Up to MLIR 22 booleans are packed eight to a byte; later they take a byte each.
        if format.bits() == 1 && bytes.len() == count.div_ceil(8) {
            return Ok(Arc::new((0..count).map(|index| bytes[index / 8] >> (index % 8) & 1).collect()));
        }
        let (width, needed) = (format.hex_bytes(), count as u128 * format.hex_bytes() as u128);
        let is_splat = bytes.len() == width && (format.bits() > 1 || matches!(bytes[0], 0 | 1 | u8::MAX));
        if !is_splat && bytes.len() as u128 != needed {
            let (found, elements) = (counted(bytes.len(), "byte"), counted(count, "element"));
            return Err(format!("expected {needed} bytes for {elements}, found {found}"));
        }
        Ok(widen(Arc::new(bytes), width, format))
    }
}

/// What stands between the angle brackets. Its meaning depends on the type, which comes later.
#[derive(Default)]
struct Written {
    /// Empty for a splat.
    shape: Vec<usize>,
    numbers: Vec<Literal>,
    /// The first string or complex number.
    other: Option<Span>,
}

impl Parser<'_> {
    /// `'dense' '<' elements? '>' ':' type`, of which `keyword` is consumed already.
    pub fn dense(&mut self, keyword: Span) -> Parsed<Attribute> {
        let mut written = Written::default();
        self.expect(Kind::Less)?;
        if !self.at(Kind::Greater) {
            written.shape = self.elements(&mut written)?;
        }
        self.expect(Kind::Greater)?;
        let span = self.since(keyword);
        let (ty, layout) = self.constant_type()?;
        let Some(layout) = layout else {
            return Ok(Attribute::Other(format!("{} : {ty}", self.slice(span)).into()));
        };
        let bytes = match written.other {
            None => Arc::new(self.listed_bytes(span, &written, &layout)?),
            Some(string) if written.shape.is_empty() && self.slice(string).starts_with('"') => {
                self.hexadecimal_bytes(string, &layout)?
            }
            Some(other) => {
                return self
                    .fail(other, format!("expected a number, found `{}`", excerpt(self.slice(other))));
            }
        };
        Ok(Attribute::Dense(Dense { ty, bytes }))
    }

    /// `'dense_resource' '<' name '>' ':' type`, of which the keyword is consumed already.
    pub fn dense_resource(&mut self) -> Parsed<Attribute> {
        let key = self.within(ANGLES, |parser| parser.name("the name of a resource"))?;
        let (ty, _) = self.constant_type()?;
        Ok(Attribute::Resource(Box::new(Resource { key, ty, blob: None, elements: None })))
    }

    /// `':' type`
    fn constant_type(&mut self) -> Parsed<(Type, Option<DenseLayout>)> {
        self.expect(Kind::Colon)?;
        let (first, ty) = (self.token.span, self.ty()?);
        let layout = DenseLayout::of(&ty).or_else(|fault| self.fail(self.since(first), fault))?;
        Ok((ty, layout))
    }

    /// `literal | string | '(' literal ',' literal ')' | '[' elements,* ']'`. Gives the shape.
    fn elements(&mut self, written: &mut Written) -> Parsed<Vec<usize>> {
        let first = self.token.span;
        match self.token.kind {
            Kind::OpenSquare => return self.rectangular(SQUARES, |parser| parser.elements(written)),
            Kind::String => drop(self.bump()),
            Kind::OpenParen => drop(self.list(PARENS, Self::literal)?),
            _ => {
                written.numbers.push(self.literal()?);
                return Ok(Vec::new());
            }
        }
        written.other.get_or_insert(self.since(first));
        Ok(Vec::new())
    }

    /// `open row,* close`, where each row gives its shape and all must agree. Gives the shape of the whole.
    pub fn rectangular(
        &mut self,
        brackets: [Kind; 2],
        mut row: impl FnMut(&mut Self) -> Parsed<Vec<usize>>,
    ) -> Parsed<Vec<usize>> {
        let mut first_shape = None;
        let checked_row = |parser: &mut Self| {
            let (first, shape) = (parser.token.span, row(parser)?);
            match &first_shape {
                Some(expected) if *expected != shape => {
                    let message =
                        format!("this item has the shape {shape:?}, but the first has {expected:?}");
                    return parser.fail(parser.since(first), message);
                }
                Some(_) => {}
                None => first_shape = Some(shape),
            }
            Ok(())
        };
        let rows = self.nested(|parser| parser.list(brackets, checked_row))?.len();
        Ok([rows].into_iter().chain(first_shape.into_iter().flatten()).collect())
    }

    fn listed_bytes(&mut self, span: Span, written: &Written, layout: &DenseLayout) -> Parsed<Vec<u8>> {
        if written.shape.is_empty() && written.numbers.is_empty() && layout.count > 0 {
            return self.fail(span, format!("expected {}, found none", counted(layout.count, "element")));
        }
        if !written.shape.is_empty() && written.shape != layout.shape {
            let message = format!(
                "the elements have the shape {:?}, but their type has {:?}",
                written.shape, layout.shape
            );
            return self.fail(span, message);
        }
        let mut bytes = Vec::with_capacity(written.numbers.len() * layout.format.bytes());
        for &literal in &written.numbers {
            layout.format.write(self.element_bits(literal, layout.format)?, &mut bytes);
        }
        Ok(bytes)
    }

    fn hexadecimal_bytes(&mut self, string: Span, layout: &DenseLayout) -> Parsed<Arc<Vec<u8>>> {
        let bytes = self.hex_bytes(string)?;
        layout.elements(bytes).or_else(|fault| self.fail(string, fault))
    }
}

/// Elements of `width` bytes each, extended to the bytes that they take in memory.
pub fn widen(bytes: Arc<Vec<u8>>, width: usize, format: ElementFormat) -> Arc<Vec<u8>> {
    if format.fills_its_bytes() {
        return bytes;
    }
    let mut wide = Vec::with_capacity(bytes.len() / width * format.bytes());
    bytes.chunks_exact(width).for_each(|element| format.write(format.read(element), &mut wide));
    Arc::new(wide)
}
