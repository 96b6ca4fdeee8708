/* Reads one digit with int8.tflite, compiled with `--name digits`. */
#include <math.h>
#include <stdio.h>

#include "digits.h"

static _Alignas(DIGITS_ARENA_ALIGNMENT) uint8_t arena[DIGITS_ARENA_BYTES];

static const char drawing[DIGITS_INPUT_0_ELEMENTS + 1] =
    "..#####."
    ".....##."
    ".....#.."
    "..#####."
    "....#..."
    "...##..."
    "...#...."
    "..##....";

static int8_t quantize(float real) {
  float stored = roundf(real / DIGITS_INPUT_0_SCALE) + DIGITS_INPUT_0_ZERO_POINT;
  return (int8_t)fminf(fmaxf(stored, INT8_MIN), INT8_MAX);
}

int main(void) {
  int8_t image[DIGITS_INPUT_0_ELEMENTS], scores[DIGITS_OUTPUT_0_ELEMENTS];
  for (int i = 0; i < DIGITS_INPUT_0_ELEMENTS; i++) image[i] = quantize(drawing[i] == '#' ? 1.0f : 0.0f);

  if (digits_run(arena, image, scores) != 0) return 1;

  int best = 0;
  for (int i = 1; i < DIGITS_OUTPUT_0_ELEMENTS; i++) {
    if (scores[i] > scores[best]) best = i;
  }
  printf("the digit is %d\n", best);
  return 0;
}
