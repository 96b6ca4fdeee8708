//! Local search on the true total: switch one class to another form, all the users of one, or a whole region to
//! what another search made of it, and keep that if it pays.

use smallvec::{SmallVec, smallvec};

use super::{Candidate, Choice, Cost, Links, Problem};

/// Refinement is stable after three or four sweeps. This bounds the time if it is not.
const MAX_SWEEPS: usize = 8;
/// The most classes that one switch may bring in or search for a cycle, which keeps a sweep linear.
const MAX_REVIVED: usize = 128;
/// The most ops between a shared value that is brought in and the needed classes that it serves.
const MAX_DETOUR: usize = 4;

pub(super) struct Search<'a> {
    problem: &'a Problem,
    links: &'a Links,
    /// A cycle can only form among classes that have the same number here.
    components: &'a [usize],
    /// It never has a cycle, even among the classes that are not needed.
    choice: Choice,
    /// How often each class is a root, or a child of a needed class's choice.
    uses: Vec<usize>,
    /// The cost of the needed classes.
    pub total: Cost,
    /// Classes with their earlier use counts, for undoing a switch.
    journal: Vec<(usize, usize)>,
    /// Likewise, with their earlier choices.
    switched: Vec<(usize, Option<usize>)>,
    stack: Vec<usize>,
}

impl<'a> Search<'a> {
    /// Descends from `choice` until no small switch pays.
    pub fn refine(problem: &'a Problem, links: &'a Links, components: &'a [usize], choice: Choice) -> Self {
        let uses = vec![0; problem.classes];
        let (journal, switched, stack) = Default::default();
        let mut search =
            Search { problem, links, components, choice, uses, total: 0, journal, switched, stack };
        search.reference(&problem.roots, usize::MAX);
        let mut has_reseeded = false;
        for _ in 0..MAX_SWEEPS {
            let before = search.total;
            search.sweep();
            if search.total == before && std::mem::replace(&mut has_reseeded, true) {
                break;
            }
            if has_reseeded {
                search.reseed();
            }
        }
        search
    }

    /// The choice, for the classes that are needed.
    pub fn needed(&self) -> Choice {
        self.choice.iter().zip(&self.uses).map(|(choice, &uses)| choice.filter(|_| uses > 0)).collect()
    }

    /// Takes over each connected region in which `other` differs and is cheaper. Such a move may be of any size.
    pub fn adopt(&mut self, other: &Choice) {
        let (own, problem, links) = (self.needed(), self.problem, self.links);
        let owner = |candidate: usize| problem.candidates[candidate].class;
        let mut differs: Vec<bool> = own.iter().zip(other).map(|(own, other)| own != other).collect();
        let mut stack = Vec::new();
        for &start in &links.order {
            let mut region = Vec::new();
            stack.push(start);
            while let Some(class) = stack.pop() {
                if std::mem::take(&mut differs[class]) {
                    region.extend(other[class]);
                    let forms = own[class].into_iter().chain(other[class]);
                    stack.extend(forms.flat_map(|form| &problem.candidates[form].children));
                    let is_chosen =
                        |&&user: &&usize| [own[owner(user)], other[owner(user)]].contains(&Some(user));
                    stack.extend(links.users[class].iter().filter(is_chosen).map(|&user| owner(user)));
                }
            }
            // Unused classes switch first, so that they come in with their new forms.
            region.sort_by_key(|&form| self.uses[owner(form)] > 0);
            self.attempt(&region, usize::MAX);
        }
    }

    /// Gives each unused class the form that adds least to what is needed now. A seed's form, which pays for its whole
    /// path, may repeat a kernel that is there already.
    fn reseed(&mut self) {
        let mut added = vec![None; self.problem.classes];
        for &class in &self.links.order {
            if self.uses[class] > 0 {
                added[class] = Some(0);
                continue;
            }
            let price = |&form: &usize| {
                let candidate = &self.problem.candidates[form];
                let below = |&child: &usize| if self.uses[child] > 0 { Some(0) } else { added[child] };
                let dearest =
                    candidate.children.iter().try_fold(0, |most, child| Some(below(child)?.max(most)))?;
                (!self.may_close_cycle(candidate)).then_some((candidate.cost + dearest, form))
            };
            if let Some((cost, form)) = self.links.forms[class].iter().filter_map(price).min() {
                (added[class], self.choice[class]) = (Some(cost), Some(form));
            }
        }
    }

