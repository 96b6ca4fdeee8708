/* Gives the model its memory, and the page three functions. */
#include "digits.h"

static _Alignas(DIGITS_ARENA_ALIGNMENT) uint8_t arena[DIGITS_ARENA_BYTES];
static int8_t image[DIGITS_INPUT_0_ELEMENTS], scores[DIGITS_OUTPUT_0_ELEMENTS];

/* `ink` is from 0 to 1. */
__attribute__((export_name("setPixel"))) void set_pixel(int index, float ink) {
    image[index] = (int8_t)((int)(ink / DIGITS_INPUT_0_SCALE + 0.5f) + DIGITS_INPUT_0_ZERO_POINT);
}

__attribute__((export_name("run"))) int run(void) { return digits_run(arena, image, scores); }

__attribute__((export_name("score"))) float score(int digit) {
    return (scores[digit] - DIGITS_OUTPUT_0_ZERO_POINT) * DIGITS_OUTPUT_0_SCALE;
}
