//! Types.

mod quant;

use std::sync::Arc;

use tosaka_ir::module::{Attribute, Dim, FloatType, FunctionType, Signedness, Type};
use tosaka_ir::{Span, nearest};

use super::cursor::{ANGLES, PARENS, Parsed, error_at, excerpt, suggest};
use super::lexer::Kind;
use super::{Parser, limits};

impl Parser<'_> {
    /// `scalar | tensor | function-type | alias | dialect-type | opaque`
    pub fn ty(&mut self) -> Parsed<Type> {
        self.nested(|parser| match parser.token.kind {
            Kind::OpenParen => Ok(Type::Function(Arc::new(parser.function_type()?))),
            Kind::BangName if parser.at_alias() => {
                let name = parser.bump().span;
                match parser.expand_alias(name)? {
                    Attribute::Type(ty) => Ok(ty),
                    _ => parser.fail(name, "this alias is not a type"),
                }
            }
            Kind::BangName => parser.dialect_type(),
            Kind::Word => parser.keyword_type(),
            _ => parser.expected("a type"),
        })
    }

    pub fn at_type(&self) -> bool {
        match self.token.kind {
            Kind::OpenParen | Kind::BangName => true,
            Kind::Word => has_parameters(self.spelling()) || scalar(self.spelling()).is_some(),
            _ => false,
        }
    }

    /// `'(' type,* ')' '->' results`
    pub fn function_type(&mut self) -> Parsed<FunctionType> {
        if !self.at(Kind::OpenParen) {
            return self.expected("a function type such as `(i32) -> i32`");
        }
        let inputs = self.list(PARENS, Self::ty)?;
        self.expect(Kind::Arrow)?;
        Ok(FunctionType { inputs, results: self.result_types()? })
    }

    /// `type | '(' type,* ')'`
    pub fn result_types(&mut self) -> Parsed<Vec<Type>> {
        if self.at(Kind::OpenParen) { self.list(PARENS, Self::ty) } else { Ok(vec![self.ty()?]) }
    }

    /// `scalar | 'tensor' '<' tensor '>' | ('vector' | 'memref' | 'tuple' | 'complex') '<' balanced-text '>'`
    fn keyword_type(&mut self) -> Parsed<Type> {
        if !self.at_type() {
            let word = self.spelling();
            let error = error_at(self.token.span, format!("expected a type, found `{}`", excerpt(word)));
            let near = nearest(word, ["tensor", "vector", "memref", "index"].into_iter());
            return Err(self.report(suggest(error, near)));
        }
        let span = self.bump().span;
        match self.slice(span) {
            "tensor" => self.within(ANGLES, Self::tensor),
            word => match scalar(word) {
                Some(ty) => Ok(ty),
                None if self.at(Kind::Less) => Ok(Type::Other(self.opaque(span)?.into())),
                None => self.expected(Kind::Less.description()),
            },
        }
    }

    /// `('*' 'x' | (extent 'x')*) type (',' attribute)?`
    fn tensor(&mut self) -> Parsed<Type> {
        let shape = if self.eat(Kind::Star) { self.times().map(|()| None)? } else { Some(self.extents()?) };
        if !self.at_type() {
            return self.expected(if shape.is_some() {
                "an extent or an element type"
            } else {
                "an element type"
            });
        }
        let (first, element) = (self.token.span, self.ty()?);
        let tensor = tensor_of(shape, element).or_else(|fault| self.fail(self.since(first), fault))?;
        let Some(encoding) = self.after(Kind::Comma, Self::attribute)? else { return Ok(tensor) };
        let plain = tensor.to_string();
        Ok(Type::Other(format!("{}, {encoding}>", &plain[..plain.len() - 1]).into()))
    }

    /// `((decimal | '?') 'x')*`
    fn extents(&mut self) -> Parsed<Vec<Dim>> {
        let mut extents = Vec::new();
        while matches!(self.token.kind, Kind::Integer | Kind::Question) {
            if extents.len() == limits::RANK {
                return self.fail(
                    self.token.span,
                    format!("a tensor has more axes than the limit of {}", limits::RANK),
                );
            }
            extents.push(if self.eat(Kind::Question) { None } else { Some(self.extent()?) });
            self.times()?;
        }
        Ok(extents)
    }

    /// `decimal`, even where the lexer took `0x4` for one number.
    fn extent(&mut self) -> Parsed<usize> {
        let (start, digits) =
            (self.token.span.start, self.spelling().bytes().take_while(u8::is_ascii_digit).count());
        let span = Span { start, end: start + digits as u32 };
        self.seek(span.end);
        match self.slice(span).parse::<isize>() {
            Ok(extent) => Ok(extent as usize),
            Err(_) => self.fail(span, "this extent is too large"),
        }
    }

    /// `'x'`, which the lexer takes for the start of a word.
    fn times(&mut self) -> Parsed<()> {
        if !self.spelling().starts_with('x') {
            return self.expected("`x` and then an element type");
        }
        self.seek(self.token.span.start + 1);
        Ok(())
    }

    /// `'!tosa.shape' '<' integer '>' | quant-type | '!' opaque`
    fn dialect_type(&mut self) -> Parsed<Type> {
        let span = self.bump().span;
        match self.slice(span) {
            "!tosa.shape" => self
                .within(ANGLES, |parser| parser.integer::<u16>("a rank"))
                .map(|rank| Type::Shape(rank.into())),
            name if name.starts_with("!quant.") => Ok(Type::Quant(Arc::new(self.quant_type(span)?))),
            _ => Ok(Type::Other(self.opaque(span)?.into())),
        }
    }
}

