//! Types and expressions in C, with no undefined behaviour: signed integers wrap by way of unsigned ones.

use std::collections::BTreeSet;

use tosaka_ir::{Number, Scalar};

use super::{scalar_name, target_names};
use crate::backend::code::{Binary, Compare, Expr, Kind, Type, Unary};

/// A function that C needs in order to say something, defined once at the top of the file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Helper {
    /// From an address that is a multiple of the number.
    Read(Scalar, usize),
    Write(Scalar, usize),
    /// Gives the same bits as this type.
    Reinterpret(Scalar),
    /// One of the target's own.
    Target(String),
}

pub struct Printer<'a> {
    /// What the header's names start with.
    pub model: &'a str,
    /// What the kernels' own names start with.
    pub prefix: &'a str,
    pub helpers: BTreeSet<Helper>,
}

impl Printer<'_> {
    /// An expression where no operator binds around it.
    pub fn expr(&mut self, expr: &Expr) -> String {
        let ty = expr.ty();
        match expr.kind() {
            Kind::Constant(value) => match ty {
                Type::Scalar(scalar) if scalar.is_float() => self.float(scalar, *value),
                Type::Scalar(scalar) => literal(scalar, *value),
                // C++ does not convert a number to an enum implicitly.
                Type::Opaque(name) => format!("({name}){}", literal(Scalar::I32, *value)),
                _ => literal(Scalar::I32, *value),
            },
            Kind::Variable(name, number) => format!("{name}{number}"),
            Kind::Unary(op, a) => format!("{}({})", self.libm(function_name(*op), ty), self.expr(a)),
            Kind::Binary(op, a, b) => self.binary(*op, a, b),
            Kind::Compare(how, a, b) => {
                let symbol = match how {
                    Compare::Equal => "==",
                    Compare::Greater => ">",
                    Compare::GreaterEqual => ">=",
                };
                format!("{} {symbol} {}", self.operand(a), self.operand(b))
            }
            Kind::Select(condition, a, b) => {
                format!("{} ? {} : {}", self.operand(condition), self.operand(a), self.operand(b))
            }
            Kind::Convert(a) => format!("({}){}", type_name(ty).trim_end(), self.operand(a)),
            Kind::Reinterpret(a) => self.helper_call(Helper::Reinterpret(expr.element()), [a]),
            Kind::Load(pointer) => self.element(pointer),
            Kind::LoadUnaligned(pointer, alignment) => {
                self.helper_call(Helper::Read(expr.element(), *alignment), [pointer])
            }
            Kind::Intrinsic(name, arguments) if name.starts_with('$') => {
                let call = self.helper_call(Helper::Target(name.clone()), arguments);
                // Such a helper serves every type, and C++ does not convert `void *` implicitly.
                if matches!(ty, Type::Pointer { .. }) { format!("(({}){call})", type_name(ty)) } else { call }
            }
            Kind::Intrinsic(name, arguments) | Kind::External(name, arguments) => {
                format!("{name}({})", self.list(arguments))
            }
        }
    }

    /// What `pointer` points at.
    pub fn element(&mut self, pointer: &Expr) -> String {
        match pointer.kind() {
            Kind::Binary(Binary::Add, base, index) => format!("{}[{}]", self.operand(base), self.expr(index)),
            _ => format!("*{}", self.operand(pointer)),
        }
    }

    pub fn helper_call<'e>(
        &mut self,
        helper: Helper,
        arguments: impl IntoIterator<Item = &'e Expr>,
    ) -> String {
        let name = self.helper_name(&helper);
        self.helpers.insert(helper);
        format!("{name}({})", self.list(arguments))
    }

    pub fn helper_name(&self, helper: &Helper) -> String {
        match helper {
            Helper::Read(scalar, alignment) => format!("{}_read_{scalar}_at{alignment}", self.prefix),
            Helper::Write(scalar, alignment) => format!("{}_write_{scalar}_at{alignment}", self.prefix),
            Helper::Reinterpret(scalar) => format!("{}_as_{scalar}", self.prefix),
            Helper::Target(name) => target_names(name, self.prefix),
        }
    }

    /// One of the prelude's macros.
    pub fn macro_name(&self, suffix: &str) -> String {
        format!("{}_{suffix}", self.prefix.to_uppercase())
    }

    /// A function of the C library, which the compiler may expand even under `-fno-builtin`.
    pub fn libc(&self, name: &str) -> String {
        format!("{}({name})", self.macro_name("LIBC"))
    }

    fn libm(&self, name: &str, ty: Type) -> String {
        self.libc(&format!("{name}{}", if ty == Type::Scalar(Scalar::F32) { "f" } else { "" }))
    }

    /// On x87, a literal keeps more digits than its type has until it is cast.
    fn float(&self, scalar: Scalar, value: Number) -> String {
        let (text, value) = (literal(scalar, value), scalar.round(value.to_f64()));
        let is_exact = value.abs() < 1e4 && (value * 8.0).fract() == 0.0;
        match scalar {
            _ if !value.is_finite() => {
                format!("{}({}, {text})", self.macro_name("SPECIAL"), scalar_name(scalar))
            }
            Scalar::F32 if !is_exact => format!("(float){text}"),
            _ => text,
        }
    }

    fn list<'e>(&mut self, arguments: impl IntoIterator<Item = &'e Expr>) -> String {
        arguments.into_iter().map(|argument| self.expr(argument)).collect::<Vec<_>>().join(", ")
    }

    fn operand(&mut self, expr: &Expr) -> String {
        let text = self.expr(expr);
        let compound = matches!(expr.kind(), Kind::Binary(..) | Kind::Compare(..) | Kind::Select(..));
        if compound || text.starts_with('-') { format!("({text})") } else { text }
    }

    fn binary(&mut self, op: Binary, a: &Expr, b: &Expr) -> String {
        // Sums of indices read better without brackets, and need none.
        let mut side = |part: &Expr, tighter: &[Binary]| match part.kind() {
            Kind::Binary(inner, ..)
                if op == Binary::Add && b.ty() == Type::Index && tighter.contains(inner) =>
            {
                self.expr(part)
            }
            _ => self.operand(part),
        };
        let (left, right) = (side(a, &[Binary::Add, Binary::Mul]), side(b, &[Binary::Mul]));
        let symbol = match op {
            Binary::Pow => return format!("{}({left}, {right})", self.libm("pow", a.ty())),
            Binary::Min => return format!("{left} < {right} ? {left} : {right}"),
            Binary::Max => return format!("{left} > {right} ? {left} : {right}"),
            Binary::And if a.ty() == Type::Scalar(Scalar::Bool) => "&&",
            Binary::Add => "+",
            Binary::Sub => "-",
            Binary::Mul => "*",
            Binary::Div => "/",
            Binary::Rem => "%",
            Binary::And => "&",
            Binary::Or => "|",
            Binary::Xor => "^",
            Binary::Shl => "<<",
            Binary::Shr | Binary::UnsignedShr => ">>",
        };
        match (a.ty(), op) {
            (
                Type::Scalar(scalar),
                Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl | Binary::UnsignedShr,
            ) if !scalar.is_float() => {
                let unsigned = if scalar.bytes() == 8 { "uint64_t" } else { "uint32_t" };
                format!("({})(({unsigned}){left} {symbol} ({unsigned}){right})", scalar_name(scalar))
            }
            _ => format!("{left} {symbol} {right}"),
        }
    }
}

