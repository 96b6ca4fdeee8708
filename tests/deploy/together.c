/* `a` is a delay line, and `a_run` and `a_pool` read digits. All share one arena, and the first and the last
 * have their weights in files. With UNITY, they are all in this translation unit. */
#ifdef UNITY
#include "a.c"
#include "a_run.c"
#include "a_run_pool.c"
#include "a_pool.c"
#include "a_pool_pool.c"
#endif
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "a.h"
#include "a_pool_pool.h"
#include "a_run_pool.h"

static _Alignas(A_ARENA_ALIGNMENT) char arena[A_ARENA_BYTES + A_RUN_ARENA_BYTES + A_POOL_ARENA_BYTES];
static const int8_t three[] = {
#include "three.h"
};

#define CHECK(holds) if (!(holds)) return fprintf(stderr, "not so: %s\n", #holds), 1

static char *load(const char *path, size_t bytes) {
  char *memory = aligned_alloc(64, bytes / 64 * 64 + 128);
  FILE *file = fopen(path, "rb");
  if (!memory || !file || fread(memory, 1, bytes + 1, file) != bytes) abort();
  fclose(file);
  return memory;
}

int main(void) {
  char *line = load("a_weights.bin", A_WEIGHT_BYTES), *reader = load("a_pool_weights.bin", A_POOL_WEIGHT_BYTES);
  char *rest = arena + A_STATE_BYTES;
  int8_t after[6], before[6];
  int32_t digits[2];
  CHECK(a_reset(arena, reader) == A_ERROR_WRONG_WEIGHTS);
  CHECK(a_reset(arena, line) == 0);
  for (int8_t next = 7; next < 13; next += 2) {
    CHECK(a_run(arena, line, (int8_t[]){next, next + 1}, after, before) == 0);
    for (int i = 0; i < 6; i++) CHECK(before[i] == next - 6 + i && after[i] == next - 4 + i);
    digits[0] = digits[1] = -1;
    CHECK(a_run_run(rest, three, &digits[0]) == 0 && a_pool_run(rest, reader, three, &digits[1]) == 0);
    CHECK(digits[0] == 3 && digits[1] == 3);
  }

  CHECK(a_pool_run(rest, line, three, digits) == A_POOL_ERROR_WRONG_WEIGHTS);
  CHECK(a_pool_run(rest, NULL, three, digits) == A_POOL_ERROR_WRONG_WEIGHTS);
  CHECK(a_reset(arena, memmove(line + 4, line, A_WEIGHT_BYTES)) == A_ERROR_WRONG_WEIGHTS);
  memset(reader + A_POOL_WEIGHT_BYTES / 2, 0xFF, A_POOL_WEIGHT_BYTES / 2);
  CHECK(a_pool_run(rest, reader, three, digits) == A_POOL_ERROR_WRONG_WEIGHTS);
  free(line);
  free(reader);
  return 0;
}
