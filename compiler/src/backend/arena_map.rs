//! What lies where in the arena, and when.

use tosaka_ir::Program;

use super::link::Linked;

#[derive(Clone, Debug)]
pub struct ArenaMap {
    pub state_bytes: usize,
}

impl ArenaMap {
    pub fn of(_program: &Program, linked: &Linked) -> Self {
        Self { state_bytes: linked.arena.state_bytes }
    }
}
