//! The custom syntax of ops from other dialects that converters leave between TOSA ops.

use tosaka_ir::module::{Operation, Type};

use crate::mlir::Parser;
use crate::mlir::cursor::{PARENS, Parsed};
use crate::mlir::lexer::Kind;
use crate::mlir::scope::Use;

/// The ops of `arith` whose operands and result all have one type.
pub(super) fn is_uniform_arithmetic(name: &str) -> bool {
    const NAMES: &[&str] = &[
        "addf", "addi", "andi", "divf", "divsi", "divui", "maximumf", "maxsi", "maxui", "minimumf", "minsi",
        "minui", "mulf", "muli", "negf", "ori", "remf", "remsi", "remui", "shli", "shrsi", "shrui", "subf",
        "subi", "xori",
    ];
    name.strip_prefix("arith.").is_some_and(|name| NAMES.contains(&name))
}

impl<'a> Parser<'a> {
    /// `use,* dictionary? ':' type`, where `operand` gives the type of every operand from that of the result.
    pub fn typed_by_result(&mut self, op: &mut Operation, operand: fn(&Type) -> &Type) -> Parsed<Vec<Type>> {
        let operands = self.value_uses()?;
        self.typed_alike(op, &operands, operand)
    }

    /// What follows the operands in [`Self::typed_by_result`].
    pub fn typed_alike(
        &mut self,
        op: &mut Operation,
        operands: &[Use<'a>],
        operand: fn(&Type) -> &Type,
    ) -> Parsed<Vec<Type>> {
        self.optional_dictionary(&mut op.attributes)?;
        self.expect(Kind::Colon)?;
        let (first, result) = (self.token.span, self.ty()?);
        self.add_operands(op, operands, &vec![operand(&result).clone(); operands.len()], first)?;
        Ok(vec![result])
    }

    /// `'(' use,* ')' dictionary? ':' type`
    pub fn tensor_empty(&mut self, op: &mut Operation) -> Parsed<Vec<Type>> {
        let extents = self.list(PARENS, Self::value_use)?;
        self.optional_dictionary(&mut op.attributes)?;
        let colon = self.expect(Kind::Colon)?;
        self.add_operands(op, &extents, &vec![Type::Index; extents.len()], colon)?;
        Ok(vec![self.ty()?])
    }

    /// `use ':' type dictionary?`
    pub fn vector_print(&mut self, op: &mut Operation) -> Parsed<Vec<Type>> {
        let value = self.value_use()?;
        self.operand_types(op, &[value])?;
        self.optional_dictionary(&mut op.attributes)?;
        Ok(Vec::new())
    }

    /// `(use,+ ':' type,+)? 'to' type,+ dictionary?`
    pub fn conversion_cast(&mut self, op: &mut Operation) -> Parsed<Vec<Type>> {
        let operands = self.value_uses()?;
        self.operand_types(op, &operands)?;
        self.expect_word("to")?;
        let results = self.separated(Self::ty)?;
        self.optional_dictionary(&mut op.attributes)?;
        Ok(results)
    }
}
