//! What is known of each class, and the side tables that keep e-nodes small.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use egg::{Analysis, DidMerge, Id};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use tosaka_ir::{Location, TensorType};

use super::{Application, EGraph, Head, Term};
use crate::optimize::fold;
use crate::optimize::fold::Constant;
use crate::optimize::survey::{Arrangement, Lookup, Region};
use crate::{Applied, CostModel, Operand, Step};

/// The tables of one e-graph.
#[derive(Default)]
pub(crate) struct Context {
    /// Whether a rescale that widens constant bytes is left to run.
    pub keeps_bytes: bool,
    steps: IndexSet<Step, FxBuildHasher>,
    /// The type of each opaque value, and its [`Facts::epoch`].
    opaque: Vec<(TensorType, u32)>,
    /// The rule that made each e-node, in the order of [`EGraph::nodes`]. The source's have none.
    makers: Vec<Option<&'static str>>,
    /// Given to the e-nodes that are added from now on.
    pub origin: Origin,
    /// The classes that have been made or merged, until [`crate::optimize::egraph::Changes`] takes them.
    pub modified: Vec<Id>,
    /// What the rules have done, if that is to be explained.
    pub history: Option<Vec<Application>>,
    /// The first error that a rule has found at each place.
    pub refusals: BTreeMap<Location, String>,
    /// The last illegal op that each rule has asked about for each class.
    pub obstacles: RefCell<BTreeMap<(Id, &'static str), String>>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Origin {
    pub location: Location,
    pub rule: Option<&'static str>,
}

/// Facts about a class, whose tensors all have the same type and elements.
#[derive(Clone, Debug)]
pub(crate) struct Facts {
    pub ty: TensorType,
    /// Present if the tensor will be computed at compile time.
    pub constant: Option<Constant>,
    /// How many nodes of the skeleton must have run before the tensor can be computed.
    pub epoch: u32,
    /// The earliest place in the source that the tensor comes from.
    pub location: Location,
    /// Whether the source has this tensor.
    pub in_source: bool,
    /// The part of the tensor that the source reads, unless that is all of it.
    pub demand: Option<Rc<Region>>,
    /// Another layout in which the tensor is worth computing. Only the source's values and their parts have one.
    pub arrangement: Option<Rc<Arrangement>>,
    /// Present if one table can stand for the source's ops that compute the tensor.
    pub lookup: Option<Rc<Lookup<Id>>>,
}

/// An e-node that computes a tensor, taken apart.
pub(crate) struct Parts<'a> {
    /// Absent if the e-node is opaque.
    pub step: Option<&'a Step>,
    /// Canonical classes, with lists flattened.
    pub operands: SmallVec<[Id; 4]>,
}

impl Context {
    pub fn intern(&mut self, step: Step) -> Head {
        Head::Step(self.steps.insert_full(step).0 as u32)
    }

    pub fn new_opaque(&mut self, ty: TensorType, epoch: u32) -> Head {
        self.opaque.push((ty, epoch));
        Head::Opaque(self.opaque.len() as u32 - 1)
    }

    pub fn note_obstacle(&self, class: Id, op: &Applied, costs: &dyn CostModel) {
        if let Some(rule) = self.origin.rule {
            self.obstacles.borrow_mut().insert((class, rule), describe_illegal(op, costs));
        }
    }

    pub fn maker(&self, term: Id) -> Option<&'static str> {
        self.makers[usize::from(term)]
    }

    pub fn facts(egraph: &EGraph, class: Id) -> &Facts {
        egraph[class].data.as_ref().expect("only a class of tensors is asked for its facts")
    }

    /// The step that `class` stands for, unless it is a tensor or a list.
    pub fn step(egraph: &EGraph, class: Id) -> Option<&Step> {
        match egraph[class].nodes[0].head {
            Head::Step(index) => Some(&egraph.analysis.steps[index as usize]),
            _ => None,
        }
    }

    pub fn parts<'a>(egraph: &'a EGraph, term: &Term) -> Parts<'a> {
        let mut parts = Parts { step: None, operands: SmallVec::new() };
        for &child in &term.children {
            let class = &egraph[child];
            match class.nodes[0].head {
                Head::Step(index) => parts.step = Some(&egraph.analysis.steps[index as usize]),
                Head::List => {
                    parts.operands.extend(class.nodes[0].children.iter().map(|&id| egraph.find(id)))
                }
                _ => parts.operands.push(class.id),
            }
        }
        parts
    }
}