/// Fails unless a tensor can have such elements.
pub fn tensor_of(shape: Option<Vec<Dim>>, element: Type) -> Result<Type, String> {
    let is_container =
        |text: &str| ["tensor<", "memref<", "tuple<"].iter().any(|start| text.starts_with(start));
    match &element {
        Type::Other(text) if !is_container(text) && &**text != "none" => {}
        Type::Other(_) | Type::Tensor(_) | Type::Function(_) => {
            return Err(format!("a tensor cannot have elements of type `{}`", excerpt(&element.to_string())));
        }
        _ => {}
    }
    Ok(Type::tensor(shape, element))
}

fn has_parameters(word: &str) -> bool {
    matches!(word, "tensor" | "vector" | "memref" | "tuple" | "complex")
}

fn scalar(word: &str) -> Option<Type> {
    Some(match word {
        "index" => Type::Index,
        "f16" => Type::Float(FloatType::F16),
        "bf16" => Type::Float(FloatType::Bf16),
        "f32" => Type::Float(FloatType::F32),
        "f64" => Type::Float(FloatType::F64),
        _ if word == "none" || is_other_float(word) => Type::Other(word.into()),
        _ => return integer_type(word),
    })
}

/// `('i' | 'si' | 'ui') decimal`
fn integer_type(word: &str) -> Option<Type> {
    const MOST_BITS: u32 = (1 << 24) - 1;
    let (signedness, bits) = match word.split_once('i')? {
        ("", bits) => (Signedness::Signless, bits),
        ("s", bits) => (Signedness::Signed, bits),
        ("u", bits) => (Signedness::Unsigned, bits),
        _ => return None,
    };
    Some(Type::Integer { bits: bits.parse().ok().filter(|&bits| bits <= MOST_BITS)?, signedness })
}

/// Whether `word` names a float type that tosaka only carries along.
pub fn is_other_float(word: &str) -> bool {
    const NAMES: [&str; 14] = [
        "f4E2M1FN",
        "f6E2M3FN",
        "f6E3M2FN",
        "f8E3M4",
        "f8E4M3",
        "f8E4M3B11FNUZ",
        "f8E4M3FN",
        "f8E4M3FNUZ",
        "f8E5M2",
        "f8E5M2FNUZ",
        "f8E8M0FNU",
        "tf32",
        "f80",
        "f128",
    ];
    NAMES.contains(&word)
}
