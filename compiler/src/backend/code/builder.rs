//! Builds one function, together with the arguments that its call passes.

use std::mem;

use tosaka_ir::{Number, Scalar, Tensor};

use super::alignment::Alignments;
use super::prune::prune;
use super::share::Split;
use super::{Binding, Budget, Expr, Function, Kind, Stmt, Type, machine_type};
use crate::backend::Status;
use crate::backend::view::{ALIGNMENT, Argument, Storage, View};

/// All data reaches a function through its parameters, so layers of one shape share their code.
pub struct Builder {
    block: Vec<Stmt>,
    parameters: Vec<(Expr, Argument)>,
    /// The pointer of each [`Storage::Local`].
    locals: Vec<Expr>,
    variables: u32,
    alignments: Alignments,
    scratch_bytes: usize,
    budget: Budget,
    /// See [`Builder::clip_rows`].
    row_edges: Option<[Expr; 2]>,
    pub(super) split: Split,
}

/// A finished function and what it must be called with.
pub struct Built {
    pub function: Function,
    pub arguments: Vec<Argument>,
    /// For each task.
    pub scratch_bytes: usize,
    /// If there are several, the function takes the part's number after `arguments`.
    pub parts: usize,
}

impl Builder {
    pub fn new(budget: Budget) -> Self {
        let split = Split::new(budget.parts);
        Self {
            block: Vec::new(),
            parameters: Vec::new(),
            locals: Vec::new(),
            variables: 0,
            alignments: Alignments::default(),
            scratch_bytes: 0,
            budget,
            row_edges: None,
            split,
        }
    }

    pub fn finish(mut self) -> Built {
        let used = prune(&mut self.block);
        let is_used = |variable: &Expr| variable.number().is_some_and(|number| used.contains(&number));
        let (mut parameters, arguments): (Vec<_>, _) =
            self.parameters.into_iter().filter(|(name, _)| is_used(name)).unzip();
        let part = Split::part();
        let parts = if is_used(&part) { self.split.used } else { 1 };
        if parts > 1 {
            parameters.push(part);
        } else if is_used(&part) {
            self.block
                .insert(0, Stmt::Let { variable: part, value: Expr::index(0), binding: Binding::Immutable });
        }
        Built {
            function: Function { parameters, body: self.block },
            arguments,
            scratch_bytes: self.scratch_bytes,
            parts,
        }
    }

    pub fn budget(&self) -> Budget {
        self.budget
    }

    /// Reads the two numbers of `edges`, which tell the rows of padding from those of the input.
    pub fn clip_rows(&mut self, edges: &View) {
        let pointer = self.input(edges);
        let read = |(name, index)| self.bind(name, (&pointer + index).load().convert(Type::Index));
        self.row_edges = Some([("above", 0), ("inside", 1)].map(read));
    }

    pub fn row_edges(&self) -> [Expr; 2] {
        self.row_edges.clone().expect("the kernel has read its edges")
    }

    /// A pointer for reading a view, at its first element.
    pub fn input(&mut self, view: &View) -> Expr {
        self.pointer("in", view, false)
    }

    pub fn output(&mut self, view: &View) -> Expr {
        self.pointer("out", view, true)
    }

    /// A source for views of what `pointer` points at.
    pub fn local(&mut self, pointer: Expr) -> Storage {
        let pointer = self.bind("p", pointer);
        self.locals.push(pointer);
        Storage::Local(self.locals.len() - 1)
    }

    /// A pointer to data made at compile time.
    pub fn constant(&mut self, name: &'static str, data: Tensor) -> Expr {
        let (element, argument) =
            (data.element(), Argument::Data { source: Storage::Constant(data), offset: 0 });
        match self.parameters.iter().find(|(_, passed)| *passed == argument) {
            Some((parameter, _)) => parameter.clone(),
            None => self.parameter(name, element, false, argument),
        }
    }

    /// Aligned scratch memory that lasts as long as the call. Each task has its own.
    pub fn scratch(&mut self, name: &'static str, element: Scalar, count: usize) -> Expr {
        let offset = self.scratch_bytes;
        self.scratch_bytes += (count * element.bytes()).next_multiple_of(ALIGNMENT);
        let pointer = self.parameter(name, element, true, Argument::Scratch { offset });
        self.alignments.record(&pointer, ALIGNMENT);
        pointer
    }

    /// A power of two that is known to divide the address.
    pub fn alignment(&self, pointer: &Expr) -> usize {
        self.alignments.of(pointer)
    }

    pub fn push(&mut self, stmt: Stmt) {
        self.block.push(stmt);
    }

    /// Evaluates `value` here, once. A constant term of an index or a pointer stays visible.
    pub fn bind(&mut self, name: &'static str, value: Expr) -> Expr {
        let (base, offset) = value.split_offset();
        if matches!(base.kind(), Kind::Constant(_) | Kind::Variable(..)) {
            return value;
        }
        let variable = self.declare(name, base.clone(), Binding::Immutable);
        if offset == 0 { variable } else { variable + Expr::index(offset) }
    }

    /// As [`Builder::bind`], for an index whose terms are far greater than their sum, and could overflow if scaled apart.
    pub fn bind_whole(&mut self, name: &'static str, value: Expr) -> Expr {
        if value.as_int().is_some() { value } else { self.declare(name, value, Binding::Immutable) }
    }

    /// As [`Builder::bind`], for a float whose every bit counts.
    pub fn bind_float(&mut self, name: &'static str, value: Expr, binding: Binding) -> Expr {
        if matches!(value.kind(), Kind::Constant(_) | Kind::Variable(..)) {
            value
        } else {
            self.declare(name, value, binding)
        }
    }

