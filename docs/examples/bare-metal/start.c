/* All that depends on the board, which is QEMU's mps2-an386: start-up, the serial port and stopping. */
#include <stdint.h>
#include <string.h>

#include "board.h"

#define CPACR (*(volatile uint32_t *)0xE000ED88)
#define UART ((volatile struct { uint32_t data, state, control, interrupts, divider; } *)0x40004000)

extern char stack_top[], data_image[], data_start[], data_end[], bss_start[], bss_end[];
int main(void);

void print(const char *text) {
  for (; *text; text++) {
    while (UART->state & 1) {}
    UART->data = (uint8_t)*text;
  }
}

/* Ends the emulator by semihosting, with a status of 0 or 1. */
static _Noreturn void stop(int failed) {
  register uint32_t operation __asm__("r0") = 0x18;
  register uint32_t reason __asm__("r1") = failed ? 0x20023 : 0x20026;
  for (;;) __asm__ volatile("bkpt 0xAB" : : "r"(operation), "r"(reason) : "memory");
}

void reset(void) {
  /* The FPU starts switched off, and a compiler may use its registers even for integers. */
  CPACR |= 0xFu << 20;
  __asm__ volatile("dsb\n\tisb" : : : "memory");
  memcpy(data_start, data_image, (uintptr_t)data_end - (uintptr_t)data_start);
  memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
  UART->divider = 16;
  UART->control = 1;
  stop(main());
}

static void fault(void) {
  print("fault\n");
  stop(1);
}

__attribute__((section(".vectors"), used)) static const struct {
  char *stack;
  void (*reset)(void), (*non_maskable)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, fault, fault};
