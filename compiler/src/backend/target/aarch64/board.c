/* An AArch64 processor on QEMU's `virt` board. The compiler is one for Linux, so this also stands in for the
 * parts of its C library that a model or libm uses. */

#define READ(name) __extension__({ uint64_t value; __asm__ volatile("mrs %0, " name : "=r"(value)); value; })
#define WRITE(name, value) __asm__ volatile("msr " name ", %0\n isb" : : "r"((uint64_t)(value)) : "memory")

static intptr_t semihost(uintptr_t operation, const void *parameters) {
    register uintptr_t result __asm__("x0") = operation;
    register const void *block __asm__("x1") = parameters;
    __asm__ volatile("hlt 0xf000" : "+r"(result) : "r"(block) : "memory");
    return result;
}

typedef uint64_t moment;

INLINE moment now(void) { return READ("cntvct_el0"); }

static int64_t between(moment start, moment end) { return instructions_in(end - start, READ("cntfrq_el0")); }

__attribute__((used)) static void fault(void) {
    say_register("the emulated processor faulted: ESR is 0x", READ("esr_el1"));
    stop(1);
}

__attribute__((used)) static void set_up(void) {
    /* Only mapped memory takes unaligned accesses. Of four gigabytes, the second is RAM and maps to itself. */
    enum { block = 1, accessed = 1 << 10, write_back = 0xFF, addresses_of_32_bits = 32, no_high_half = 1 << 23 };
    enum { mapping = 1, caching = 4, alignment_checks = 2 };
    static const _Alignas(4096) uint64_t gigabytes[4] = {0, 1 << 30 | accessed | block};
    static _Alignas(64) char thread_locals[256];
    WRITE("tpidr_el0", thread_locals);
    WRITE("mair_el1", write_back);
    WRITE("tcr_el1", addresses_of_32_bits | no_high_half);
    WRITE("ttbr0_el1", gigabytes);
    WRITE("sctlr_el1", (READ("sctlr_el1") | mapping | caching) & ~(uint64_t)alignment_checks);
    start();
}

__asm__(".pushsection .text.boot, \"ax\"\n"
        ".balign 2048\n"
        "exceptions:\n"
        ".rept 16\n"
        "  .balign 128\n  ldr x0, =stack_top\n  mov sp, x0\n  b fault\n"
        ".endr\n"
        ".global boot\n"
        "boot:\n"
        "  ldr x0, =stack_top\n  mov sp, x0\n"
        "  adr x0, exceptions\n  msr vbar_el1, x0\n"
        "  mov x0, #3 << 20\n  msr cpacr_el1, x0\n  isb\n" /* Floats and vectors may be used. */
        "  b set_up\n"
        ".ltorg\n"
        ".popsection");

__thread int errno;
uintptr_t __stack_chk_guard;

void __stack_chk_fail(void) { require(0, "the stack was overwritten"); }

/* The processor was chosen to have the target's features. */
unsigned long getauxval(unsigned long type) {
    (void)type;
    return ~0ul;
}

/* The accesses are volatile so that the compiler does not turn these loops into calls of themselves. */
typedef uint8_t sixteen_bytes __attribute__((vector_size(16), aligned(1), may_alias));
typedef volatile sixteen_bytes chunk;

void *memcpy(void *to, const void *from, size_t bytes) {
    volatile uint8_t *target = to;
    const volatile uint8_t *source = from;
    for (; bytes >= 16; bytes -= 16, target += 16, source += 16) *(chunk *)target = *(const chunk *)source;
    while (bytes--) *target++ = *source++;
    return to;
}

void *memmove(void *to, const void *from, size_t bytes) {
    void *(*volatile forwards)(void *, const void *, size_t) = memcpy;
    if ((uintptr_t)to - (uintptr_t)from >= bytes) return forwards(to, from, bytes);
    volatile uint8_t *target = (uint8_t *)to + bytes;
    const volatile uint8_t *source = (const uint8_t *)from + bytes;
    for (; bytes >= 16; bytes -= 16) *(chunk *)(target -= 16) = *(const chunk *)(source -= 16);
    while (bytes--) *--target = *--source;
    return to;
}

void *memset(void *to, int value, size_t bytes) {
    volatile uint8_t *target = to;
    for (; bytes >= 16; bytes -= 16, target += 16) *(chunk *)target = (sixteen_bytes){0} + (uint8_t)value;
    while (bytes--) *target++ = value;
    return to;
}