    pub fn mutable(&mut self, name: &'static str, value: Expr) -> Expr {
        self.declare(name, value, Binding::Mutable)
    }

    pub fn set(&mut self, variable: &Expr, value: Expr) {
        self.push(Stmt::Set { variable: variable.clone(), value });
    }

    pub fn array(&mut self, name: &'static str, element: Scalar, count: usize) -> Expr {
        let pointer = self.variable(name, Type::Pointer { element, mutable: true });
        self.push(Stmt::Array { pointer: pointer.clone(), count });
        pointer
    }

    /// Stores a scalar, converted to the type that `pointer` points at.
    pub fn store(&mut self, pointer: Expr, value: Expr) {
        let value = value.to(pointer.element());
        self.push(Stmt::Store { pointer, value });
    }

    pub fn copy(&mut self, to: Expr, from: Expr, count: impl Into<Expr>) {
        let bytes = count.into() * to.element().bytes();
        self.push(Stmt::Copy { to, from, bytes });
    }

    /// Sets `count` elements to `value`.
    pub fn fill(&mut self, to: Expr, value: Number, count: impl Into<Expr>) {
        let (element, count) = (to.element(), count.into());
        if count.as_int() == Some(0) {
            return;
        }
        if element.bytes() == 1 || value == Number::of(element, 0) {
            self.push(Stmt::Fill { to, byte: value.to_i64() as u8, bytes: count * element.bytes() });
        } else {
            self.repeat("i", count, |f, i| f.store(&to + i, Expr::constant(element, value)));
        }
    }

    pub fn fail(&mut self, status: Status) {
        self.push(Stmt::Fail(status));
    }

    pub fn repeat(&mut self, name: &'static str, count: impl Into<Expr>, body: impl FnOnce(&mut Self, Expr)) {
        self.range(name, 0, count, 1, body);
    }

    /// A loop over `start..end`. One that is known to run once is written out instead.
    pub fn range(
        &mut self,
        name: &'static str,
        start: impl Into<Expr>,
        end: impl Into<Expr>,
        step: usize,
        body: impl FnOnce(&mut Self, Expr),
    ) {
        let (start, end) = (start.into(), self.bind("end", end.into()));
        match start.as_int().zip(end.as_int()).map(|(start, end)| end - start) {
            Some(..=0) => {}
            Some(length) if length <= step as i64 => body(self, start),
            _ => {
                let index = self.variable(name, Type::Index);
                self.alignments.record(&index, self.alignments.of(&start) | step);
                let body = self.nested(|f| body(f, index.clone()));
                self.push(Stmt::For { index, start, end, step, body });
            }
        }
    }

    /// Covers `0..total` with spans of `size`, which is at most `total`. The last span moves back to
    /// overlap its neighbour, so that there is no remainder to write code for.
    pub fn cover(
        &mut self,
        name: &'static str,
        total: impl Into<Expr>,
        size: usize,
        body: impl FnOnce(&mut Self, Expr),
    ) {
        let total = total.into();
        self.cover_range(name, [Expr::index(0), total.clone()], &total, size, body);
    }

    /// Those spans of [`Builder::cover`] that would start in `start..end` if none moved back.
    pub(super) fn cover_range(
        &mut self,
        name: &'static str,
        [start, end]: [Expr; 2],
        total: &Expr,
        size: usize,
        body: impl FnOnce(&mut Self, Expr),
    ) {
        let exact = size == 1 || total.as_int().is_some_and(|total| total % size as i64 == 0);
        self.range(name, start, end, size, |f, start| {
            let start = if exact { start } else { f.bind(name, start.min(total - size)) };
            body(f, start);
        });
    }

    pub fn when(&mut self, condition: Expr, then: impl FnOnce(&mut Self)) {
        self.either(condition, then, |_| {});
    }

    pub fn either(
        &mut self,
        condition: Expr,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        match condition.as_int() {
            Some(0) => otherwise(self),
            Some(_) => then(self),
            None => {
                let (then, otherwise) = (self.nested(then), self.nested(otherwise));
                self.push(Stmt::If { condition, then, otherwise });
            }
        }
    }

    fn nested(&mut self, body: impl FnOnce(&mut Self)) -> Vec<Stmt> {
        let outer = mem::take(&mut self.block);
        body(self);
        mem::replace(&mut self.block, outer)
    }

    fn declare(&mut self, name: &'static str, value: Expr, binding: Binding) -> Expr {
        let variable = self.variable(name, value.ty());
        if binding == Binding::Immutable && matches!(value.ty(), Type::Index | Type::Pointer { .. }) {
            self.alignments.record(&variable, self.alignments.of(&value));
        }
        self.push(Stmt::Let { variable: variable.clone(), value, binding });
        variable
    }

    fn pointer(&mut self, name: &'static str, view: &View, mutable: bool) -> Expr {
        match view.source {
            Storage::Local(index) => &self.locals[index] + view.offset,
            _ => self.parameter(name, view.element, mutable, view.argument()),
        }
    }

    fn parameter(&mut self, name: &'static str, element: Scalar, mutable: bool, argument: Argument) -> Expr {
        let variable = self.variable(name, Type::Pointer { element: machine_type(element), mutable });
        self.parameters.push((variable.clone(), argument));
        variable
    }

    fn variable(&mut self, name: &'static str, ty: Type) -> Expr {
        self.variables += 1;
        Expr::new(ty, Kind::Variable(name, self.variables))
    }
}
