//! Chooses one form for each needed class, so that the total, with shared values counted once, is low.
//!
//! egg's own extractor prices trees, whose size doubles at each residual connection, and so it both
//! overflows and duplicates shared work. This one *seeds* a choice without cycles, then *refines* it
//! against the true total. It knows nothing of ops, and uses no recursion.

mod cycles;
mod refine;
mod seed;
#[cfg(test)]
mod tests;

use refine::Search;
use smallvec::SmallVec;

pub(crate) type Cost = u128;

/// Classes are numbered from 0. Each root must have some form without a cycle.
pub(crate) struct Problem {
    pub classes: usize,
    pub candidates: Vec<Candidate>,
    pub roots: Vec<usize>,
}

/// One way to compute a class from others.
pub(crate) struct Candidate {
    pub class: usize,
    pub children: SmallVec<[usize; 3]>,
    /// Its own cost, without its children's.
    pub cost: Cost,
    /// Whether it is how the source computes the class.
    pub preferred: bool,
}

/// The index of a candidate for each class that has one.
pub(crate) type Choice = Vec<Option<usize>>;

/// The candidates that can be computed, by class.
struct Links {
    /// The classes that can be computed, children first as far as cycles allow.
    order: Vec<usize>,
    /// The candidates for each class, the most promising first.
    forms: Vec<SmallVec<[usize; 2]>>,
    /// The candidates that have each class as a child, by class and then in that order.
    users: Vec<SmallVec<[usize; 2]>>,
}

/// A candidate for exactly the classes that the roots need.
pub(crate) fn extract(problem: &Problem) -> Choice {
    let seed::Seeds { links, source, cheapest } = seed::seed(problem);
    let components = cycles::components(problem, &links);
    // Refinement only descends. From the source it keeps the source's sharing and never ends up
    // dearer; from the cheapest paths it reaches forms that need many classes to change together.
    let mut searches = [source, cheapest].map(|seed| Search::refine(problem, &links, &components, seed));
    searches.sort_by_key(|search| search.total);
    let [mut best, other] = searches;
    best.adopt(&other.needed());
    best.needed()
}
