/* What a program can ask of the emulator itself. t3ecc also defines __t3e__. */
#ifndef T3E_H
#define T3E_H

#ifdef __cplusplus
extern "C" {
#endif

/* Charges that much computing to the calling rank's PE, at no cost to the host. */
void t3e_compute(double seconds);

/* Calls to a server that `servers start` has put on an OS PE. A message has at most 1M, and what does not fit
 * in `room` is dropped. Each returns -1 and sets errno on failure; the first two return the bytes that
 * arrived.
 */

/* Waits for the answer. ENOENT: there is no such server. EIO: it ended before it answered. */
long t3e_call(const char *server, const void *request, long bytes, void *reply, long room);

/* For the server: waits for a call. Each call gets a new number in *caller, and may be answered in any order.
 */
long t3e_receive(long *caller, void *request, long room);
int t3e_reply(long caller, const void *reply, long bytes);

#ifdef __cplusplus
}
#endif

#endif