    fn sweep(&mut self) {
        let links = self.links;
        // From the roots down, so that a chain which is computed twice is dropped whole, before its
        // links can make themselves useful one by one.
        for &class in links.order.iter().rev() {
            if self.uses[class] > 0 {
                links.forms[class].iter().for_each(|&candidate| self.attempt(&[candidate], MAX_REVIVED));
            }
        }
        // A shared value is paid for once, so only its first user or its last one sees the cost.
        for &class in &links.order {
            let together =
                if self.uses[class] == 0 { self.routes_through(class) } else { self.routes_around(class) };
            if together.iter().filter(|&&form| self.uses[self.owner(form)] > 0).count() > 1 {
                self.attempt(&together, MAX_REVIVED);
            }
        }
    }

    /// Candidates with which the nearest needed classes above the unused `class` all come to depend on it.
    fn routes_through(&self, class: usize) -> SmallVec<[usize; 8]> {
        let (mut forms, mut level) = (SmallVec::<[usize; 8]>::new(), smallvec![class]);
        for depth in 0..MAX_DETOUR {
            let first = forms.len();
            for &user in level.iter().flat_map(|&below: &usize| &self.links.users[below]) {
                let owner = self.owner(user);
                let is_new = forms.iter().rev().take(MAX_REVIVED).all(|&form| self.owner(form) != owner);
                // Beyond its own users, what can be computed from it and back is only another layout of it.
                if is_new && (depth == 0 || self.components[owner] != self.components[class]) {
                    forms.push(user);
                }
            }
            let above = forms[first..].iter().map(|&form| self.owner(form));
            level = above.filter(|&owner| self.uses[owner] == 0).collect::<SmallVec<[usize; 8]>>();
            if forms.len() < 2 || forms.len() > MAX_REVIVED {
                break;
            }
        }
        forms
    }

    /// Candidates that leave `class` unused.
    fn routes_around(&self, class: usize) -> SmallVec<[usize; 8]> {
        let is_current =
            |&&user: &&usize| self.uses[self.owner(user)] > 0 && self.choice[self.owner(user)] == Some(user);
        let avoids = |form: &usize| !self.problem.candidates[*form].children.contains(&class);
        let other_form = |&user: &usize| self.links.forms[self.owner(user)].iter().copied().find(avoids);
        let mut forms: SmallVec<_> =
            self.links.users[class].iter().filter(is_current).filter_map(other_form).collect();
        forms.dedup();
        forms
    }

    fn owner(&self, candidate: usize) -> usize {
        self.problem.candidates[candidate].class
    }

    /// Switches to each of `candidates` where possible, and undoes the switches unless the total cost fell.
    fn attempt(&mut self, candidates: &[usize], most_revived: usize) {
        let before = self.total;
        self.journal.clear();
        self.switched.clear();
        if candidates.iter().all(|&candidate| self.switch(candidate, most_revived)) && self.total < before {
            return;
        }
        self.total = before;
        self.journal.iter().rev().for_each(|&(class, uses)| self.uses[class] = uses);
        self.switched.iter().rev().for_each(|&(class, choice)| self.choice[class] = choice);
    }

    /// Gives false if it stopped halfway.
    fn switch(&mut self, candidate: usize, most_revived: usize) -> bool {
        let new = &self.problem.candidates[candidate];
        if self.choice[new.class] == Some(candidate) || self.may_close_cycle(new) {
            return true;
        }
        if self.uses[new.class] > 0 {
            // Referencing first keeps what both forms share from being released and found again.
            if !self.reference(&new.children, most_revived) {
                return false;
            }
            let old = self.chosen(new.class);
            self.release(&old.children);
            self.total = self.total + new.cost - old.cost;
        }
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
