/* Names that many jobs share, each kept once until t3e exits, so that equal names are equal pointers. */
#pragma once

/* NULL gives NULL. */
const char *name_intern(const char *text);
