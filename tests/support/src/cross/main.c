/* Usage: main CALLS. Runs a model on standard input, in nothing but C99. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

int main(int argc, char **argv) {
    static const size_t sizes[] = {SIZES};
    static char room[MODEL_ARENA_BYTES + MODEL_ARENA_ALIGNMENT];
    void *ports[PORTS], *arena = room + -(uintptr_t)room % MODEL_ARENA_ALIGNMENT;
    memset(room, 0xA5, sizeof room);
    for (int i = 0; i < PORTS; i++) ports[i] = malloc(sizes[i]);
#ifdef MODEL_STATEFUL
    model_reset(arena);
#endif
    for (int calls = atoi(argv[argc - 1]); calls > 0; calls--) {
        for (int i = 0; i < INPUTS; i++)
            if (fread(ports[i], 1, sizes[i], stdin) != sizes[i]) return 1;
        if (model_run(ARGUMENTS)) return 2;
        for (int i = INPUTS; i < PORTS; i++) fwrite(ports[i], 1, sizes[i], stdout);
    }
    return 0;
}
