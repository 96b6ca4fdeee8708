//! Gives each node of a graph a cell in a grid, with every edge running down.
//!
//! An edge that skips rows runs straight down a track in the gutter beside its source, so it never meets a node.
//! All such edges from one node share their track.

use std::cmp::Reverse;
use std::collections::BTreeSet;

/// More lines side by side than this cannot be followed.
const MOST_TRACKS: usize = 12;

pub struct Grid {
    pub cells: Vec<Cell>,
    /// For each node, the track of its long edges. `None` if it has none, or if there was no room.
    pub tracks: Vec<Option<Track>>,
    /// How many tracks each gutter has. Gutter `n` is left of column `n`, and one more ends the grid.
    pub gutters: Vec<usize>,
    /// Whether some long edge has no track.
    pub has_stubs: bool,
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub row: usize,
    pub column: usize,
}

#[derive(Clone, Copy)]
pub struct Track {
    pub gutter: usize,
    pub index: usize,
}

/// `sources` lists for each node the earlier nodes that it has edges from.
pub fn of(sources: &[&[usize]]) -> Grid {
    let mut users = vec![Vec::new(); sources.len()];
    for (node, sources) in sources.iter().enumerate() {
        sources.iter().for_each(|&source| users[source].push(node));
    }
    let (rows, is_feeder) = rows(sources, &users);
    let columns = columns(sources, &users, &rows, &is_feeder);
    let cells = rows.into_iter().zip(columns).map(|(row, column)| Cell { row, column }).collect();
    with_tracks(cells, &users)
}

/// Each node's row, and whether it is a feeder: a node on a path that starts from nothing and only joins the graph.
///
/// A node goes as high as it can. If it has at most one source that is no feeder, it then sinks to just above its
/// first user, which adds no long edge and keeps the steps of an unrolled loop together.
fn rows(sources: &[&[usize]], users: &[Vec<usize>]) -> (Vec<usize>, Vec<bool>) {
    let (mut rows, mut is_feeder) = (vec![0; sources.len()], vec![false; sources.len()]);
    for (node, own) in sources.iter().enumerate() {
        rows[node] = own.iter().map(|&source| rows[source] + 1).max().unwrap_or(0);
        is_feeder[node] = node > 0
            && !users[node].is_empty()
            && own.len() <= 1
            && own.iter().all(|&source| is_feeder[source]);
    }
    for (node, own) in sources.iter().enumerate().rev() {
        if own.iter().filter(|&&source| !is_feeder[source]).count() <= 1 {
            rows[node] = users[node].iter().map(|&user| rows[user] - 1).min().unwrap_or(rows[node]);
        }
    }
    (rows, is_feeder)
}

/// Row by row, a node goes under the leftmost of its sources, or right of its neighbour. Feeders then go near their users.
fn columns(sources: &[&[usize]], users: &[Vec<usize>], rows: &[usize], is_feeder: &[bool]) -> Vec<usize> {
    let mut columns = vec![0; rows.len()];
    let mut taken = vec![BTreeSet::new(); rows.iter().max().map_or(0, |last| last + 1)];
    let mut main: Vec<usize> = (0..rows.len()).filter(|&node| !is_feeder[node]).collect();
    main.sort_by_key(|&node| rows[node]);
    for row in main.chunk_by(|&one, &next| rows[one] == rows[next]) {
        let wish = |&node: &usize| {
            let placed = || sources[node].iter().filter(|&&source| !is_feeder[source]);
            let just_above = placed().filter(|&&source| rows[source] + 1 == rows[node]);
            let left = placed().map(|&source| columns[source]).min().unwrap_or(0);
            // A branch that starts from a track yields to the path that is already there.
            (just_above.map(|&source| columns[source]).min().unwrap_or(usize::MAX), left, node)
        };
        let mut wishes: Vec<_> = row.iter().map(wish).collect();
        wishes.sort_unstable();
        let mut free = 0;
        for (_, left, node) in wishes {
            columns[node] = if row.len() == 1 { 0 } else { left.max(free) };
            free = columns[node] + 1;
            taken[rows[node]].insert(columns[node]);
        }
    }
    for node in (0..rows.len()).rev().filter(|&node| is_feeder[node]) {
        let first_user = users[node].iter().min_by_key(|&&user| rows[user]);
        let mut column = first_user.map_or(0, |&user| columns[user]);
        while !taken[rows[node]].insert(column) {
            column += 1;
        }
        columns[node] = column;
    }
    columns
}

/// Short edges choose first, and take the tracks nearest their column, so nested edges do not cross.
fn with_tracks(cells: Vec<Cell>, users: &[Vec<usize>]) -> Grid {
    let last_user = |node: usize| {
        users[node].iter().map(|&user| cells[user]).max_by_key(|cell| (cell.row, Reverse(cell.column)))
    };
    let mut long: Vec<(usize, Cell)> =
        (0..cells.len()).filter_map(|node| Some((node, last_user(node)?))).collect();
    long.retain(|&(node, end)| end.row > cells[node].row + 1);
    long.sort_by_key(|&(node, end)| end.row - cells[node].row);

    let gutter_count = cells.iter().map(|cell| cell.column + 2).max().unwrap_or(1);
    // For each gutter and track, the first and last row that each of its edges passes.
    let mut passed: Vec<Vec<BTreeSet<(usize, usize)>>> = vec![Vec::new(); gutter_count];
    let (mut tracks, mut has_stubs) = (vec![None; cells.len()], false);
    for (node, end) in long {
        let (first, last) = (cells[node].row + 1, end.row - 1);
        let is_free = |rows: &BTreeSet<_>| {
            rows.range(..=(last, usize::MAX)).next_back().is_none_or(|&(_, to)| to < first)
        };
        let gutter = cells[node].column + usize::from(end.column > cells[node].column);
        let own = &mut passed[gutter];
        let index = own.iter().position(is_free).unwrap_or(own.len());
        if index == MOST_TRACKS {
            has_stubs = true;
            continue;
        }
        own.resize(own.len().max(index + 1), BTreeSet::new());
        own[index].insert((first, last));
        tracks[node] = Some(Track { gutter, index });
    }
    Grid { cells, tracks, gutters: passed.iter().map(Vec::len).collect(), has_stubs }
}
