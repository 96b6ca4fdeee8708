//! Types and expressions in Rust. Integers wrap in a debug build too.

use std::collections::BTreeSet;

use tosaka_ir::{Number, Scalar};

use super::cpu::support;
use super::element_name;
use crate::backend::Target;
use crate::backend::code::{Binary, Compare, Expr, Kind, Type, Unary};

const BOOL: Type = Type::Scalar(Scalar::Bool);

pub struct Printer {
    pub target: Target,
    /// Those of the target's own that have been called.
    pub helpers: BTreeSet<String>,
    pub uses_math: bool,
}

impl Printer {
    pub fn new(target: Target) -> Self {
        Self { target, helpers: BTreeSet::new(), uses_math: false }
    }

    /// An expression where no operator binds around it, and whose type is known from its place.
    pub fn expr(&mut self, expr: &Expr) -> String {
        let ty = expr.ty();
        match expr.kind() {
            Kind::Constant(value) => literal(ty, *value),
            Kind::Variable(name, number) => format!("{name}{number}"),
            Kind::Unary(Unary::Abs, a) => format!("{}.abs()", self.receiver(a)),
            Kind::Unary(Unary::RoundEven, a) if a.element() == Scalar::F32 => {
                self.uses_math = true;
                format!("math::round_even_f32({})", self.expr(a))
            }
            Kind::Unary(op, a) => self.math(function_name(*op), &[a]),
            Kind::Binary(op, a, b) => self.binary(*op, a, b),
            Kind::Compare(Compare::Equal, a, b) if a == b => format!("!{}.is_nan()", self.receiver(a)),
            Kind::Compare(how, a, b) => {
                let symbol = match how {
                    Compare::Equal => "==",
                    Compare::Greater => ">",
                    Compare::GreaterEqual => ">=",
                };
                self.infix(a, symbol, b)
            }
            Kind::Select(condition, a, b) => {
                format!(
                    "if {} {{ {} }} else {{ {} }}",
                    self.condition(condition),
                    self.typed(a),
                    self.expr(b)
                )
            }
            Kind::Convert(a) => self.convert(a, ty),
            Kind::Reinterpret(a) if ty == Type::Scalar(Scalar::F32) => {
                format!("f32::from_bits({}.cast_unsigned())", self.receiver(a))
            }
            Kind::Reinterpret(a) => format!("{}.to_bits().cast_signed()", self.receiver(a)),
            Kind::Load(pointer) => format!("*{}", self.receiver(pointer)),
            Kind::LoadUnaligned(pointer, _) => {
                format!("{}.cast::<{}>().read_unaligned()", self.receiver(pointer), type_name(ty))
            }
            Kind::Intrinsic(name, arguments) | Kind::External(name, arguments) => {
                let arguments: Vec<String> = arguments.iter().map(|argument| self.expr(argument)).collect();
                if self.target.isa().rust_helpers().iter().any(|(helper, _)| helper == name) {
                    self.helpers.insert(name.clone());
                }
                let plain = || format!("{}({})", name.trim_start_matches("$_"), arguments.join(", "));
                (support(self.target).spell)(name, &arguments).unwrap_or_else(plain)
            }
        }
    }

    pub fn assignment(&mut self, variable: &Expr, value: &Expr) -> String {
        if let Kind::Binary(op, a, b) = value.kind()
            && let Notation::Infix(symbol) = notation(*op, a.ty())
            && a == variable
            && symbol != "&&"
        {
            return format!("{} {symbol}= {}", self.expr(variable), self.expr(b));
        }
        format!("{} = {}", self.expr(variable), self.expr(value))
    }

    /// Any integer but zero counts as true.
    pub fn condition(&mut self, expr: &Expr) -> String {
        if expr.ty() == BOOL { self.expr(expr) } else { format!("{} != 0", self.operand(expr)) }
    }

    /// An expression that a method can be called on.
    pub fn receiver(&mut self, expr: &Expr) -> String {
        let text = self.typed(expr);
        if is_compound(expr) || text.starts_with(['-', '*']) { format!("({text})") } else { text }
    }

