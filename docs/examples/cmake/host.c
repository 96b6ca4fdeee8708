/* What a PC has in place of the board. */
#include <stdio.h>

#include "board.h"

void print(const char *text) { fputs(text, stdout); }
