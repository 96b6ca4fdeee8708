//! Local search on the true total: switch one class to another form, or all the users of one, and keep
//! that if it pays.

use smallvec::SmallVec;

use super::{Candidate, Choice, Cost, Links, Problem};

/// Refinement is stable after two or three sweeps. This bounds the time if it is not.
const MAX_SWEEPS: usize = 8;
/// The most classes that one switch may bring in or search for a cycle, which keeps a sweep linear.
const MAX_REVIVED: usize = 256;

/// The total, and the choice for the classes that it needs.
pub(super) fn refine(
    problem: &Problem,
    links: &Links,
    components: &[usize],
    choice: Choice,
) -> (Cost, Choice) {
    let uses = vec![0; problem.classes];
    let (journal, switched, stack) = Default::default();
    let mut search = Search { problem, links, components, choice, uses, total: 0, journal, switched, stack };
    search.reference(&problem.roots, usize::MAX);
    for _ in 0..MAX_SWEEPS {
        let before = search.total;
        // From the roots down, so that a chain which is computed twice is dropped whole, before its
        // links can make themselves useful one by one.
        for &class in links.order.iter().rev() {
            links.forms[class].iter().for_each(|&candidate| search.attempt(&[candidate]));
        }
        for &class in &links.order {
            let together = search.switch_of_users(class);
            if together.len() > 1 {
                search.attempt(&together);
            }
        }
        if search.total == before {
            break;
        }
    }
    let needed = search.choice.iter().zip(&search.uses).map(|(choice, &uses)| choice.filter(|_| uses > 0));
    (search.total, needed.collect())
}

struct Search<'a> {
    problem: &'a Problem,
    links: &'a Links,
    /// A cycle can only form among classes that have the same number here.
    components: &'a [usize],
    /// It never has a cycle, even among the classes that are not needed.
    choice: Choice,
    /// How often each class is a root, or a child of a needed class's choice.
    uses: Vec<usize>,
    /// The cost of the needed classes.
    total: Cost,
    /// Classes with their earlier use counts, for undoing a switch.
    journal: Vec<(usize, usize)>,
    /// Likewise, with their earlier choices.
    switched: Vec<(usize, Option<usize>)>,
    stack: Vec<usize>,
}

impl<'a> Search<'a> {
    /// If `class` is unused, candidates that make every possible user read it. Otherwise, candidates that leave it
    /// unused.
    /// A shared value is paid for once, so only its first user or its last one sees the cost.
    fn switch_of_users(&self, class: usize) -> SmallVec<[usize; 4]> {
        let owner = |candidate: usize| self.problem.candidates[candidate].class;
        let users = self.links.users[class].iter().copied().filter(|&user| self.uses[owner(user)] > 0);
        let mut forms: SmallVec<[usize; 4]> = if self.uses[class] == 0 {
            users.collect()
        } else {
            let avoids = |form: &usize| !self.problem.candidates[*form].children.contains(&class);
            let current = users.filter(|&user| self.choice[owner(user)] == Some(user));
            current.filter_map(|user| self.links.forms[owner(user)].iter().copied().find(avoids)).collect()
        };
        forms.dedup_by_key(|form| owner(*form));
        forms
    }

    /// Switches to each of `candidates` where possible, and undoes the switches unless the total cost fell.
    fn attempt(&mut self, candidates: &[usize]) {
        let before = self.total;
        self.journal.clear();
        self.switched.clear();
        if candidates.iter().all(|&candidate| self.switch(candidate)) && self.total < before {
            return;
        }
        self.total = before;
        self.journal.iter().rev().for_each(|&(class, uses)| self.uses[class] = uses);
        self.switched.iter().rev().for_each(|&(class, choice)| self.choice[class] = choice);
    }

    /// Gives false if it stopped halfway.
    fn switch(&mut self, candidate: usize) -> bool {
        let new = &self.problem.candidates[candidate];
        if self.uses[new.class] == 0 || self.choice[new.class] == Some(candidate) || self.may_close_cycle(new)
        {
            return true;
        }
        // Referencing first keeps what both forms share from being released and found again.
        if !self.reference(&new.children, MAX_REVIVED) {
            return false;
        }
        let old = self.chosen(new.class);
        self.release(&old.children);
        self.total = self.total + new.cost - old.cost;
        self.switched.push((new.class, self.choice[new.class].replace(candidate)));
        true
    }

    fn may_close_cycle(&self, new: &Candidate) -> bool {
        let is_near = |class: &usize| self.components[*class] == self.components[new.class];
        let mut stack: SmallVec<[usize; 8]> = new.children.iter().copied().filter(is_near).collect();
        for _ in 0..MAX_REVIVED {
            match stack.pop() {
                None => return false,
                Some(class) if class == new.class => break,
                Some(class) => stack.extend(self.chosen(class).children.iter().copied().filter(is_near)),
            }
        }
        true
    }

    /// Adds a use to each class. Gives up, with false, once over `limit` classes have become needed.
    fn reference(&mut self, classes: &[usize], limit: usize) -> bool {
        self.stack.extend(classes);
        let mut revived = 0;
        while let Some(class) = self.stack.pop() {
            self.journal.push((class, self.uses[class]));
            self.uses[class] += 1;
            if self.uses[class] == 1 {
                revived += 1;
                if revived > limit {
                    self.stack.clear();
                    return false;
                }
                self.total += self.chosen(class).cost;
                self.stack.extend(&self.chosen(class).children);
            }
        }
        true
    }

    fn release(&mut self, classes: &[usize]) {
        self.stack.extend(classes);
        while let Some(class) = self.stack.pop() {
            self.journal.push((class, self.uses[class]));
            self.uses[class] -= 1;
            if self.uses[class] == 0 {
                self.total -= self.chosen(class).cost;
                self.stack.extend(&self.chosen(class).children);
            }
        }
    }

    fn chosen(&self, class: usize) -> &'a Candidate {
        &self.problem.candidates[self.choice[class].expect("roots and the children of moves are settled")]
    }
}
