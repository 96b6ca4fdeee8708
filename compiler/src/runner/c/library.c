/* A model as a shared library with the same entry points as any other. What depends on the model comes before
 * this text. These names have no underscore, so they are none of the model's. */

#define EXPORTED __attribute__((visibility("default")))

/* `buffers` are the inputs, the outputs, the arena and any weights file. */
EXPORTED int tosakaRun(void **buffers, void *pool) {
    (void)pool;
    return RUN(ARGUMENTS);
}

EXPORTED void tosakaReset(void **buffers) {
    (void)buffers;
#if STATEFUL
    MODEL(reset)(MEMORY);
#endif
}

/* Without a pool, the calling thread runs every task. */
EXPORTED void *tosakaStartPool(void) {
#if THREADS
    return MODEL(pool_create)(THREADS);
#else
    return NULL;
#endif
}

EXPORTED void tosakaStopPool(void *pool) {
    (void)pool;
#if THREADS
    if (pool) MODEL(pool_destroy)(pool);
#endif
}
