//! A kernel's function in C.

use super::expr::{Helper, Printer, type_name};
use super::{put, scalar_name};
use crate::backend::code::{Binding, Function, Stmt, Type};

impl Printer<'_> {
    pub fn function(&mut self, out: &mut String, name: &str, function: &Function) {
        let parameters: Vec<String> = function
            .parameters
            .iter()
            .map(|parameter| {
                let restrict =
                    if parameter.ty() == Type::Index { String::new() } else { self.macro_name("RESTRICT ") };
                format!("{}{restrict}{}", type_name(parameter.ty()), self.expr(parameter))
            })
            .collect();
        let result = if function.can_fail() { "int" } else { "void" };
        let (kernel, parameters) = (self.macro_name("KERNEL"), parameters.join(", "));
        if function.has_floats() {
            let [attribute, pragma] = ["STRICT", "PRECISE"].map(|suffix| self.macro_name(suffix));
            put!(out, "{kernel} {attribute} {result} {name}({parameters}) {{\n  {pragma}");
        } else {
            put!(out, "{kernel} {result} {name}({parameters}) {{");
        }
        self.block(out, &function.body, 1);
        if function.can_fail() {
            put!(out, "  return 0;");
        }
        put!(out, "}}\n");
    }

    fn block(&mut self, out: &mut String, block: &[Stmt], depth: usize) {
        let indent = "  ".repeat(depth);
        for stmt in block {
            put!(out, "{indent}{}", self.first_line(stmt));
            match stmt {
                Stmt::For { body, .. } => self.block(out, body, depth + 1),
                Stmt::If { then, otherwise, .. } => {
                    self.block(out, then, depth + 1);
                    if !otherwise.is_empty() {
                        put!(out, "{indent}}} else {{");
                        self.block(out, otherwise, depth + 1);
                    }
                }
                _ => continue,
            }
            put!(out, "{indent}}}");
        }
    }

    fn first_line(&mut self, stmt: &Stmt) -> String {
        match stmt {
            Stmt::Let { variable, value, binding } => {
                let name = self.expr(variable);
                let barrier = match binding {
                    Binding::Immutable | Binding::Mutable => String::new(),
                    Binding::Rounded => format!(" {}({name});", self.macro_name("ROUND")),
                    Binding::RoundedProduct => format!(" {}({name});", self.macro_name("UNFUSED")),
                };
                format!("{}{name} = {};{barrier}", type_name(variable.ty()), self.expr(value))
            }
            Stmt::Set { variable, value } => format!("{} = {};", self.expr(variable), self.expr(value)),
            Stmt::Array { pointer, count } => {
                format!("{} {}[{count}];", scalar_name(pointer.element()), self.expr(pointer))
            }
            Stmt::Store { pointer, value } => format!("{} = {};", self.element(pointer), self.expr(value)),
            Stmt::StoreUnaligned { pointer, value } => {
                let alignment = pointer.element().bytes().min(value.element().bytes());
                format!("{};", self.helper_call(Helper::Write(value.element(), alignment), [pointer, value]))
            }
            Stmt::Effect(call) => format!("{};", self.expr(call)),
            Stmt::Copy { to, from, bytes } => {
                format!(
                    "{}({}, {}, (size_t)({}));",
                    self.libc("memcpy"),
                    self.expr(to),
                    self.expr(from),
                    self.expr(bytes)
                )
            }
            Stmt::Fill { to, byte, bytes } => {
                format!("{}({}, {byte}, (size_t)({}));", self.libc("memset"), self.expr(to), self.expr(bytes))
            }
            Stmt::For { index, start, end, step, .. } => {
                let index = self.expr(index);
                format!(
                    "for (ptrdiff_t {index} = {}; {index} < {}; {index} += {step}) {{",
                    self.expr(start),
                    self.expr(end)
                )
            }
            Stmt::If { condition, .. } => format!("if ({}) {{", self.expr(condition)),
            Stmt::Fail(status) => format!("return {}_{};", self.model.to_uppercase(), status.name()),
        }
    }
}
