/* Names: sharing them and putting them in order. */
#pragma once

/* Keeps each name once until t3e exits, so that equal names are equal pointers. NULL gives NULL. */
const char *name_intern(const char *text);

/* For sorting an array of strings by their bytes. */
int name_compare(const void *a, const void *b);
