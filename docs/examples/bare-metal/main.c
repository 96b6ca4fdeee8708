/* Reads one digit. The arena holds the input and the output too, so the model needs no other RAM but stack. */
#include "board.h"
#include "digits.h"

static _Alignas(DIGITS_ARENA_ALIGNMENT) uint8_t arena[DIGITS_ARENA_BYTES];

/* In place of a sensor. */
static const char drawing[DIGITS_INPUT_0_ELEMENTS + 1] =
    "..####.."
    ".....#.."
    "....##.."
    "...##..."
    "....##.."
    ".....##."
    ".....##."
    "..####..";

int main(void) {
  int8_t *image = (int8_t *)(arena + DIGITS_INPUT_0_OFFSET);
  int32_t *digit = (int32_t *)(arena + DIGITS_OUTPUT_0_OFFSET);

  for (int i = 0; i < DIGITS_INPUT_0_ELEMENTS; i++) image[i] = drawing[i] == '#' ? 127 : -128;
  if (digits_run(arena, image, digit) != 0) return 1;

  print("the digit is ");
  print((char[]){(char)('0' + *digit), '\n', 0});
  return 0;
}
