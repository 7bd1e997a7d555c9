/* What a program can ask of the emulator itself. t3ecc also defines __t3e__. */
#ifndef T3E_H
#define T3E_H

/* Charges that much computing to the calling rank's PE, at no cost to the host. */
void t3e_compute(double seconds);

#endif
