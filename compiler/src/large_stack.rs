//! Stack space for the steps that recurse over a model, whatever the size of the caller's stack.

use std::cell::Cell;
use std::{panic, thread};

use rayon::ThreadPoolBuilder;

/// Only the pages that a step touches are ever mapped.
pub(crate) const STACK_BYTES: usize = 256 << 20;

thread_local! {
    static HAS_LARGE_STACK: Cell<bool> = const { Cell::new(false) };
}

/// Runs `step` on a thread of its own, and waits for it. Where none can be started, it runs on this one.
pub(crate) fn on_large_stack<T: Send>(step: impl FnOnce() -> T + Send) -> T {
    let (mut step, mut result) = (Some(step), None);
    run(&mut || result = step.take().map(|step| step()));
    result.expect("the step runs exactly once")
}

/// The same, for a step with parallel iterators. Rayon's global pool would outlast it, and in a forked process the
/// next such step would wait for ever for that pool's threads.
pub(crate) fn on_large_stacks<T: Send>(step: impl FnOnce() -> T + Send) -> T {
    let threads =
        ThreadPoolBuilder::new().stack_size(STACK_BYTES).start_handler(|_| HAS_LARGE_STACK.set(true));
    match threads.build() {
        Ok(pool) => pool.install(step),
        Err(_) => on_large_stack(step),
    }
}

fn run(step: &mut (dyn FnMut() + Send)) {
    let has_run = !HAS_LARGE_STACK.get()
        && thread::scope(|scope| {
            let builder = thread::Builder::new().name("tosaka".into()).stack_size(STACK_BYTES);
            let worker = builder.spawn_scoped(scope, || {
                HAS_LARGE_STACK.set(true);
                step();
            });
            // A panic in a caller's callback goes on in the caller's thread.
            worker.map(|worker| worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload))).is_ok()
        });
    if !has_run {
        step();
    }
}