    /// An expression whose type is known from itself.
    pub fn typed(&mut self, expr: &Expr) -> String {
        let text = self.expr(expr);
        let is_number = matches!(expr.kind(), Kind::Constant(_)) && !text.contains("::") && expr.ty() != BOOL;
        if is_number { format!("{text}_{}", type_name(expr.ty())) } else { text }
    }

    fn operand(&mut self, expr: &Expr) -> String {
        let text = self.expr(expr);
        if is_compound(expr) { format!("({text})") } else { text }
    }

    fn infix(&mut self, a: &Expr, symbol: &str, b: &Expr) -> String {
        let is_constant = |expr: &Expr| matches!(expr.kind(), Kind::Constant(_));
        let needs_type = is_constant(a) && (is_constant(b) || matches!(symbol, "<<" | ">>"));
        let left = if needs_type { self.receiver(a) } else { self.operand(a) };
        format!("{left} {symbol} {}", self.operand(b))
    }

    fn convert(&mut self, a: &Expr, to: Type) -> String {
        match (a.ty(), pointee(to)) {
            (from, Some((pointee, mutable))) => {
                let opens = mutable && matches!(from, Type::Pointer { mutable: false, .. });
                format!("{}.cast::<{pointee}>(){}", self.receiver(a), if opens { ".cast_mut()" } else { "" })
            }
            (BOOL, None) => format!("{}::from({})", type_name(to), self.expr(a)),
            (_, None) => format!("{} as {}", self.receiver(a), type_name(to)),
        }
    }

    fn binary(&mut self, op: Binary, a: &Expr, b: &Expr) -> String {
        let symbol = match (notation(op, a.ty()), op) {
            (Notation::Infix(_), Binary::Mul) if is_minus_one(b) => return format!("-{}", self.receiver(a)),
            (Notation::Infix(_), Binary::Mul) if is_minus_one(a) => return format!("-{}", self.receiver(b)),
            (Notation::Infix(symbol), _) => symbol,
            (Notation::Method(method), _) => {
                return format!("{}.{method}({})", self.receiver(a), self.expr(b));
            }
            (Notation::Other, Binary::Pow) => return self.math("pow", &[a, b]),
            (Notation::Other, Binary::UnsignedShr) => {
                let (value, amount) = (self.receiver(a), self.operand(b));
                return format!("({value}.cast_unsigned() >> {amount}).cast_signed()");
            }
            (Notation::Other, Binary::Sub) => {
                return format!("{}.offset(-{})", self.receiver(a), self.operand(b));
            }
            (Notation::Other, _) => {
                self.uses_math = true;
                let name = if op == Binary::Min { "lesser" } else { "greater" };
                return format!("math::{name}({}, {})", self.typed(a), self.expr(b));
            }
        };
        if op != Binary::Add || a.ty() != Type::Index {
            return self.infix(a, symbol, b);
        }
        // Sums of indices read better without brackets, and need none.
        let mut side = |part: &Expr, tighter: &[Binary]| match part.kind() {
            Kind::Binary(inner, ..) if tighter.contains(inner) => self.expr(part),
            _ => self.operand(part),
        };
        let (left, right) = (side(a, &[Binary::Add, Binary::Mul]), side(b, &[Binary::Mul]));
        match b.as_int() {
            Some(negative @ ..0) => format!("{left} - {}", -negative),
            _ => format!("{left} + {right}"),
        }
    }

    /// Rust's `core` lacks these functions, so the module has its own, which compute in `f64`.
    fn math(&mut self, name: &str, arguments: &[&Expr]) -> String {
        self.uses_math = true;
        let is_single = arguments[0].element() == Scalar::F32;
        let mut widened = |argument: &&Expr| match is_single {
            true => format!("f64::from({})", self.typed(argument)),
            false => self.expr(argument),
        };
        let call =
            format!("math::{name}({})", arguments.iter().map(&mut widened).collect::<Vec<_>>().join(", "));
        if is_single { format!("math::narrow({call})") } else { call }
    }
}

