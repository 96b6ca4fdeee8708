# `make run` compiles the digits model, builds the firmware around it and runs that under QEMU.
TOSAKA ?= tosaka
BUILD ?= build
MODEL = ../digits/model.mlir
CFLAGS = -mcpu=cortex-m4 -mfloat-abi=hard -O2 -Wall -Wextra -Werror

$(BUILD)/firmware.elf: start.c main.c board.h link.ld $(BUILD)/digits.c
	arm-none-eabi-gcc $(CFLAGS) -I$(BUILD) -nostartfiles -T link.ld -Wl,--print-memory-usage $(filter %.c,$^) -o $@

$(BUILD)/digits.c: $(MODEL) Makefile
	"$(TOSAKA)" compile $< -o $(BUILD) --name digits --target cortex-m4 --max-ram 2K --weights-section .weights

run: $(BUILD)/firmware.elf
	qemu-system-arm -machine mps2-an386 -display none -monitor none -serial stdio -semihosting -kernel $<

.PHONY: run
