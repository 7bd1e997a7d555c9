/* Names: sharing them and putting them in order. */
#pragma once

#include <stdbool.h>

/* Keeps each name once until t3e exits, so that equal names are equal pointers. NULL gives NULL. */
const char *name_intern(const char *text);

/* For sorting an array of strings by their bytes. */
int name_compare(const void *a, const void *b);

/* Whether it is one of `names`, which have spaces between them. */
bool name_is_among(const char *name, const char *names);
