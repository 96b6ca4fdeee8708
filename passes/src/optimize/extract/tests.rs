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

#[test]
fn a_long_move_is_found_beside_a_region_that_is_best_left_alone() {
    const LAYERS: usize = 1000;
    let mut rows = vec![(0, vec![], 0)];
    let mut chain = |first: usize, cost| {
        let below = |class: usize| if class == first { 0 } else { class - 1 };
        rows.extend((first..first + LAYERS).map(|class| (class, vec![below(class)], cost)));
        first + LAYERS - 1
    };
    // A slice of `whole` could go up through all its layers. `shared` is paid for once, but by paths it looks dear.
    let (whole, narrowed) = (chain(1, 100), chain(1 + LAYERS, 10));
    let (shared, private) = (chain(1 + 2 * LAYERS, 100), chain(1 + 3 * LAYERS, 99));
    let [slice, left, right, end] = [1, 2, 3, 4].map(|offset| private + offset);
    rows.extend([(slice, vec![whole], 1), (slice, vec![narrowed], 1)]);
    rows.extend([(left, vec![shared], 1), (left, vec![private], 1), (right, vec![shared], 1)]);
    rows.push((end, vec![left, right], 1));
    assert_eq!(total(&problem(&rows, &[slice, end])), 110 * LAYERS as Cost + 4);
}

#[test]
fn users_switch_together_through_classes_that_nothing_needs_yet() {
    // Each result is a fused kernel, or else a step after a slice of class 3.
    let mut rows = vec![(0, vec![], 0), (1, vec![0], 100), (2, vec![0], 100), (3, vec![0], 120)];
    rows.extend([(4, vec![0], 99), (5, vec![0], 99), (4, vec![3], 1), (5, vec![3], 1)]);
    rows.extend([(1, vec![4], 9), (2, vec![5], 9)]);
    assert_eq!(total(&problem(&rows, &[1, 2])), 140);
}

#[test]
fn a_form_that_is_brought_in_reads_what_is_there_already() {
    // Class 2 is another layout of the shared class 1. Class 4 could repeat the kernel of 1, which is its shortest path.
    let mut rows =
        vec![(0, vec![], 0), (1, vec![0], 1000), (2, vec![1], 50), (3, vec![2], 5), (4, vec![0], 1000)];
    rows.extend([(4, vec![1], 5), (5, vec![2, 3], 5), (6, vec![1, 4], 5), (7, vec![5], 50), (7, vec![6], 0)]);
    assert_eq!(total(&problem(&rows, &[7])), 1010);
}
