//! The ops that have regions, effects or several results.

use std::mem;

use tosaka_ir as ir;
use tosaka_ir::limits::MAX_NESTING;
use tosaka_ir::op::{Custom, Fft, VariableAccess};

use super::edges::{checked_type, scalar, typed_tensor};
use super::{Block, Builder, Value, located, mistake};
use crate::{Result, Tensor, TensorType};

impl Builder {
    /// Appends a `cond_if`, which runs one of two regions on `operands`, and gives its results.
    ///
    /// Each closure builds a region from the values that stand for `operands` there, and returns its outputs.
    /// A region can use no other value from outside.
    #[track_caller]
    pub fn cond_if(
        &mut self,
        condition: Value,
        operands: &[Value],
        then: impl FnOnce(&mut Self, &[Value]) -> Result<Vec<Value>>,
        otherwise: impl FnOnce(&mut Self, &[Value]) -> Result<Vec<Value>>,
    ) -> Result<Vec<Value>> {
        let (condition, operands) = (self.block.own(condition)?, self.block.resolve(operands)?);
        let regions = vec![self.region(&operands, then)?, self.region(&operands, otherwise)?];
        let results = types(&regions[0], &regions[0].outputs);
        self.control(ir::Op::CondIf, &[&[condition], &operands[..]].concat(), results, regions)
    }

    /// Appends a `while_loop`, which replaces `operands` by the outputs of `body` for as long as `condition` gives
    /// true, and gives their last values. The closures build regions as those of [`cond_if`](Self::cond_if) do.
    ///
    /// ```
    /// use tosaka::{Builder, ElementType, Op, Tensor};
    ///
    /// let mut builder = Builder::new();
    /// let x = builder.input("x", ElementType::I32, &[])?;
    /// let limit = builder.constant(&Tensor::from_slice(&[], &[100])?)?;
    /// let last = builder.while_loop(
    ///     &[x, limit],
    ///     |test, values| test.push(Op::new("greater", &[values[1], values[0]])),
    ///     |body, values| Ok(vec![body.push(Op::add(values[0], values[0]))?, values[1]]),
    /// )?;
    /// builder.output("doubled", last[0])?;
    ///
    /// let run = builder.finish().interpret(&[Tensor::from_slice(&[], &[3])?])?;
    /// assert_eq!(run.outputs[0].to_vec(), Some(vec![192]));
    /// # Ok::<(), tosaka::Error>(())
    /// ```
    #[track_caller]
    pub fn while_loop(
        &mut self,
        operands: &[Value],
        condition: impl FnOnce(&mut Self, &[Value]) -> Result<Value>,
        body: impl FnOnce(&mut Self, &[Value]) -> Result<Vec<Value>>,
    ) -> Result<Vec<Value>> {
        let operands = self.block.resolve(operands)?;
        let test = self.region(&operands, |test, values| Ok(vec![condition(test, values)?]))?;
        let results = types(&test, test.inputs());
        let regions = vec![test, self.region(&operands, body)?];
        self.control(ir::Op::WhileLoop, &operands, results, regions)
    }

    /// Declares state that lasts from one call of the program to the next. Its name is any text.
    #[track_caller]
    pub fn variable(&mut self, name: &str, initial: &Tensor) -> Result<()> {
        self.expect_function("a variable of its own")?;
        if self.declared(name).is_some() {
            return Err(mistake(format!("the variable {name:?} is declared twice")));
        }
        let initial = located(typed_tensor(initial))?;
        self.variables.push(ir::Variable {
            name: name.into(),
            ty: initial.ty().clone(),
            initial: Some(initial),
        });
        Ok(())
    }

    /// Appends a `variable_read`, and gives what the variable holds at that point.
    #[track_caller]
    pub fn variable_read(&mut self, name: &str) -> Result<Value> {
        let Some(variable) = self.declared(name) else {
            return Err(mistake(format!("the variable {name:?} is not declared")));
        };
        let (op, ty) = (ir::Op::VariableRead(VariableAccess { name: name.into() }), variable.ty.clone());
        Ok(self.control(op, &[], vec![ty], Vec::new())?[0])
    }

