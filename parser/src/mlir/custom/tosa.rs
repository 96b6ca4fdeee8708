//! The custom syntax of tosa's operators and variables.

use std::sync::Arc;

use tosaka_ir::Number;
use tosaka_ir::module::{Attribute, Dense, Dim, Operation, Signedness, TensorType, Type};

use super::type_of;
use crate::mlir::Parser;
use crate::mlir::cursor::{ANGLES, PARENS, Parsed, SQUARES};
use crate::mlir::lexer::Kind;

impl Parser<'_> {
    /// `use,* clause* dictionary? ':' function-type`, where the dictionary may give an enum's case as a bare word.
    pub fn tosa_operator(&mut self, op: &mut Operation) -> Parsed<Vec<Type>> {
        let operands = self.value_uses()?;
        while self.at(Kind::Word)
            && self.text[self.token.span.end as usize..].trim_start().starts_with(['(', '<'])
        {
            self.clause(op)?;
        }
        if self.at(Kind::OpenBrace) {
            self.entries(&mut op.attributes, |parser, key| match Attribute::enum_name(key) {
                Some(name) if parser.at_bare_word() => parser.enum_case(name),
                _ => parser.attribute(),
            })?;
        }
        self.expect(Kind::Colon)?;
        self.signature(op, &operands)
    }

    /// Whether the next token is a word that does not start something longer, as `dense` does.
    fn at_bare_word(&self) -> bool {
        self.at(Kind::Word) && !self.text[self.token.span.end as usize..].starts_with(['<', '(', '['])
    }

    /// `word ('<' case '>' | '(' clause-value ')')`, which is how MLIR 24 writes an attribute.
    fn clause(&mut self, op: &mut Operation) -> Parsed<()> {
        let span = self.expect(Kind::Word)?;
        let key = self.slice(span);
        let value = match Attribute::enum_name(key) {
            Some(name) if self.at(Kind::Less) => self.within(ANGLES, |parser| parser.enum_case(name))?,
            _ => self.within(PARENS, |parser| parser.clause_value(key))?,
        };
        self.add_entry(&mut op.attributes, span, key.into(), value)
    }

    /// `'[' integer,* ']' | integer | attribute`. A clause leaves out the types that its op's definition fixes.
    fn clause_value(&mut self, key: &str) -> Parsed<Attribute> {
        if self.at(Kind::OpenSquare) {
            let bits = if key == "perms" { 32 } else { 64 };
            let numbers = self.list(SQUARES, |parser| {
                let literal = parser.literal()?;
                Ok(Number::Int(parser.typed_integer(literal, bits, Signedness::Signless)? as i64))
            })?;
            return Ok(Attribute::Array(Type::signless(bits), numbers));
        }
        if key != "axis" {
            return self.attribute();
        }
        let literal = self.literal()?;
        let ty = self.after(Kind::Colon, Self::ty)?.unwrap_or(Type::signless(32));
        self.typed_number(literal, ty)
    }

    /// `symbol dictionary? (':' type | '=' constant)`
    pub fn variable(&mut self, op: &mut Operation) -> Parsed<Vec<Type>> {
        self.symbol_as_string(op, "sym_name")?;
        self.optional_dictionary(&mut op.attributes)?;
        let first = self.token.span;
        let initial = self.after(Kind::Equal, Self::attribute)?;
        let ty = match &initial {
            Some(initial) => type_of(initial),
            None if self.eat(Kind::Colon) => Some(self.ty()?),
            None => return self.expected("`:` and a type, or `=` and a constant"),
        };
        let Some(TensorType { shape: Some(shape), element }) = ty.as_ref().and_then(Type::as_tensor) else {
            return self.fail(self.since(first), "a variable must be a tensor of known rank");
        };
        let entries = [("var_shape", variable_shape(shape)), ("type", Attribute::Type(element.clone()))];
        for (key, value) in entries.into_iter().chain(initial.map(|initial| ("initial_value", initial))) {
            self.add_entry(&mut op.attributes, first, key.into(), value)?;
        }
        Ok(Vec::new())
    }

    /// `symbol dictionary? ':' type`
    pub fn variable_read(&mut self, op: &mut Operation) -> Parsed<Vec<Type>> {
        self.symbol_as_string(op, "name")?;
        self.optional_dictionary(&mut op.attributes)?;
        self.expect(Kind::Colon)?;
        Ok(vec![self.ty()?])
    }

    /// `symbol dictionary? ',' use ':' type`
    pub fn variable_write(&mut self, op: &mut Operation) -> Parsed<Vec<Type>> {
        self.symbol_as_string(op, "name")?;
        self.optional_dictionary(&mut op.attributes)?;
        self.expect(Kind::Comma)?;
        let value = self.value_use()?;
        self.operand_types(op, &[value])?;
        Ok(Vec::new())
    }
}

/// The extents as a constant, with -1 for `?`.
pub(crate) fn variable_shape(shape: &[Dim]) -> Attribute {
    let bytes =
        shape.iter().flat_map(|extent| extent.map_or(-1, |extent| extent as i64).to_le_bytes()).collect();
    Attribute::Dense(Dense {
        ty: Type::tensor(Some(vec![Some(shape.len())]), Type::Index),
        bytes: Arc::new(bytes),
    })
}
