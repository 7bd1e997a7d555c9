#!/usr/bin/env python3
"""EASY backfilling, as a policy for t3e replay --policy ./easy.py. A set of PEs is an integer's bits."""
import json
import sys

def bits(text):
    ends = [[int(pe) for pe in run.split("-")] for run in text.split()]
    return sum((2 << run[-1]) - (1 << run[0]) for run in ends)

def places(pes, size):
    """Where a job fits among these PEs: at either end of each run that is long enough, lowest first."""
    while pes:
        lowest = pes & -pes
        run, pes = pes & ~(pes + lowest), pes & (pes + lowest)
        if run.bit_count() >= size:
            yield from (((1 << size) - 1) * lowest, ((1 << size) - 1) << run.bit_length() - size)

def start(job, avoid=0):
    global free
    place = (min if consecutive or avoid else max)(places(free & ~avoid, job["size"]), default=None)
    if place:
        free &= ~place
        running[job["id"]] = (now + job["estimate_s"], place)
        pes = f"{place.bit_length() - job['size']}-{place.bit_length() - 1}"
        started.append({"id": job["id"], "pes": pes} if consecutive else job["id"])
        del queue[job["id"]]
    return place

def packed(pes):
    """Where any PEs will do only their number counts, so we may pretend that they are the lowest."""
    return pes if consecutive else (1 << pes.bit_count()) - 1

def reserve(size):
    """When the head of the queue will fit, and which of the PEs that are free now it then needs."""
    then, ends = free, sorted((max(due, now), place) for due, place in running.values())
    for i, (due, place) in enumerate(ends):
        then = then | place if consecutive else (then + 1 << place.bit_count()) - 1
        if (i + 1 == len(ends) or ends[i + 1][0] > due) and any(places(then, size)):
            return due, min(places(then, size), key=lambda place: (place & free).bit_count())
    return float("inf"), 0

queue, running, consecutive = {}, {}, True
for line in map(json.loads, sys.stdin):
    consecutive = line["placement"] == "contiguous" and not line["migrate"] if "placement" in line else consecutive
    now, free, started, shadow = line["time_s"], packed(bits(line["free_pes"])), [], None
    for id in line["ended"]:
        queue.pop(id, None), running.pop(id, None)
    queue.update((job["id"], job) for job in line["submitted"])
    for job in list(queue.values()):
        if shadow is None and not start(job):
            shadow, reserved = reserve(job["size"])
        elif job["id"] in queue and job["size"] <= free.bit_count():
            start(job, 0 if now + job["estimate_s"] <= shadow else reserved)
    print(json.dumps({"start": started}), flush=True)
