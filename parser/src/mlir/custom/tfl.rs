//! The custom syntax of TFLite's ops.

use tosaka_ir::module::{Operation, Type};

use crate::mlir::Parser;
use crate::mlir::cursor::Parsed;
use crate::mlir::lexer::Kind;

impl Parser<'_> {
    /// `generic-rest | use,* properties? dictionary? ':' type`, where all operands have the type of the result.
    pub fn tfl_operator(&mut self, op: &mut Operation) -> Parsed<Vec<Type>> {
        if self.at(Kind::OpenParen) {
            return self.generic_rest(op);
        }
        let operands = self.value_uses()?;
        self.optional_properties(op)?;
        self.typed_alike(op, &operands, |result| result)
    }
}
