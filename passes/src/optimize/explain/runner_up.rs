//! The best other form of one class, while the rest of the program stays as it was chosen.

use std::collections::{HashMap, HashSet};

use super::{Extraction, Form};

/// Limits on the depth of the classes that a runner-up adds, and on the number of classes that the search visits.
const MAX_DEPTH: usize = 64;
const MAX_VISITS: usize = 512;

/// `own` holds the candidates of the chosen form.
pub(super) fn find(extraction: &Extraction, class: usize, own: &[usize]) -> Option<Form> {
    let problem = extraction.problem;
    let chosen = extraction.chosen(class);
    let own_classes: HashSet<usize> =
        own.iter().map(|&candidate| problem.candidates[candidate].class).collect();
    let mut search = Search { extraction, rank: extraction.ranks[class], cheapest: HashMap::new() };
    let own_terms: HashSet<_> = extraction.terms(own).collect();
    let rivals = extraction.candidates[class].iter().filter(|&&rival| rival != chosen);
    let priced = rivals.filter_map(|&rival| {
        search.price(rival, 0)?;
        let mut seen = HashSet::new();
        let cone = extraction.cone(rival, |below| {
            let kept = extraction.choice[below].filter(|_| own_classes.contains(&below));
            kept.or_else(|| Some(search.cheapest.get(&below).copied()??.1)).filter(|_| seen.insert(below))
        });
        // The same ops in other kernels are no other form.
        let is_same = extraction.terms(&cone).collect::<HashSet<_>>() == own_terms;
        (!is_same).then(|| (extra_cost(extraction, class, &cone), cone))
    });
    let (extra, cone) = priced.min_by_key(|(extra, cone)| (*extra, cone.len()))?;
    let cost = own.iter().map(|&candidate| i128::from(extraction.cost(candidate))).sum::<i128>() + extra;
    Some(Form { cost: cost.clamp(0, u64::MAX.into()) as u64, ..extraction.form(&cone) })
}

/// How much the total cost rises if `class` switches to the form `cone`, and classes left unused are dropped.
fn extra_cost(extraction: &Extraction, class: usize, cone: &[usize]) -> i128 {
    let candidates = &extraction.problem.candidates;
    let is_new = |candidate: &&usize| extraction.choice[candidates[**candidate].class] != Some(**candidate);
    let (mut extra, mut uses) = (0, HashMap::new());
    for &candidate in cone.iter().filter(is_new) {
        extra += i128::from(extraction.cost(candidate));
        for &operand in &candidates[candidate].children {
            *uses.entry(operand).or_insert(extraction.uses[operand]) += 1;
        }
    }
    let released = extraction.cone(extraction.chosen(class), |below| {
        let uses = uses.entry(below).or_insert(extraction.uses[below]);
        *uses -= 1;
        extraction.choice[below].filter(|_| *uses == 0)
    });
    extra - released.iter().map(|&candidate| i128::from(extraction.cost(candidate))).sum::<i128>()
}

struct Search<'a> {
    extraction: &'a Extraction<'a>,
    /// Needed classes of this rank and above may depend on the class that is to switch.
    rank: usize,
    /// The price and candidate of classes that are not needed now. `None` while one is being searched.
    cheapest: HashMap<usize, Option<(u64, usize)>>,
}

impl Search<'_> {
    /// The cost of a candidate and all that must be added for it, if it can be used.
    fn price(&mut self, candidate: usize, depth: usize) -> Option<u64> {
        let mut operands = self.extraction.problem.candidates[candidate].children.iter();
        operands.try_fold(self.extraction.cost(candidate), |sum, &class| {
            Some(sum.saturating_add(self.obtain(class, depth + 1)?))
        })
    }

    fn obtain(&mut self, class: usize, depth: usize) -> Option<u64> {
        let extraction = self.extraction;
        if extraction.is_constant(class) {
            return Some(0);
        }
        if extraction.choice[class].is_some() {
            return (extraction.ranks[class] < self.rank).then_some(0);
        }
        if !self.cheapest.contains_key(&class) && depth <= MAX_DEPTH && self.cheapest.len() < MAX_VISITS {
            self.cheapest.insert(class, None);
            let priced = extraction.candidates[class]
                .iter()
                .filter_map(|&candidate| Some((self.price(candidate, depth)?, candidate)));
            let cheapest = priced.min();
            self.cheapest.insert(class, cheapest);
        }
        Some(self.cheapest.get(&class).copied()??.0)
    }
}
