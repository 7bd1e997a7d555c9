#include <math.h>
#include <stdio.h>

static _Thread_local int calls = 1;

int main(int argc, char **argv)
{
    return fprintf(stderr, "%s %g\n", *argv, sin(argc + calls++)) < 0;
}
