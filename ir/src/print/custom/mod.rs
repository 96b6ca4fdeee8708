//! The custom syntax of MLIR 22.
//!
//! Each form first checks that it can express the op in full. If not, it writes nothing and returns `None`,
//! and the op is printed in the generic form.

mod func;
mod tosa;

use std::fmt::{self, Write};

use super::text::Name;
use super::{EntryLabel, Printer};
use crate::module::{Attribute, Operation, Type};

impl Printer<'_> {
    pub(super) fn custom(&mut self, op: &Operation, parent: &str) -> Option<fmt::Result> {
        if !op.successors.is_empty() || op.properties.is_some() {
            return None;
        }
        let short_name = op.name.strip_prefix("func.").filter(|_| parent == "func.func").unwrap_or(&op.name);
        match op.name.as_str() {
            "builtin.module" => self.module(op),
            "func.func" => self.function(op),
            "tosa.cond_if" => self.cond_if(op),
            "tosa.while_loop" => self.while_loop(op),
            _ if !op.regions.is_empty() => None,
            "func.return" => op.results.is_empty().then(|| self.function_return(op, short_name)),
            "func.call" => self.call(op, short_name),
            "arith.constant" => self.arith_constant(op),
            "quant.qcast" | "quant.dcast" | "quant.scast" | "tensor.cast" => self.cast(op),
            name if name.starts_with("tosa.") => self.tosa(op),
            _ => None,
        }
    }

    fn module(&mut self, op: &Operation) -> Option<fmt::Result> {
        let [region] = &op.regions[..] else { return None };
        let [block] = &region.blocks[..] else { return None };
        (op.operands.is_empty() && op.results.is_empty() && block.arguments.is_empty()).then(|| {
            let name = string(op, "sym_name");
            self.write_str("module")?;
            name.map_or(Ok(()), |name| write!(self, " @{}", Name(name)))?;
            self.attributes(" attributes ", op, name.map(|_| "sym_name").as_slice())?;
            self.write_char(' ')?;
            self.region(op, region, EntryLabel::Omitted)
        })
    }

    fn arith_constant(&mut self, op: &Operation) -> Option<fmt::Result> {
        let (&[result], value) = (&op.results[..], op.attributes.get("value")?) else { return None };
        let ty = match value {
            Attribute::Bool(_) => &Type::signless(1),
            Attribute::Integer(_, ty) | Attribute::Float(_, ty) => ty,
            Attribute::Dense(dense) => &dense.ty,
            Attribute::Resource(resource) => &resource.ty,
            _ => return None,
        };
        (op.operands.is_empty() && ty == self.values.ty(result)).then(|| {
            self.write_str("arith.constant")?;
            self.attributes(" ", op, &["value"])?;
            write!(self, " {value}")
        })
    }

    fn cast(&mut self, op: &Operation) -> Option<fmt::Result> {
        let ([input], [result]) = (&self.types(&op.operands)[..], &self.types(&op.results)[..]) else {
            return None;
        };
        let head = write!(self, "{} {}", op.name, self.uses(&op.operands));
        Some(
            head.and_then(|()| self.attributes(" ", op, &[]))
                .and_then(|()| write!(self, " : {input} to {result}")),
        )
    }
}

fn string<'a>(op: &'a Operation, key: &str) -> Option<&'a str> {
    op.attribute(key)?.as_str()
}
