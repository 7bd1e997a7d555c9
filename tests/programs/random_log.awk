# awk -v seed=N -v pes=N -v jobs=N: an SWF log full of ties, empty and outrun estimates, and unusable records.
function below(bound) {
    state = state * 48271 % 2147483647
    return int(state / 8) % bound
}

BEGIN {
    state = seed * 7919 + 1
    print "; MaxProcs: " pes
    for (i = 1; i <= jobs; i++) {
        now += below(4) * 10
        submit = below(10) ? now : below(now + 2) - 1
        run = below(12) * 10 - (below(40) == 0)
        allocated = below(pes + 2)
        requested = below(2) ? below(pes) + 1 : -1
        estimate = below(20) * 10
        status = below(20) ? 1 : below(6)
        print i, submit, -1, run, allocated, -1, -1, requested, estimate, -1, status, below(5), 1, 1, 1, 1, -1, -1
    }
}
