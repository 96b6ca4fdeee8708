/* What the driver needs of a machine, from an operating system. It talks through standard input and output. */

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void require(int holds, const char *complaint) {
    if (holds) return;
    fprintf(stderr, "%s\n", complaint);
    exit(1);
}

static void *allocate(size_t bytes) {
    void *memory = NULL;
    require(posix_memalign(&memory, 64, bytes ? bytes : 1) == 0, "out of memory");
    return memory;
}

static void receive(void *data, size_t bytes) {
    require(fread(data, 1, bytes, stdin) == bytes, "cannot read the inputs");
}

static void reply(const void *data, size_t bytes) {
    require(fwrite(data, 1, bytes, stdout) == bytes, "cannot write the results");
}

typedef int64_t moment;

static moment now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static int64_t between(moment start, moment end) { return end - start; }

/* The stack is measured only on a board. */
static void paint_stack(void) {}
static int64_t stack_used(void) { return 0; }
