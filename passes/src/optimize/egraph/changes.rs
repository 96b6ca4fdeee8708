//! When each class or one of its near descendants last changed, so that rules search only what is new.

use egg::Id;

use super::EGraph;

/// No pattern has more levels of ops.
const DEEPEST: usize = 5;

#[derive(Default)]
pub(crate) struct Changes {
    /// By class and depth: the last time at which a class at most that far below changed.
    times: Vec<[usize; DEEPEST + 1]>,
    /// Counts the times at which anything changed.
    pub now: usize,
}

impl Changes {
    /// Takes note of what has changed in a clean e-graph since the last call.
    pub fn record(&mut self, egraph: &mut EGraph) {
        let mut level = std::mem::take(&mut egraph.analysis.modified);
        self.now += usize::from(!level.is_empty());
        self.times.resize(egraph.nodes().len(), [0; DEEPEST + 1]);
        for depth in 0..=DEEPEST {
            let mut above = Vec::new();
            for class in level.into_iter().map(|class| egraph.find(class)) {
                let times = &mut self.times[usize::from(class)];
                if times[depth] != self.now {
                    times[depth..].fill(self.now);
                    above.extend(egraph[class].parents());
                }
            }
            level = above;
        }
    }

    pub fn since(&self, time: usize, class: Id, depth: usize) -> bool {
        self.times[usize::from(class)][depth.min(DEEPEST)] > time
    }
}
