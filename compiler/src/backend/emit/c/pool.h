#ifndef $_POOL_INCLUDED
#define $_POOL_INCLUDED

#include "$.h"

#ifdef __cplusplus
extern "C" {
#endif

/* POSIX threads for $_run_parallel. A pool serves one run at a time. */
typedef struct $_pool $_pool;

/* The calling thread counts as one of `threads`, and more than @_THREADS are never started.
 * Returns NULL if memory or threads have run out. */
$_pool *$_pool_create(int threads);

/* The $_parallel_for whose context is a pool. With a NULL pool, the caller runs every task. */
void $_pool_for(void *pool, $_task *task, void *work, int count);

void $_pool_destroy($_pool *pool);

#ifdef __cplusplus
}
#endif

#endif
