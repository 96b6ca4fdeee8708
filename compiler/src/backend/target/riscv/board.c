/* A 32-bit RISC-V core on QEMU's `virt` board. */

/* Control registers are read and written by number, since their mnemonics need an extension in -march. */
#define READ(number) __extension__({ \
    uint32_t value; __asm__ volatile(".insn i 0x73, 2, %0, x0, %1" : "=r"(value) : "i"(number)); value; })
#define WRITE(number, value) __asm__ volatile(".insn i 0x73, 1, x0, %0, %1" : : "r"(value), "i"(number))
enum { mcause = 0x342, pmpcfg0 = 0x3A0, pmpaddr0 = 0x3B0, mcycle = 0xB00 - 0x1000, mcycleh = 0xB80 - 0x1000 };

/* The emulator knows this sequence only uncompressed, and within one page. */
static intptr_t semihost(uintptr_t operation, const void *parameters) {
    register uintptr_t result __asm__("a0") = operation;
    register const void *block __asm__("a1") = parameters;
    __asm__ volatile(".balign 16\n.option push\n.option norvc\n slli x0, x0, 0x1f\n ebreak\n srai x0, x0, 7\n.option pop"
                     : "+r"(result) : "r"(block) : "memory");
    return result;
}

/* The cycle counter holds the emulator's nanoseconds. Its high half is read on both sides of the low one. */
typedef struct { uint32_t before, low, after; } moment;

INLINE moment now(void) {
    moment time;
    time.before = READ(mcycleh);
    time.low = READ(mcycle);
    time.after = READ(mcycleh);
    return time;
}

static uint64_t nanoseconds(moment time) { return (uint64_t)(time.low >> 31 ? time.before : time.after) << 32 | time.low; }

static int64_t between(moment start, moment end) {
    return instructions_in(nanoseconds(end) - nanoseconds(start), 1000000000);
}

__attribute__((used)) static void fault(void) {
    say_register("the emulated processor faulted: mcause is 0x", READ(mcause));
    stop(1);
}

/* RAM goes on below the stack, so a locked region with no rights makes an overflow fault. */
__attribute__((used)) static void set_up(void) {
    enum { guard_bytes = 1 << 20, locked = 0x80, power_of_two = 0x18 };
    WRITE(pmpaddr0, ((uintptr_t)stack_bottom - guard_bytes + guard_bytes / 2 - 1) >> 2);
    WRITE(pmpcfg0, locked | power_of_two);
    start();
}

__asm__(".pushsection .text.boot, \"ax\"\n"
        ".global boot\n"
        "boot:\n"
        "  la sp, stack_top\n"
        "  la t0, exception\n  .insn i 0x73, 1, x0, t0, 0x305\n" /* mtvec */
        "  tail set_up\n"
        ".balign 4\n"
        "exception:\n"
        "  la sp, stack_top\n  tail fault\n"
        ".popsection");
