/* Reads one digit, on a PC or on the board. */
#include "board.h"
#include "digits.h"

static _Alignas(DIGITS_ARENA_ALIGNMENT) uint8_t arena[DIGITS_ARENA_BYTES];

int main(void) {
  static const uint8_t rows[8] = {0x3E, 0x06, 0x04, 0x3E, 0x08, 0x18, 0x10, 0x30};
  int8_t image[DIGITS_INPUT_0_ELEMENTS];
  int32_t digit;

  for (int i = 0; i < DIGITS_INPUT_0_ELEMENTS; i++) image[i] = rows[i / 8] << i % 8 & 0x80 ? 127 : -128;
  if (digits_run(arena, image, &digit) != 0) return 1;

  print("the digit is ");
  print((char[]){(char)('0' + digit), '\n', 0});
  return 0;
}
