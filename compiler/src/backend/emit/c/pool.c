#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#include "$_pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

/* Waking a thread takes longer than many a kernel, so one that waits spins for this long before it sleeps. */
#define @_SPIN_NANOSECONDS 500000
/* After this many spins, a thread offers its core to any other that has none. */
#define @_SPINS_PER_YIELD 256

/* The caller posts a share of the tasks, and the worker takes it and is then idle again. */
enum { @_IDLE, @_POSTED, @_TAKEN, @_STOPPED };

/* The tasks first, first + stride and so on. A thread always gets the same, and so finds its data in its cache. */
struct $_share {
  $_task *task;
  void *work;
  int first, stride, count;
};

/* One cache line carries all of a hand-over, and no other worker's is fetched along with it. */
struct $_worker {
  _Alignas(128) atomic_int state;
  atomic_int sleepers;
  struct $_share share;
  pthread_mutex_t mutex;
  pthread_cond_t changed;
  pthread_t thread;
};

struct $_pool {
  int helpers;
  struct $_worker workers[];
};

static void $_perform(struct $_share share) {
  for (int index = share.first; index < share.count; index += share.stride) share.task(share.work, index);
}

static void $_relax(void) {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

static int64_t $_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void $_wait_while(struct $_worker *worker, int state) {
  int64_t deadline = 0;
  do {
    for (int spin = 0; spin < @_SPINS_PER_YIELD; spin++) {
      if (atomic_load(&worker->state) != state) return;
      $_relax();
    }
    if (!deadline) deadline = $_nanoseconds() + @_SPIN_NANOSECONDS;
    sched_yield();
  } while ($_nanoseconds() < deadline);

  pthread_mutex_lock(&worker->mutex);
  atomic_fetch_add(&worker->sleepers, 1);
  while (atomic_load(&worker->state) == state) pthread_cond_wait(&worker->changed, &worker->mutex);
  atomic_fetch_sub(&worker->sleepers, 1);
  pthread_mutex_unlock(&worker->mutex);
}

/* All accesses are in one order, so either this sees the sleeper or the sleeper sees the new state. */
static void $_announce(struct $_worker *worker, int state) {
  atomic_store(&worker->state, state);
  if (!atomic_load(&worker->sleepers)) return;
  pthread_mutex_lock(&worker->mutex);
  pthread_cond_broadcast(&worker->changed);
  pthread_mutex_unlock(&worker->mutex);
}

static int $_change(struct $_worker *worker, int from, int to) {
  return atomic_compare_exchange_strong(&worker->state, &from, to);
}

static void *$_serve(void *argument) {
  struct $_worker *worker = argument;
  for (;;) {
    $_wait_while(worker, @_IDLE);
    if ($_change(worker, @_POSTED, @_TAKEN)) {
      $_perform(worker->share);
      $_announce(worker, @_IDLE);
    } else if (atomic_load(&worker->state) == @_STOPPED) {
      return NULL;
    }
  }
}

static int $_start(struct $_worker *worker) {
  atomic_init(&worker->state, @_IDLE);
  atomic_init(&worker->sleepers, 0);
  if (pthread_mutex_init(&worker->mutex, NULL) != 0) return 0;
  if (pthread_cond_init(&worker->changed, NULL) == 0) {
    if (pthread_create(&worker->thread, NULL, $_serve, worker) == 0) return 1;
    pthread_cond_destroy(&worker->changed);
  }
  pthread_mutex_destroy(&worker->mutex);
  return 0;
}

$_pool *$_pool_create(int threads) {
  int helpers = (threads < 1 ? 1 : threads > @_THREADS ? @_THREADS : threads) - 1;
  size_t bytes = sizeof($_pool) + (size_t)helpers * sizeof(struct $_worker);
  void *memory;
  if (posix_memalign(&memory, _Alignof($_pool), bytes) != 0) return NULL;
  $_pool *pool = memory;
  for (pool->helpers = 0; pool->helpers < helpers; pool->helpers++) {
    if ($_start(&pool->workers[pool->helpers])) continue;
    $_pool_destroy(pool);
    return NULL;
  }
  return pool;
}

void $_pool_for(void *context, $_task *task, void *work, int count) {
  $_pool *pool = context;
  int helpers = !pool || count < 1 ? 0 : pool->helpers < count ? pool->helpers : count - 1;
  for (int i = 0; i < helpers; i++) {
    pool->workers[i].share = (struct $_share){task, work, i + 1, helpers + 1, count};
    $_announce(&pool->workers[i], @_POSTED);
  }
  $_perform((struct $_share){task, work, 0, helpers + 1, count});
  for (int i = 0; i < helpers; i++) {
    /* A worker that has not begun by now is asleep or has no core, and is not waited for. */
    struct $_worker *worker = &pool->workers[i];
    if (atomic_load(&worker->state) == @_POSTED && $_change(worker, @_POSTED, @_IDLE))
      $_perform(worker->share);
    else
      $_wait_while(worker, @_TAKEN);
  }
}

void $_pool_destroy($_pool *pool) {
  for (int i = 0; pool && i < pool->helpers; i++) {
    struct $_worker *worker = &pool->workers[i];
    $_announce(worker, @_STOPPED);
    pthread_join(worker->thread, NULL);
    pthread_cond_destroy(&worker->changed);
    pthread_mutex_destroy(&worker->mutex);
  }
  free(pool);
}
