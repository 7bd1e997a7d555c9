#!/usr/bin/env python3
"""EASY backfilling, as a policy for t3e replay --policy ./easy.py. A set of PEs is an integer's bits."""
import json
import sys

def bits(text):
    runs = [run.split("-") for run in text.split()]
    return sum([(2 << int(run[-1])) - (1 << int(run[0])) for run in runs])

def room(pes):
    return max(map(len, f"{pes:b}".split("0")))

def places(pes, size):
    """Where a job fits among these PEs: at either end of each run that is long enough, lowest first."""
    while pes:
        lowest = pes & -pes
        run, pes = pes & ~(pes + lowest), pes & (pes + lowest)
        if run.bit_count() >= size:
            yield from (((1 << size) - 1) * lowest, ((1 << size) - 1) << run.bit_length() - size)

def start(id, avoid=0):
    global free
    size, estimate = queue.pop(id)
    place = (min if consecutive or avoid else max)(places(free & ~avoid, size))
    free &= ~place
    running[id] = (now + estimate, place)
    started.append({"id": id, "pes": f"{place.bit_length() - size}-{place.bit_length() - 1}"} if consecutive else id)

def reserve(size):
    """When the head of the queue will fit, and which of the PEs that are free now it then needs."""
    then, shadow = free, None
    for due, place in sorted(running.values()):
        if shadow is not None and due > shadow:
            break
        then = then | place if consecutive else (then + 1 << place.bit_count()) - 1
        shadow = max(due, now) if then.bit_count() >= size and room(then) >= size else None
    return shadow or float("inf"), min(places(then, size), key=lambda place: (place & free).bit_count(), default=0)

def backfill(head, *later):
    shadow, reserved = reserve(queue[head][0])
    for id in later:
        size, estimate = queue[id]
        if size <= room(free & ~(avoid := 0 if now + estimate <= shadow else reserved)):
            start(id, avoid)

queue, running, consecutive = {}, {}, True
for line in map(json.loads, sys.stdin):
    consecutive = line["placement"] == "contiguous" and not line["migrate"] if "placement" in line else consecutive
    # Where any PEs will do only their number counts, so we may pretend that they are the lowest.
    now, free, started = line["time_s"], bits(line["free_pes"]) if consecutive else (1 << line["free"]) - 1, []
    for id in line["ended"]:
        queue.pop(id, None), running.pop(id, None)
    queue.update({job["id"]: (job["size"], job["estimate_s"]) for job in line["submitted"]})
    while queue and queue[head := next(iter(queue))][0] <= (largest := room(free)):
        start(head)
    if later := [id for id, job in queue.items() if job[0] <= largest]:
        backfill(head, *later)
    print(json.dumps({"start": started}), flush=True)
