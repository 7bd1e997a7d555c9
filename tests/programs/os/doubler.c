/* A server that doubles a number in 1 ms and aborts on a negative one; or, given NUMBER, its client. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <t3e.h>

int main(int count, char **words)
{
    long caller, number = count > 1 ? strtol(words[1], NULL, 10) : 0;
    if (count > 1) {
        if (t3e_call("doubler", &number, sizeof number, &number, sizeof number) != sizeof number)
            return puts(strerror(errno)), 1;
        printf("got %ld\n", number);
        return 0;
    }
    while (t3e_receive(&caller, &number, sizeof number) == sizeof number) {
        if (number < 0)
            abort();
        t3e_compute(1e-3);
        number *= 2;
        t3e_reply(caller, &number, sizeof number);
    }
    return 1;
}
