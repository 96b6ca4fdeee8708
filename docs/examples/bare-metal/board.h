#ifndef BOARD_H
#define BOARD_H

/* Writes to the serial port. */
void print(const char *text);

#endif
