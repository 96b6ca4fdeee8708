
/* Gives a task the next part of its own share, and then what its neighbours have not begun. At the end, it gives -1. */
static int $_claim(struct $_work *work, int task, int *passed, int tasks, int share) {
  for (; *passed < tasks && *passed < 4; ++*passed) {
    int owner = (task + *passed) % tasks;
    int taken = __atomic_fetch_add(&work->shares[owner].taken, 1, __ATOMIC_RELAXED);
    if (taken < share) return owner * share + taken;
  }
  return -1;
}
