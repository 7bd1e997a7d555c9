/* t3ecc, t3ecxx and t3efort are one program, which takes its language from the name of its file. */
#pragma once

struct language {
    const char *name;     /* "C++" */
    const char *command;  /* "t3ecxx" */
    const char *compiler; /* the host's, and the Debian package that has it */
    const char *suffixes; /* of its sources, each followed by a space */
    const char *options[3];
};

const struct language *language_of_this_command(void);

/* NULL unless it is a source file. */
const struct language *language_of_file(const char *path);
