/* The regions RAM and STACK are defined before this text. The emulator loads every section where it runs, into
 * memory that is zero, so there is nothing to copy or clear at reset. Nothing is mapped below the stack. */
ENTRY(boot)
SECTIONS {
  .vectors 0 : { KEEP(*(.vectors)) }
  .text : { *(.text.boot) *(.text .text.*) } > RAM
  .rodata : { *(.rodata .rodata.* .srodata*) } > RAM
  /* The emulator is slow to write to a page that holds code. */
  .data : ALIGN(4096) { *(.data .data.* .sdata*) } > RAM
  .bss : { *(.bss .bss.* .sbss* COMMON) } > RAM
  .heap (NOLOAD) : ALIGN(4096) { heap_start = .; } > RAM
  /DISCARD/ : { *(.ARM.exidx* .eh_frame .note.*) }
}
heap_end = ORIGIN(RAM) + LENGTH(RAM);
stack_bottom = ORIGIN(STACK);
stack_top = ORIGIN(STACK) + LENGTH(STACK);