impl<'a> Parts<'a> {
    pub fn applied(&self, egraph: &'a EGraph) -> Option<Applied<'a>> {
        let Step { op, result } = self.step?;
        let facts = self.operands.iter().map(|&class| Context::facts(egraph, class));
        let operands = facts.map(|facts| Operand { ty: &facts.ty, is_constant: facts.constant.is_some() });
        Some(Applied { op, operands: operands.collect(), result })
    }

    /// What folding this e-node would give, if it can be folded.
    pub fn constant(&self, egraph: &'a EGraph) -> Option<Constant> {
        let constants = self.operands.iter().map(|&class| Context::facts(egraph, class).constant);
        let constants: SmallVec<[Constant; 4]> = constants.collect::<Option<_>>()?;
        let (step, operands) = (self.step?, self.applied(egraph)?.operands);
        let is_kept = egraph.analysis.keeps_bytes && fold::widens_bytes(step, &operands);
        fold::predict(step, &operands, &constants).filter(|constant| constant.is_splat || !is_kept)
    }

    pub fn epoch(&self, egraph: &EGraph) -> u32 {
        self.operands.iter().map(|&class| Context::facts(egraph, class).epoch).max().unwrap_or(0)
    }
}

impl Analysis<Term> for Context {
    /// Steps and lists are not tensors, and have no facts.
    type Data = Option<Facts>;

    fn make(egraph: &mut EGraph, term: &Term, id: Id) -> Self::Data {
        let Origin { location, rule } = egraph.analysis.origin;
        egraph.analysis.makers.push(rule);
        Self::remake(egraph, term, id).map(|facts| Facts { location, in_source: rule.is_none(), ..facts })
    }

    fn remake(egraph: &mut EGraph, term: &Term, _: Id) -> Self::Data {
        let (ty, constant, epoch) = match term.head {
            Head::Step(_) | Head::List => return None,
            Head::Opaque(index) => {
                let (ty, epoch) = &egraph.analysis.opaque[index as usize];
                (ty, None, *epoch)
            }
            Head::Op(_) => {
                let parts = Self::parts(egraph, term);
                (&parts.step?.result, parts.constant(egraph), parts.epoch(egraph))
            }
        };
        Some(Facts {
            ty: ty.clone(),
            constant,
            epoch,
            location: Location::Unknown,
            in_source: false,
            demand: None,
            arrangement: None,
            lookup: None,
        })
    }

    fn modify(egraph: &mut EGraph, class: Id) {
        egraph.analysis.modified.push(class);
    }

    fn merge(&mut self, kept: &mut Self::Data, other: Self::Data) -> DidMerge {
        let (Some(kept), Some(other)) = (kept, other) else { return DidMerge(false, false) };
        assert_eq!(kept.ty, other.ty, "a rule equated tensors of different types");
        kept.location = kept.location.min(other.location);
        kept.in_source |= other.in_source;
        kept.demand = kept.demand.take().or(other.demand);
        kept.arrangement = kept.arrangement.take().or(other.arrangement);
        kept.lookup = kept.lookup.take().or(other.lookup);
        egg::merge_max(&mut kept.constant, other.constant) | egg::merge_min(&mut kept.epoch, other.epoch)
    }
}

/// An illegal op's name, with the reason if the target gives one.
pub(crate) fn describe_illegal(op: &Applied, costs: &dyn CostModel) -> String {
    let reason = costs.objection(op).map_or(String::new(), |why| format!(" ({why})"));
    format!("`{}` is not allowed{reason}", op.op.kind().name())
}
