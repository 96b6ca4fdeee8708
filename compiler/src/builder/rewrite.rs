//! A caller's own rewrites, which are written with the builder.

use std::cell::RefCell;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use tosaka_ir::{self as ir, op::Category};
use tosaka_passes::external::{self, Class, Replacement};

use super::{Builder, Value};
use crate::optimize::op_named;
use crate::program::graph::stored;
use crate::{Attributes, Error, ErrorKind, Result, Tensor};

/// Another way to compute an op, for [`OptimizeOptions::rewrites`](crate::OptimizeOptions::rewrites).
///
/// What it builds competes by cost with the op and with tosaka's own forms, and is rewritten further by all rules.
/// It must give the same results: only its type is checked.
///
/// ```
/// use tosaka::{Op, Rewrite};
///
/// // For hardware that cannot subtract.
/// let rewrite = Rewrite::new("sub-by-negation", "sub", |site, sub| {
///     let negated = site.push(Op::new("negate", &[sub.operands[1]]))?;
///     site.push(Op::add(sub.operands[0], negated)).map(Some)
/// });
/// ```
#[derive(Clone)]
pub struct Rewrite {
    pub(crate) name: &'static str,
    op: String,
    build: Arc<Build>,
}

type Build = dyn Fn(&mut Site, &Matched) -> Result<Option<Value>> + Send + Sync;

/// An op that a [`Rewrite`] is shown.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Matched {
    /// In TOSA's order, without those that are [`attributes`](Self::attributes) here.
    pub operands: Vec<Value>,
    /// All of the op's parameters.
    pub attributes: Attributes,
}

/// Where a [`Rewrite`] works: a [`Builder`] that can also look at what computes the matched op's operands.
pub struct Site<'a> {
    builder: Builder,
    view: &'a external::Match<'a>,
    /// What each input of the builder stands for.
    classes: Vec<Class>,
}

impl Rewrite {
    /// A rewrite that explanations call `name`. `build` is shown each op that is named `op`, and gives an equal
    /// value, or `None` if it has none. It may be shown an op several times, on a thread of the library's, and must
    /// answer alike. Its errors end the optimisation.
    pub fn new(
        name: &'static str,
        op: &str,
        build: impl Fn(&mut Site, &Matched) -> Result<Option<Value>> + Send + Sync + 'static,
    ) -> Self {
        Self { name, op: op.into(), build: Arc::new(build) }
    }

    pub(crate) fn kind(&self) -> Result<ir::OpKind, ir::Diagnostic> {
        let kind = op_named(&self.op)?;
        if matches!(kind.category(), Category::Constant | Category::Control | Category::Conversion) {
            return Err(super::fault(format!("the rewrite `{}` cannot match `{}`", self.name, kind.name())));
        }
        Ok(kind)
    }

    /// What it makes of one op. The first error of any rewrite goes to `failure`, and ends them all.
    pub(crate) fn apply(
        &self,
        view: &external::Match,
        op: external::Producer,
        failure: &RefCell<Option<Error>>,
    ) -> Option<Replacement> {
        failure.borrow().is_none().then_some(())?;
        self.replacement(view, op).unwrap_or_else(|error| {
            failure.replace(Some(error));
            None
        })
    }

    fn replacement(&self, view: &external::Match, op: external::Producer) -> Result<Option<Replacement>> {
        let (mut site, wanted) =
            (Site { builder: Builder::new(), view, classes: Vec::new() }, op.step.result.clone());
        let matched = site.shown(op);
        let Some(equal) = (self.build)(&mut site, &matched)? else { return Ok(None) };
        let equal = site.block.own(equal)?;
        let Site { builder: Builder { block, .. }, classes: inputs, .. } = site;
        let mut graph = block.graph;
        let has_control = graph.nodes().iter().any(|node| node.op.kind().category() == Category::Control);
        let fault = if has_control || graph.inputs().len() != inputs.len() {
            "adds an input, control flow or a variable".to_owned()
        } else if *graph.ty(equal) != wanted {
            format!("gives {} in place of {wanted}", graph.ty(equal))
        } else {
            graph.outputs = vec![equal];
            return Ok(Some(Replacement { graph, inputs }));
        };
        Err(Error::new(ErrorKind::Options, format!("the rewrite `{}` {fault}", self.name)))
    }
}

impl Site<'_> {
    /// An op named `op` that computes `value`, an operand of a matched op, if there is one.
    pub fn producer(&mut self, value: Value, op: &str) -> Option<Matched> {
        let producer = self.view.producer(self.class(value)?, op_named(op).ok()?)?;
        Some(self.shown(producer))
    }

    /// The elements of an operand of a matched op, if they are known at compile time.
    pub fn elements(&self, value: Value) -> Option<Tensor> {
        stored(&self.view.elements(self.class(value)?)?)
    }

    fn class(&self, value: Value) -> Option<Class> {
        let own = self.block.own(value).ok()?;
        self.classes.get(self.block.graph.inputs().iter().position(|&input| input == own)?).copied()
    }

    fn shown(&mut self, external::Producer { step, operands }: external::Producer) -> Matched {
        let view = self.view;
        let attributes =
            Attributes::of(&step.op, operands.iter().map(|&class| view.ty(class)), [&step.result]);
        self.classes.extend(&operands);
        let input = |class: Class| {
            let input = self.builder.block.graph.add_input(view.ty(class).clone());
            self.builder.block.value(input)
        };
        Matched { operands: operands.into_iter().map(input).collect(), attributes }
    }
}

impl Deref for Site<'_> {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl DerefMut for Site<'_> {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl fmt::Debug for Rewrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Rewrite").field(&self.name).finish()
    }
}

impl fmt::Debug for Site<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Site").finish_non_exhaustive()
    }
}
