use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub type ParallelFor<'a> = dyn FnMut(usize, &(dyn Fn(usize) + Sync)) + 'a;

/// On a cache line of its own.
#[repr(align(128))]
struct Taken(AtomicU8);

/// Runs each task exactly once, whatever `parallel_for` does, so that safe code cannot make two of them race.
/// A task takes its own `share` of the parts, and then, if that has several, what its neighbours have not begun.
/// The first task's failure is the one that a single thread would have met.
pub fn split<const TASKS: usize>(
    parallel_for: &mut ParallelFor<'_>,
    share: usize,
    part: &(dyn Fn(usize, usize) -> Result<(), Error> + Sync),
) -> Result<(), Error> {
    const FREE: u8 = 0;
    const TAKEN: u8 = u8::MAX;
    let states = [const { AtomicU8::new(FREE) }; TASKS];
    let shares = [const { Taken(AtomicU8::new(0)) }; TASKS];
    let task = |index: usize| {
        if share == 1 {
            return part(index, index);
        }
        for owner in (index..TASKS).chain(0..index).take(4) {
            let next = || usize::from(shares[owner].0.fetch_add(1, Relaxed));
            for taken in core::iter::repeat_with(next).take_while(|&taken| taken < share) {
                part(index, owner * share + taken)?;
            }
        }
        Ok(())
    };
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
