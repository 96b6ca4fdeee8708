//! Ranks the classes, and makes first choices in which every child ranks below its user.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::{Choice, Cost, Links, Problem};

const SIDE_PATH_DIVISOR: Cost = 1 << 10;

pub(super) struct Seeds {
    pub links: Links,
    /// For each class, the least sum of a candidate's own cost and that of its most expensive child. Unlike a
    /// tree's cost, this does not grow exponentially.
    pub cheapest: Choice,
    /// The source's form where there is one, else the cheapest.
    pub source: Choice,
}

/// A class is settled once all its candidates are ready, that is, have only settled children.
/// When a cycle leaves no such class, the cheapest ready candidate settles its own, as in
/// Dijkstra's algorithm, and the candidates that close the cycle are left to refinement.
pub(super) fn seed(problem: &Problem) -> Seeds {
    let mut ranking = Ranking::new(problem);
    while let Some(class) = ranking.complete.pop().or_else(|| Some(ranking.heap.pop()?.0.2)) {
        if ranking.seeds.cheapest[class].is_none() {
            ranking.settle(class);
        }
    }
    ranking.link();
    ranking.seeds
}

struct Ranking<'a> {
    problem: &'a Problem,
    classes: Vec<Class>,
    /// For each candidate, how many of its children are not settled.
    waiting: Vec<usize>,
    /// Classes whose candidates are all ready.
    complete: Vec<usize>,
    /// Classes with some ready candidate, by its path cost. Those that would lose the source's
    /// form by settling now come last.
    heap: BinaryHeap<Reverse<(bool, Cost, usize)>>,
    seeds: Seeds,
}

#[derive(Clone, Default)]
struct Class {
    /// The candidates that have this class as a child, once for each time they do.
    users: SmallVec<[usize; 2]>,
    ready: SmallVec<[usize; 2]>,
    unready: usize,
    awaits_preferred: bool,
    path_cost: Cost,
}

impl<'a> Ranking<'a> {
    fn new(problem: &'a Problem) -> Self {
        let mut classes = vec![Class::default(); problem.classes];
        for (index, candidate) in problem.candidates.iter().enumerate() {
            if !candidate.children.contains(&candidate.class) {
                classes[candidate.class].unready += 1;
                classes[candidate.class].awaits_preferred |= candidate.preferred;
                candidate.children.iter().for_each(|&child| classes[child].users.push(index));
            }
        }
        let waiting = problem.candidates.iter().map(|candidate| candidate.children.len()).collect();
        let none = vec![None; problem.classes];
        let empty = vec![SmallVec::new(); problem.classes];
        let links = Links { order: Vec::new(), forms: empty.clone(), users: empty };
        let seeds = Seeds { links, cheapest: none.clone(), source: none };
        let mut ranking =
            Self { problem, classes, waiting, complete: Vec::new(), heap: BinaryHeap::new(), seeds };
        for (index, candidate) in problem.candidates.iter().enumerate() {
            if candidate.children.is_empty() {
                ranking.make_ready(index);
            }
        }
        ranking
    }

    fn make_ready(&mut self, candidate: usize) {
        let index = self.problem.candidates[candidate].class;
        let class = &mut self.classes[index];
        class.ready.push(candidate);
        class.unready -= 1;
        class.awaits_preferred &= !self.problem.candidates[candidate].preferred;
        if class.unready == 0 {
            self.complete.push(index);
        } else {
            self.heap.push(Reverse((class.awaits_preferred, self.path_cost(candidate), index)));
        }
    }

    fn settle(&mut self, class: usize) {
        let ready = std::mem::take(&mut self.classes[class].ready);
        let cheapest = ready.iter().copied().min_by_key(|&candidate| (self.path_cost(candidate), candidate));
        let preferred =
            ready.iter().copied().filter(|&candidate| self.problem.candidates[candidate].preferred);
        self.seeds.source[class] = preferred.min().or(cheapest);
        self.seeds.cheapest[class] = cheapest;
        self.classes[class].path_cost = cheapest.map_or(0, |candidate| self.path_cost(candidate));
        self.seeds.links.order.push(class);
        for user in std::mem::take(&mut self.classes[class].users) {
            self.waiting[user] -= 1;
            if self.waiting[user] == 0 {
                self.make_ready(user);
            }
        }
    }

    fn link(&mut self) {
        let candidates = &self.problem.candidates;
        let mut computable: Vec<usize> =
            (0..candidates.len()).filter(|&index| self.waiting[index] == 0).collect();
        computable.sort_by_cached_key(|&index| (candidates[index].class, self.path_cost(index)));
        for index in computable {
            self.seeds.links.forms[candidates[index].class].push(index);
            candidates[index].children.iter().for_each(|&child| self.seeds.links.users[child].push(index));
        }
    }

    /// The cheapest child counts a little too, so that of two forms whose dearest children are alike,
    /// the one with a detour on its other path loses.
    fn path_cost(&self, candidate: usize) -> Cost {
        let candidate = &self.problem.candidates[candidate];
        let paths =
            candidate.children.iter().map(|&child| self.classes[child].path_cost).filter(|&cost| cost > 0);
        let (least, most) = (paths.clone().min().unwrap_or(0), paths.max().unwrap_or(0));
        candidate.cost + most - (most - least) / SIDE_PATH_DIVISOR
    }
}
