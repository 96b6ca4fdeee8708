/* What the driver needs of a machine, on an emulated board. It talks through files, by semihosting.
 * The processor's own file follows, with its clock and the way from reset to `start`. */

/* These take no stack of their own and a fixed number of instructions, so they can stand beside a measured call. */
#define INLINE static inline __attribute__((always_inline))

extern char heap_start[], heap_end[];
extern uint32_t stack_bottom[], stack_top[];
int main(void);

enum { SYS_OPEN = 1, SYS_WRITE0 = 4, SYS_WRITE = 5, SYS_READ = 6, SYS_EXIT_EXTENDED = 0x20 };
static intptr_t semihost(uintptr_t operation, const void *parameters);

__attribute__((noreturn)) static void stop(uintptr_t status) {
    const uintptr_t application_exit = 0x20026;
    for (;;) semihost(SYS_EXIT_EXTENDED, (uintptr_t[]){application_exit, status});
}

static void require(int holds, const char *complaint) {
    if (holds) return;
    semihost(SYS_WRITE0, complaint);
    stop(1);
}

static void say_register(const char *label, uintptr_t value) {
    char digits[2 * sizeof value + 1] = {0};
    for (int i = 2 * sizeof value; i--; value >>= 4) digits[i] = "0123456789abcdef"[value & 15];
    semihost(SYS_WRITE0, label);
    semihost(SYS_WRITE0, digits);
}

static void *allocate(size_t bytes) {
    static char *unused = heap_start;
    char *memory = unused;
    require(bytes <= (size_t)(heap_end - memory), "the model does not fit in the emulated board's memory");
    unused += (bytes + 63) / 64 * 64;
    return memory;
}

static intptr_t request_file, reply_file;

/* The host answers with the number of bytes that it has left over. */
static void transfer(uintptr_t operation, intptr_t file, uintptr_t address, size_t bytes, const char *complaint) {
    while (bytes) {
        size_t left = semihost(operation, (uintptr_t[]){file, address, bytes});
        require(left < bytes, complaint);
        address += bytes - left;
        bytes = left;
    }
}

static void receive(void *data, size_t bytes) {
    transfer(SYS_READ, request_file, (uintptr_t)data, bytes, "cannot read the inputs");
}

static void reply(const void *data, size_t bytes) {
    transfer(SYS_WRITE, reply_file, (uintptr_t)data, bytes, "cannot write the results");
}

#define PAINT 0x5AC3E17Bu

INLINE uint32_t *stack_pointer(void) {
    uint32_t *pointer;
#ifdef __riscv
    __asm__ volatile("mv %0, sp" : "=r"(pointer));
#else
    __asm__ volatile("mov %0, sp" : "=r"(pointer));
#endif
    return pointer;
}

INLINE void paint_stack(void) {
    for (volatile uint32_t *word = stack_bottom, *end = stack_pointer(); word < end; word++) *word = PAINT;
}

INLINE int64_t stack_used(void) {
    volatile uint32_t *word = stack_bottom, *end = stack_pointer();
    while (word < end && *word == PAINT) word++;
    return (end - word) * sizeof *word;
}

/* Every instruction moves the emulator's clock on by the same time, which is several ticks. */
static int64_t instructions_in(uint64_t ticks, uint32_t ticks_per_second) {
    uint64_t nanoseconds =
        ticks / ticks_per_second * 1000000000 + ticks % ticks_per_second * 1000000000 / ticks_per_second;
    return (nanoseconds + (1 << ICOUNT_SHIFT) / 2) >> ICOUNT_SHIFT;
}

__attribute__((noreturn)) static void start(void) {
    enum { read_binary = 1, write_binary = 5 };
    request_file = semihost(SYS_OPEN, (uintptr_t[]){(uintptr_t)REQUEST, read_binary, sizeof REQUEST - 1});
    reply_file = semihost(SYS_OPEN, (uintptr_t[]){(uintptr_t)REPLY, write_binary, sizeof REPLY - 1});
    require(request_file != -1 && reply_file != -1, "cannot open the host's files");
    stop(main());
}
