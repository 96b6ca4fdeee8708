/* Makes the same calls three times: after a reset, without one, and after another. */
#include <stdio.h>
#include <string.h>

#include "calls.h"
#include "model.h"

static _Alignas(MODEL_ARENA_ALIGNMENT) unsigned char arena[MODEL_ARENA_BYTES];
static _Alignas(8) const unsigned char inputs[] = {INPUTS}, answers[] = {ANSWERS};
static _Alignas(8) unsigned char outputs[sizeof answers];

static const char *verdict(void) {
    for (size_t call = 0; call < CALLS; call++) {
        const void *input = inputs + sizeof inputs / CALLS * call;
        void *output = outputs + sizeof outputs / CALLS * call;
        if (model_run(arena, input, output)) return "failed";
    }
    return memcmp(outputs, answers, sizeof answers) ? "wrong" : "right";
}

int main(void) {
    memset(arena, 0x55, sizeof arena);
    model_reset(arena);
    printf("%s ", verdict());
    printf("%s ", verdict());
    model_reset(arena);
    printf("%s", verdict());
}
