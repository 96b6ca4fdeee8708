//! Finds the classes that can be computed from each other, such as a tensor and its transpose.

use super::{Links, Problem};

/// A number for each class, shared only within a strongly connected component. This is Kosaraju's algorithm.
pub(super) fn components(problem: &Problem, links: &Links) -> Vec<usize> {
    let mut is_seen = vec![false; problem.classes];
    let mut finished = Vec::with_capacity(problem.classes);
    let mut stack: Vec<(usize, bool)> = (0..problem.classes).map(|class| (class, false)).collect();
    while let Some((class, is_done)) = stack.pop() {
        if is_done {
            finished.push(class);
        } else if !std::mem::replace(&mut is_seen[class], true) {
            stack.push((class, true));
            let children = links.forms[class].iter().flat_map(|&form| &problem.candidates[form].children);
            stack.extend(children.map(|&child| (child, false)));
        }
    }

    let mut components = vec![usize::MAX; problem.classes];
    let mut stack = Vec::new();
    for &leader in finished.iter().rev() {
        stack.push(leader);
        while let Some(class) = stack.pop() {
            if components[class] == usize::MAX {
                components[class] = leader;
                stack.extend(links.users[class].iter().map(|&user| problem.candidates[user].class));
            }
        }
    }
    components
}
