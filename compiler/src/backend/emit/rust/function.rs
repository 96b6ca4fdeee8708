//! The kernels' functions in Rust, and what they call.

use super::expr::{Printer, type_name};
use super::{element_name, module, put};
use crate::backend::code::{Binding, Expr, Function, Kind, Stmt, Type};
use crate::backend::link::Linked;

pub fn function_name(linked: &Linked, index: usize) -> String {
    format!("{}_{index}", linked.functions[index])
}

impl Printer {
    pub fn kernels(&mut self, out: &mut String, linked: &Linked) {
        for (index, function) in linked.functions.keys().enumerate() {
            self.function(out, &function_name(linked, index), function);
        }
    }

    /// Defines all that the printed functions call.
    pub fn helpers(&self, out: &mut String) {
        let known = self.target.isa().rust_helpers();
        for wanted in &self.helpers {
            let helper =
                known.iter().find(|(name, _)| name == wanted).expect("the target defines its helpers");
            put!(out, "#[inline]\n{}unsafe {}\n", self.features(), helper.1);
        }
        if self.uses_math {
            module(out, "mod math", include_str!("runtime/math.rs"));
        }
    }

    fn features(&self) -> String {
        match self.target.isa().requirements().features {
            [] => String::new(),
            features => format!("#[target_feature(enable = \"{}\")]\n", features.join(",")),
        }
    }

    fn function(&mut self, out: &mut String, name: &str, function: &Function) {
        let mut declare =
            |parameter: &Expr| format!("{}: {}", self.expr(parameter), type_name(parameter.ty()));
        let parameters = function.parameters.iter().map(&mut declare).collect::<Vec<_>>().join(", ");
        let result = if function.can_fail() { " -> Result<(), Error>" } else { "" };
        put!(out, "#[inline(never)]\n{}pub unsafe fn {name}({parameters}){result} {{", self.features());
        self.block(out, &function.body, 1);
        put!(out, "{}}}\n", if function.can_fail() { "    Ok(())\n" } else { "" });
    }

    fn block(&mut self, out: &mut String, block: &[Stmt], depth: usize) {
        let indent = "    ".repeat(depth);
        for stmt in block {
            match stmt {
                // A range would be slower to compile, and many times slower in a debug build.
                Stmt::For { index, start, end, step, body } => {
                    let index = self.expr(index);
                    put!(out, "{indent}let mut {index}: isize = {};", self.expr(start));
                    put!(out, "{indent}while {index} < {} {{", self.expr(end));
                    self.block(out, body, depth + 1);
                    put!(out, "{indent}    {index} += {step};\n{indent}}}");
                }
                Stmt::If { condition, then, otherwise } => {
                    put!(out, "{indent}if {} {{", self.condition(condition));
                    self.block(out, then, depth + 1);
                    if !otherwise.is_empty() {
                        put!(out, "{indent}}} else {{");
                        self.block(out, otherwise, depth + 1);
                    }
                    put!(out, "{indent}}}");
                }
                _ => put!(out, "{indent}{};", self.statement(stmt)),
            }
        }
    }

    fn statement(&mut self, stmt: &Stmt) -> String {
        match stmt {
            Stmt::Let { variable, value, binding } => {
                let is_plain =
                    matches!((variable.ty(), value.kind()), (Type::Vector(_), Kind::Intrinsic(..)));
                let ty = if is_plain { String::new() } else { format!(": {}", type_name(variable.ty())) };
                let keyword = if *binding == Binding::Mutable { "let mut" } else { "let" };
                format!("{keyword} {}{ty} = {}", self.expr(variable), self.expr(value))
            }
            Stmt::Set { variable, value } => self.assignment(variable, value),
            // A vector may read elements that were never written, so they cannot be left uninitialised.
            Stmt::Array { pointer, count } => {
                let (name, element) = (self.expr(pointer), element_name(pointer.element()));
                format!("let mut {name} = [0_{element}; {count}]; let {name} = {name}.as_mut_ptr()")
            }
            Stmt::Store { pointer, value } => format!("*{} = {}", self.receiver(pointer), self.expr(value)),
            Stmt::StoreUnaligned { pointer, value } => {
                let (pointer, ty) = (self.receiver(pointer), type_name(value.ty()));
                format!("{pointer}.cast::<{ty}>().write_unaligned({})", self.expr(value))
            }
            Stmt::Effect(call) => self.expr(call),
            Stmt::Copy { to, from, bytes } => {
                let (to, from) = (self.receiver(to), self.receiver(from));
                format!("{to}.cast::<u8>().copy_from({from}.cast(), {})", self.count(bytes))
            }
            Stmt::Fill { to, byte, bytes } => {
                format!("{}.cast::<u8>().write_bytes({byte}, {})", self.receiver(to), self.count(bytes))
            }
            Stmt::Fail(status) => format!("return Err(Error::{status:?})"),
            Stmt::For { .. } | Stmt::If { .. } => unreachable!("a block is printed line by line"),
        }
    }

    fn count(&mut self, index: &Expr) -> String {
        if index.as_int().is_some() { self.expr(index) } else { format!("{} as usize", self.receiver(index)) }
    }
}
