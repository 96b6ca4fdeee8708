use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub type ParallelFor<'a> = dyn FnMut(usize, &(dyn Fn(usize) + Sync)) + 'a;

/// Runs each task exactly once, whatever `parallel_for` does, so that safe code cannot make two of them race.
/// The first task's failure is the one that a single thread would have met.
pub fn split<const TASKS: usize>(
    parallel_for: &mut ParallelFor<'_>,
    task: &(dyn Fn(usize) -> Result<(), Error> + Sync),
) -> Result<(), Error> {
    const FREE: u8 = 0;
    const TAKEN: u8 = u8::MAX;
    let states = [const { AtomicU8::new(FREE) }; TASKS];
    let attempt = |index: usize| {
        let Some(state) = states.get(index) else { return };
        if state.load(Relaxed) == FREE && state.compare_exchange(FREE, TAKEN, Relaxed, Relaxed).is_ok() {
            task(index).unwrap_or_else(|error| state.store(error as u8, Relaxed));
        }
    };
    parallel_for(TASKS, &attempt);
    (0..TASKS).for_each(attempt);
    let failure = |state: &AtomicU8| ERRORS.into_iter().find(|&error| error as u8 == state.load(Relaxed));
    states.iter().find_map(failure).map_or(Ok(()), Err)
}