    /// Appends a `variable_write`.
    #[track_caller]
    pub fn variable_write(&mut self, name: &str, value: Value) -> Result<()> {
        let (op, value) =
            (ir::Op::VariableWrite(VariableAccess { name: name.into() }), self.block.own(value)?);
        self.control(op, &[value], Vec::new(), Vec::new()).map(drop)
    }

    /// Appends an `fft2d` of `[N,H,W]`, and gives the real and the imaginary part.
    #[track_caller]
    pub fn fft2d(&mut self, real: Value, imaginary: Value, inverse: bool) -> Result<Vec<Value>> {
        let parts = self.block.resolve(&[real, imaginary])?;
        let results = types(&self.block.graph, &parts);
        self.control(ir::Op::Fft2d(Fft { inverse }), &parts, results, Vec::new())
    }

    /// Appends an `rfft2d` of `[N,H,W]`, and gives the real and the imaginary part, each `[N,H,W/2+1]`.
    #[track_caller]
    pub fn rfft2d(&mut self, real: Value) -> Result<Vec<Value>> {
        let real = self.block.own(real)?;
        let mut part = self.block.graph.ty(real).clone();
        if let Some(width) = part.shape.last_mut() {
            *width = *width / 2 + 1;
        }
        self.control(ir::Op::Rfft2d, &[real], vec![part; 2], Vec::new())
    }

    /// Appends a `custom` op. Outside the domain `tosaka`, it calls a function that you link with the emitted code.
    #[track_caller]
    pub fn custom(
        &mut self,
        domain: &str,
        name: &str,
        options: &[u8],
        operands: &[Value],
        results: &[TensorType],
    ) -> Result<Vec<Value>> {
        let custom = Custom {
            operator_name: name.into(),
            domain_name: domain.into(),
            implementation_attrs: options.into(),
        };
        let operands = self.block.resolve(operands)?;
        let results =
            located(results.iter().map(|ty| checked_type(scalar(ty.element)?, &ty.shape)).collect())?;
        self.control(ir::Op::Custom(custom), &operands, results, Vec::new())
    }

    fn declared(&self, name: &str) -> Option<&ir::Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    #[track_caller]
    fn region(
        &mut self,
        operands: &[ir::Value],
        build: impl FnOnce(&mut Self, &[Value]) -> Result<Vec<Value>>,
    ) -> Result<ir::Graph> {
        let mut inner = Block { depth: self.block.depth + 1, ..Block::default() };
        if inner.depth == MAX_NESTING {
            return Err(mistake(format!("regions nest deeper than the limit of {MAX_NESTING}")));
        }
        for ty in types(&self.block.graph, operands) {
            inner.graph.add_input(ty);
        }
        let inputs = inner.values(inner.graph.inputs());
        // The closure has a builder of its own, so nothing that it does to that one can harm this one's graph.
        let (variables, calls) = (self.variables.clone(), mem::take(&mut self.calls));
        let mut nested = Self { block: inner, variables, calls, ..Self::default() };
        let outputs = build(&mut nested, &inputs);
        self.calls = nested.calls;
        let (outputs, mut inner) = (outputs?, nested.block);
        inner.graph.outputs = inner.resolve(&outputs)?;
        Ok(inner.graph)
    }

    /// Verifies the op in a program of its own, and appends it.
    #[track_caller]
    fn control(
        &mut self,
        op: ir::Op,
        operands: &[ir::Value],
        results: Vec<ir::TensorType>,
        regions: Vec<ir::Graph>,
    ) -> Result<Vec<Value>> {
        let mut alone = ir::Program { variables: self.variables.clone(), ..Default::default() };
        let inputs: Vec<_> =
            types(&self.block.graph, operands).into_iter().map(|ty| alone.graph.add_input(ty)).collect();
        alone.inputs = vec![ir::Port::default(); inputs.len()];
        alone.graph.add_node(op.clone(), &inputs, results.clone(), regions.clone(), ir::Location::Unknown);
        located(alone.verify())?;

        let location = self.location()?;
        let results = self.block.graph.add_node(op, operands, results, regions, location).results.clone();
        Ok(self.block.values(&results))
    }
}

fn types(graph: &ir::Graph, values: &[ir::Value]) -> Vec<ir::TensorType> {
    values.iter().map(|&value| graph.ty(value).clone()).collect()
}