/// Ends in a space or a star, so that a name can follow.
pub fn type_name(ty: Type) -> String {
    let pointer =
        |pointee: &str, mutable: bool| format!("{}{pointee} *", if mutable { "" } else { "const " });
    match ty {
        Type::Scalar(scalar) => format!("{} ", scalar_name(scalar)),
        Type::Index => "ptrdiff_t ".into(),
        Type::Vector(vector) => format!("{} ", vector.name),
        Type::Pointer { element, mutable } => pointer(scalar_name(element), mutable),
        Type::Handle { pointee, mutable } => pointer(pointee, mutable),
        Type::Opaque(name) => format!("{name} "),
    }
}

pub fn literal(scalar: Scalar, value: Number) -> String {
    let (float, int) = (scalar.round(value.to_f64()), value.to_i64());
    match scalar {
        _ if scalar.is_float() && float.is_nan() => "NAN".into(),
        _ if scalar.is_float() && float.is_infinite() => {
            if float < 0.0 { "-INFINITY" } else { "INFINITY" }.into()
        }
        // The suffix stops `-fsingle-precision-constant` from narrowing it.
        Scalar::F64 => format!("(double){float:.20e}L"),
        Scalar::F32 => format!("{:?}f", float as f32),
        Scalar::I64 if int == i64::MIN => "INT64_MIN".into(),
        Scalar::I64 => format!("{int}LL"),
        Scalar::I32 if int == i64::from(i32::MIN) => "INT32_MIN".into(),
        _ => int.to_string(),
    }
}

fn function_name(op: Unary) -> &'static str {
    match op {
        Unary::Abs => "fabs",
        Unary::Ceil => "ceil",
        Unary::Floor => "floor",
        Unary::RoundEven => "rint",
        Unary::Sqrt => "sqrt",
        Unary::Exp => "exp",
        Unary::Log => "log",
        Unary::Sin => "sin",
        Unary::Cos => "cos",
        Unary::Tanh => "tanh",
        Unary::Erf => "erf",
    }
}
