//! The custom syntax of ops. Each production starts after the op's name, fills in the op as its generic form would,
//! and gives the types of its results.

mod control_flow;
mod func;
mod glue;
mod tfl;
mod tosa;

pub(crate) use tosa::variable_shape;

use tosaka_ir::module::{Attribute, Block, Operation, Type};
use tosaka_ir::{Diagnostic, Span, nearest, nearest_op};

use super::Parser;
use super::cursor::{Parsed, error_at, excerpt, suggest};
use super::lexer::Kind;

impl Parser<'_> {
    pub fn custom_operation(&mut self, op: &mut Operation) -> Parsed<Vec<Type>> {
        let span = self.bump().span;
        op.name = match self.slice(span) {
            "module" => "builtin.module".into(),
            "unrealized_conversion_cast" => "builtin.unrealized_conversion_cast".into(),
            short @ ("return" | "call") => format!("func.{short}"),
            name => name.into(),
        };
        match op.name.as_str() {
            "builtin.module" => self.module(op),
            "func.func" => self.function(op),
            "func.return" => self.function_return(op),
            "func.call" => self.call(op),
            "arith.constant" => self.arith_constant(op),
            "quant.qcast" | "quant.dcast" | "quant.scast" | "tensor.cast" => self.cast(op),
            "tosa.cond_if" => self.cond_if(op),
            "tosa.while_loop" => self.while_loop(op),
            "tosa.yield" => self.tosa_yield(op),
            "tosa.variable" => self.variable(op),
            "tosa.variable_read" | "tosa.variable.read" => self.variable_read(op),
            "tosa.variable_write" | "tosa.variable.write" => self.variable_write(op),
            name if name.starts_with("tosa.") => self.tosa_operator(op),
            name if name.starts_with("tfl.") => self.tfl_operator(op),
            "builtin.unrealized_conversion_cast" => self.conversion_cast(op),
            "vector.print" => self.vector_print(op),
            "tensor.empty" => self.tensor_empty(op),
            "tensor.from_elements" => {
                self.typed_by_result(op, |result| result.as_tensor().map_or(result, |tensor| &tensor.element))
            }
            name if glue::is_uniform_arithmetic(name) => self.typed_by_result(op, |result| result),
            name => Err(self.report(unknown_op(span, name))),
        }
    }

    /// `symbol? ('attributes' dictionary)? region`
    fn module(&mut self, op: &mut Operation) -> Parsed<Vec<Type>> {
        if self.at(Kind::SymbolName) {
            self.symbol_as_string(op, "sym_name")?;
        }
        self.keyword_dictionary(&mut op.attributes)?;
        let mut body = self.region(&op.name, &[])?;
        if body.blocks.is_empty() {
            body.blocks.push(Block::default());
        }
        op.regions.push(body);
        Ok(Vec::new())
    }

    /// `dictionary? attribute`
    fn arith_constant(&mut self, op: &mut Operation) -> Parsed<Vec<Type>> {
        self.optional_dictionary(&mut op.attributes)?;
        let (first, value) = (self.token.span, self.attribute()?);
        let Some(ty) = type_of(&value) else {
            return self.fail(self.since(first), "expected a number or a constant with a type");
        };
        self.add_entry(&mut op.attributes, first, "value".into(), value)?;
        Ok(vec![ty])
    }

    /// `use dictionary? ':' type 'to' type`
    fn cast(&mut self, op: &mut Operation) -> Parsed<Vec<Type>> {
        let input = self.value_use()?;
        self.optional_dictionary(&mut op.attributes)?;
        self.operand_types(op, &[input])?;
        self.expect_word("to")?;
        Ok(vec![self.ty()?])
    }

    /// `symbol`, which the generic form holds as a string under `key`.
    fn symbol_as_string(&mut self, op: &mut Operation, key: &str) -> Parsed<()> {
        op.attributes.insert(key.into(), Attribute::String(self.symbol()?.into_bytes()));
        Ok(())
    }
}

fn unknown_op(span: Span, name: &str) -> Diagnostic {
    let shown = excerpt(name);
    if !name.contains('.') {
        let near = nearest(name, ["return", "call", "module"].into_iter()).or_else(|| nearest_op(name));
        return suggest(error_at(span, format!("expected an op, found `{shown}`")), near);
    }
    match nearest_op(name) {
        Some(near) if near != name => suggest(error_at(span, format!("unknown op `{shown}`")), Some(near)),
        _ => error_at(span, format!("the custom syntax of the op `{shown}` is unknown")).with_help(
            "any op can be read in its generic form, which `mlir-opt --mlir-print-op-generic` prints",
        ),
    }
}

/// The type of a number or a constant.
fn type_of(value: &Attribute) -> Option<Type> {
    match value {
        Attribute::Bool(_) => Some(Type::signless(1)),
        Attribute::Integer(_, ty) | Attribute::Float(_, ty) => Some(ty.clone()),
        Attribute::Dense(dense) => Some(dense.ty.clone()),
        Attribute::Resource(resource) => Some(resource.ty.clone()),
        // Only the text is kept, and it ends in the type.
        Attribute::Other(text) => Parser::new(text.rsplit_once(" : ")?.1).ty().ok(),
        _ => None,
    }
}
