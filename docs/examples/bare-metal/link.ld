/* A small part of the MPS2 board's memory. EXTERNAL stands for memory-mapped flash on another chip. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 64K
  EXTERNAL (r) : ORIGIN = 0x00200000, LENGTH = 64K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4K
}

ENTRY(reset)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .weights : { *(.weights) } > EXTERNAL

  /* The stack comes first, so that it cannot grow into the arena. */
  .stack (NOLOAD) : { . += 1536; stack_top = .; } > RAM
  .data : { data_start = .; *(.data*) data_end = .; } > RAM AT > FLASH
  .bss (NOLOAD) : { bss_start = .; *(.bss*) *(COMMON) bss_end = .; } > RAM
}

data_image = LOADADDR(.data);
