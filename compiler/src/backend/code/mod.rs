//! The kernel IR: functions of typed expressions, loops and memory accesses, in no particular language.

mod alignment;
mod budget;
mod builder;
mod expr;
pub mod merge;
mod offset;
mod prune;
pub mod range;
mod share;

pub use budget::{Budget, MemoryPolicy};
pub use builder::{Builder, Built};
pub use expr::{Binary, Compare, Expr, Kind, Unary};
use tosaka_ir::Scalar;

use super::Status;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// One of the types that [`machine_type`] gives.
    Scalar(Scalar),
    /// A signed count or offset as wide as a pointer. Its arithmetic never overflows.
    Index,
    Vector(Vector),
    Pointer {
        element: Scalar,
        mutable: bool,
    },
    /// The pointer that an intrinsic asks for, to the type of this name.
    Handle {
        pointee: &'static str,
        mutable: bool,
    },
    /// A type that only passes from one intrinsic to another.
    Opaque(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Vector {
    pub element: Scalar,
    pub bytes: usize,
    /// What the target's intrinsics call it.
    pub name: &'static str,
}

/// The type that holds a tensor's element in memory. An `f16` is held as its bits.
pub fn machine_type(element: Scalar) -> Scalar {
    match element {
        Scalar::Bool => Scalar::U8,
        Scalar::I4 => Scalar::I8,
        Scalar::I48 => Scalar::I64,
        Scalar::F16 => Scalar::U16,
        other => other,
    }
}

/// The signed integer of this size.
pub fn integer(bytes: usize) -> Scalar {
    [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64][bytes.ilog2() as usize]
}

/// Returns nothing, or a [`Status`] if its body can fail.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    pub parameters: Vec<Expr>,
    pub body: Vec<Stmt>,
}

/// What a variable promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    Immutable,
    Mutable,
    /// A float that is rounded to its type here, whatever the compiler's flags allow.
    Rounded,
    /// The same, for a product, which a compiler would otherwise fuse with a sum.
    RoundedProduct,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Stmt {
    Let {
        variable: Expr,
        value: Expr,
        binding: Binding,
    },
    Set {
        variable: Expr,
        value: Expr,
    },
    /// Uninitialised elements on the stack.
    Array {
        pointer: Expr,
        count: usize,
    },
    Store {
        pointer: Expr,
        value: Expr,
    },
    /// Writes an integer's bytes wherever `pointer` points.
    StoreUnaligned {
        pointer: Expr,
        value: Expr,
    },
    /// An intrinsic called for its effect.
    Effect(Expr),
    Copy {
        to: Expr,
        from: Expr,
        bytes: Expr,
    },
    Fill {
        to: Expr,
        byte: u8,
        bytes: Expr,
    },
    For {
        index: Expr,
        start: Expr,
        end: Expr,
        step: usize,
        body: Vec<Stmt>,
    },
    If {
        condition: Expr,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    Fail(Status),
}

impl Stmt {
    /// The expressions that this statement itself evaluates.
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Let { value, .. } | Self::Set { value, .. } | Self::Effect(value) => vec![value],
            Self::Store { pointer, value } | Self::StoreUnaligned { pointer, value } => vec![pointer, value],
            Self::Copy { to, from, bytes } => vec![to, from, bytes],
            Self::Fill { to, bytes, .. } => vec![to, bytes],
            Self::For { start, end, .. } => vec![start, end],
            Self::If { condition, .. } => vec![condition],
            Self::Array { .. } | Self::Fail(_) => Vec::new(),
        }
    }
}

impl Function {
    pub fn can_fail(&self) -> bool {
        let mut found = false;
        visit(&self.body, &mut |stmt| found |= matches!(stmt, Stmt::Fail(_)));
        found
    }

    pub fn has_floats(&self) -> bool {
        self.contains(|expr| {
            matches!(expr.ty(), Type::Scalar(_) | Type::Vector(_) | Type::Pointer { .. })
                && expr.element().is_float()
        })
    }

    /// Whether any expression or part of one satisfies `test`.
    pub fn contains(&self, test: impl Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        visit(&self.body, &mut |stmt| {
            stmt.operands().into_iter().for_each(|operand| operand.visit(&mut |part| found |= test(part)));
        });
        found
    }
}

fn visit(block: &[Stmt], action: &mut impl FnMut(&Stmt)) {
    for stmt in block {
        action(stmt);
        match stmt {
            Stmt::For { body, .. } => visit(body, action),
            Stmt::If { then, otherwise, .. } => {
                visit(then, action);
                visit(otherwise, action);
            }
            _ => {}
        }
    }
}
