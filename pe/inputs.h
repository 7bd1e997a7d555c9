/* The files that this run of t3e has read, so that none of its outputs replaces one. A file is known by its
 * identity on the host, whatever it is called. */
#pragma once

#include "pe/base.h"

/* Whatever reads a user's file calls one of these. */
void input_note(const char *path);
void input_note_descriptor(int descriptor);

/* A file that t3e wrote itself may be read and then written again. */
void input_exempt(const char *path);

bool is_input(const char *path);

/* The one listener hears of each input_note. NULL ends that. */
void inputs_listen(void (*hear)(const char *path, void *data), void *data);
