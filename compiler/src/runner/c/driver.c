/* The program around a model. What depends on the model or on the machine comes before this text.
 *
 * It receives three 64-bit numbers: CALLS, SAMPLES and REPEATS. For each call, it receives the inputs and
 * measures SAMPLES times REPEATS runs. It replies with a `record` for each sample, and then with the outputs.
 * It stops after a status that is not 0. What elapses is nanoseconds, or on an emulated board instructions.
 *
 * A profiled program follows each sample with as many runs that measure every kernel, and adds `laps`
 * and the times of the peaks. */

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "tosaka runs models only on little-endian machines"
#endif

struct record { int64_t status, elapsed, stack_bytes; };

#if THREADS
static MODEL(pool) *pool;
#endif

/* The inputs, the outputs and the arena. */
static void *buffers[inputs + outputs + 1];

#ifdef PROFILED
/* After the kernels' laps come an empty one, which measures the clock, and one that only starts it. */
enum { lap_of_nothing = kernels, lap_to_start, lap_count };
static struct { int64_t elapsed, count; } laps[lap_count];
static moment lap_start;

extern __typeof__(RUN) MODEL(run_timed);

__attribute__((noinline)) void MODEL(lap)(int kernel) {
    laps[kernel].elapsed += between(lap_start, now());
    laps[kernel].count++;
    lap_start = now();
}

static int take_laps(long repeats) {
    int status = 0;
    __builtin_memset(laps, 0, sizeof laps);
    for (long i = 0; i < repeats && !status; i++) {
        MODEL(lap)(lap_to_start);
        MODEL(lap)(lap_of_nothing);
        status = MODEL(run_timed)(ARGUMENTS);
    }
    return status;
}
#endif

#ifdef PEAKS
void MODEL(peak)(int which, void *memory);

static void reply_with_peaks(void) {
    static _Alignas(64) char operands[peak_bytes];
    int64_t elapsed[PEAKS];
    for (int which = 0; which < PEAKS; which++) {
        /* As floats these bytes are normal numbers, and so are their products. */
        __builtin_memset(operands, 0x3C, sizeof operands);
        moment start = now();
        MODEL(peak)(which, operands);
        elapsed[which] = between(start, now());
    }
    reply(elapsed, sizeof elapsed);
}
#endif

static struct record measure(long repeats) {
    int status;
    paint_stack();
    moment start = now();
    do status = RUN(ARGUMENTS);
    while (!status && --repeats);
    moment end = now();
    int64_t stack_bytes = stack_used();
    return (struct record){status, between(start, end), stack_bytes};
}

static int serve(long samples, long repeats) {
    for (int i = 0; i < inputs; i++) receive(buffers[i], sizes[i]);
    while (samples--) {
        struct record record = measure(repeats);
#ifdef PROFILED
        if (!record.status) record.status = take_laps(repeats);
#endif
        reply(&record, sizeof record);
        if (record.status) return 0;
#ifdef PROFILED
        reply(laps, lap_to_start * sizeof *laps);
#endif
#ifdef PEAKS
        reply_with_peaks();
#endif
    }
    for (int i = inputs; i < inputs + outputs; i++) reply(buffers[i], sizes[i]);
    return 1;
}

int main(void) {
    struct { int64_t calls, samples, repeats; } request;
    receive(&request, sizeof request);
    /* Filling the memory maps its pages before anything is timed, and exposes code that expects zeros. */
    for (int i = inputs + outputs; i >= 0; i--) {
#if defined(OFFSETS) && !defined(PROFILED)
        /* As on a device, the inputs and outputs lie in the arena. A run overwrites them, so it cannot be repeated. */
        static const size_t offsets[] = {OFFSETS 0};
        if (i < inputs + outputs && request.samples == 1 && request.repeats == 1) {
            buffers[i] = (char *)buffers[inputs + outputs] + offsets[i];
            continue;
        }
#endif
        buffers[i] = __builtin_memset(allocate(sizes[i]), 0xA5, sizes[i]);
    }
#if STATEFUL
    MODEL(reset)(MEMORY);
#endif
#if THREADS
    pool = MODEL(pool_create)(THREADS);
    require(pool != NULL, "cannot start the threads");
#endif
    while (request.calls-- && serve(request.samples, request.repeats)) {}
#if THREADS
    MODEL(pool_destroy)(pool);
#endif
    return 0;
}
