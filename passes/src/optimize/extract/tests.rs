use super::*;

/// Each row is a class, its children and its cost. The first row of a class is the source's.
fn problem(rows: &[(usize, Vec<usize>, Cost)], roots: &[usize]) -> Problem {
    let classes = rows.iter().map(|row| row.0 + 1).max().unwrap_or(0);
    let mut is_new = vec![true; classes];
    let candidates = rows.iter().map(|(class, children, cost)| Candidate {
        class: *class,
        children: children[..].into(),
        cost: *cost,
        preferred: std::mem::take(&mut is_new[*class]),
    });
    Problem { classes, candidates: candidates.collect(), roots: roots.to_vec() }
}

fn total(problem: &Problem) -> Cost {
    extract(problem).into_iter().flatten().map(|candidate| problem.candidates[candidate].cost).sum()
}

#[test]
fn every_block_of_a_deep_residual_chain_takes_its_cheaper_form() {
    const BLOCKS: usize = 50_000;
    let mut rows = vec![(0, vec![], 0)];
    for input in (0..2 * BLOCKS).step_by(2) {
        rows.push((input + 1, vec![input], 100));
        rows.push((input + 1, vec![input], 60));
        rows.push((input + 2, vec![input, input + 1], 1));
    }
    assert_eq!(total(&problem(&rows, &[2 * BLOCKS])), 61 * BLOCKS as Cost);
}

#[test]
fn a_shared_value_is_not_fused_into_its_users_but_an_unshared_one_is() {
    let rows = [
        (0, vec![], 0),
        (1, vec![0], 100),
        (2, vec![1], 10),
        (2, vec![0], 95),
        (3, vec![1], 10),
        (3, vec![0], 95),
        (4, vec![3], 100),
        (5, vec![4], 10),
        (5, vec![3], 95),
    ];
    assert_eq!(total(&problem(&rows, &[2, 5])), 100 + 10 + 10 + 95);
}

#[test]
fn users_that_only_gain_together_switch_together() {
    let rows = [
        (0, vec![], 0),
        (1, vec![0], 100),
        (2, vec![1], 1),
        (3, vec![1], 1),
        (4, vec![0], 50),
        (2, vec![4], 1),
        (3, vec![4], 1),
    ];
    assert_eq!(total(&problem(&rows, &[2, 3])), 52);
}

#[test]
fn a_free_cycle_is_never_chosen() {
    let rows = [(0, vec![], 0), (1, vec![0], 9), (1, vec![1], 0), (1, vec![2], 0), (2, vec![1], 0)];
    assert_eq!(extract(&problem(&rows, &[2])), [Some(0), Some(1), Some(4)]);
}

#[test]
fn a_form_whose_child_cannot_be_computed_is_ignored() {
    let rows = [(0, vec![], 0), (2, vec![0], 9), (2, vec![1], 0)];
    assert_eq!(extract(&problem(&rows, &[2])), [Some(0), None, Some(1)]);
}
