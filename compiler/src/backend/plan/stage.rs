//! The control flow around a model's kernels.

use super::PlannedKernel;
use crate::backend::view::{Storage, View};

/// `Place` says where a condition is.
#[derive(Clone)]
pub enum Stage<Job, Place = View> {
    Run(Job),
    If { condition: Place, then: Vec<Self>, otherwise: Vec<Self> },
    While { test: Vec<Self>, condition: Place, body: Vec<Self> },
}

impl<Job, Place> Stage<Job, Place> {
    /// In the order in which they are written.
    pub fn jobs(&self) -> Vec<&Job> {
        match self {
            Self::Run(job) => vec![job],
            Self::If { then: first, otherwise: second, .. }
            | Self::While { test: first, body: second, .. } => {
                first.iter().chain(second).flat_map(Self::jobs).collect()
            }
        }
    }
}

impl Stage<PlannedKernel> {
    pub fn map<Job>(&self, change: &mut dyn FnMut(&PlannedKernel) -> Job) -> Stage<Job> {
        let mut all = |stages: &[Self]| stages.iter().map(|stage| stage.map(change)).collect();
        match self {
            Self::Run(planned) => Stage::Run(change(planned)),
            Self::If { condition, then, otherwise } => {
                Stage::If { condition: condition.clone(), then: all(then), otherwise: all(otherwise) }
            }
            Self::While { test, condition, body } => {
                Stage::While { test: all(test), condition: condition.clone(), body: all(body) }
            }
        }
    }

    /// Each use of a buffer that is not constant, with whether it writes.
    pub fn uses(&self) -> Vec<(&Storage, bool)> {
        match self {
            Self::Run(planned) => planned.row_group.uses().collect(),
            Self::If { condition, then: first, otherwise: second }
            | Self::While { condition, test: first, body: second } => {
                let inside = first.iter().chain(second).flat_map(Self::uses);
                inside.chain((!condition.is_constant()).then_some((&condition.source, false))).collect()
            }
        }
    }
}