enum Notation {
    Infix(&'static str),
    Method(&'static str),
    Other,
}

fn notation(op: Binary, ty: Type) -> Notation {
    use Notation::*;
    let is_pointer = pointee(ty).is_some();
    let is_float = matches!(ty, Type::Scalar(scalar) if scalar.is_float());
    let wraps = matches!(ty, Type::Scalar(_)) && !is_float;
    match op {
        Binary::Add if is_pointer => Method("offset"),
        Binary::Sub if is_pointer => Other,
        Binary::Add if wraps => Method("wrapping_add"),
        Binary::Sub if wraps => Method("wrapping_sub"),
        Binary::Mul if wraps => Method("wrapping_mul"),
        Binary::Add => Infix("+"),
        Binary::Sub => Infix("-"),
        Binary::Mul => Infix("*"),
        Binary::Div => Infix("/"),
        Binary::Rem => Infix("%"),
        Binary::And if ty == BOOL => Infix("&&"),
        Binary::And => Infix("&"),
        Binary::Or => Infix("|"),
        Binary::Xor => Infix("^"),
        Binary::Shl => Infix("<<"),
        Binary::UnsignedShr if !matches!(ty, Type::Scalar(scalar) if scalar.is_unsigned()) => Other,
        Binary::Shr | Binary::UnsignedShr => Infix(">>"),
        Binary::Min if !is_float => Method("min"),
        Binary::Max if !is_float => Method("max"),
        Binary::Min | Binary::Max | Binary::Pow => Other,
    }
}

/// Whether it needs brackets beside an operator.
fn is_compound(expr: &Expr) -> bool {
    match expr.kind() {
        Kind::Binary(op, a, _) => matches!(notation(*op, a.ty()), Notation::Infix(_)),
        Kind::Convert(a) => a.ty() != BOOL && pointee(expr.ty()).is_none(),
        Kind::Compare(..) | Kind::Select(..) => true,
        _ => false,
    }
}

fn is_minus_one(expr: &Expr) -> bool {
    matches!(expr.kind(), Kind::Constant(value) if value.to_f64() == -1.0)
}

/// What a pointer points at, and whether it may write there.
fn pointee(ty: Type) -> Option<(&'static str, bool)> {
    match ty {
        Type::Pointer { element, mutable } => Some((element_name(element), mutable)),
        Type::Handle { pointee, mutable } => Some((pointee, mutable)),
        _ => None,
    }
}

pub fn type_name(ty: Type) -> String {
    if let Some((pointee, mutable)) = pointee(ty) {
        return format!("*{} {pointee}", if mutable { "mut" } else { "const" });
    }
    match ty {
        BOOL => "bool",
        Type::Scalar(scalar) => element_name(scalar),
        Type::Vector(vector) => vector.name,
        Type::Opaque(name) => name,
        _ => "isize",
    }
    .into()
}

/// With no suffix, so that an intrinsic takes it as whichever type it wants.
pub fn literal(ty: Type, value: Number) -> String {
    let Type::Scalar(scalar) = ty else { return value.to_i64().to_string() };
    let (float, name) = (scalar.round(value.to_f64()), element_name(scalar));
    match scalar {
        Scalar::Bool => (value.to_i64() != 0).to_string(),
        _ if !scalar.is_float() => value.to_i64().to_string(),
        _ if float.is_nan() => format!("{name}::NAN"),
        _ if float.is_infinite() => format!("{name}::{}INFINITY", if float < 0.0 { "NEG_" } else { "" }),
        Scalar::F32 => format!("{:?}", float as f32),
        _ => format!("{float:?}"),
    }
}

fn function_name(op: Unary) -> &'static str {
    match op {
        Unary::Abs => unreachable!("`core` has it"),
        Unary::Ceil => "ceil",
        Unary::Floor => "floor",
        Unary::RoundEven => "round_even",
        Unary::Sqrt => "sqrt",
        Unary::Exp => "exp",
        Unary::Log => "log",
        Unary::Sin => "sin",
        Unary::Cos => "cos",
        Unary::Tanh => "tanh",
        Unary::Erf => "erf",
    }
}
