/* A Cortex-M on one of Arm's MPS boards. */

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYSTICK_CONTROL REGISTER(0xE000E010)
#define SYSTICK_RELOAD REGISTER(0xE000E014)
#define SYSTICK_VALUE REGISTER(0xE000E018)
#define CONFIGURATION REGISTER(0xE000ED14)
#define FAULT_STATUS REGISTER(0xE000ED28)
#define COPROCESSOR_ACCESS REGISTER(0xE000ED88)
#define HUNDREDTHS REGISTER(FPGA_REGISTERS + 0x14)
#define SYSTICK_PERIOD (1 << 24)

static intptr_t semihost(uintptr_t operation, const void *parameters) {
    register uintptr_t result __asm__("r0") = operation;
    register const void *block __asm__("r1") = parameters;
    __asm__ volatile("bkpt 0xab" : "+r"(result) : "r"(block) : "memory");
    return result;
}

/* SysTick counts down and wraps. An interrupt that counted the wraps would add to the instructions and the
 * stack, so the board's count of hundredths of a second tells how many there were. */
typedef struct { uint32_t ticks, hundredths; } moment;

INLINE moment now(void) {
    moment time;
    time.ticks = SYSTICK_VALUE;
    time.hundredths = HUNDREDTHS;
    return time;
}

static int64_t between(moment start, moment end) {
    int64_t part = (start.ticks - end.ticks) % SYSTICK_PERIOD;
    int64_t roughly = (int64_t)(end.hundredths - start.hundredths) * (CLOCK_HERTZ / 100);
    int64_t wraps = (roughly - part + SYSTICK_PERIOD / 2) / SYSTICK_PERIOD;
    return instructions_in(wraps * SYSTICK_PERIOD + part, CLOCK_HERTZ);
}

static void fault(void) {
    say_register("the emulated processor faulted: CFSR is 0x", FAULT_STATUS);
    stop(1);
}

__attribute__((used)) static void set_up(void) {
    enum { floats_and_vectors = 0xF << 20, enabled = 1, processor_clock = 4 };
    void (*volatile proceed)(void) = start; /* Not inlined, since it may save vector registers first. */
    COPROCESSOR_ACCESS |= floats_and_vectors;
#ifdef __ARM_ARCH_6M__
    CONFIGURATION |= 8; /* Unaligned accesses fault. */
#endif
    __asm__ volatile("dsb\n isb" ::: "memory");
    SYSTICK_RELOAD = SYSTICK_PERIOD - 1;
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = enabled | processor_clock;
    proceed();
}

/* The program moves to the process stack pointer, so a handler has a sound one even after an overflow. */
__attribute__((naked)) void boot(void) {
    __asm__(".syntax unified\n mov r0, sp\n msr psp, r0\n movs r0, #2\n msr control, r0\n isb\n bl set_up");
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*handlers[15])(void);
} vectors = {stack_top, {boot, fault, fault, fault, fault, fault, fault, 0, 0, 0, fault, fault, 0, fault, fault}};
