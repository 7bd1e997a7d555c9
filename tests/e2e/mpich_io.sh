# shellcheck shell=bash
# MPICH's tests of MPI-IO.
# shellcheck source=tests/e2e/mpich.sh
source "$ROOT/tests/e2e/mpich.sh"
mapfile -t others < <(compgen -A function slow_)
unset -f "${others[@]}"

slow_mpich_files() {
    # One test asks ROMIO's header whether a file's requests are the usual ones.
    # shellcheck disable=SC2317
    t3ecc() { command t3ecc -DMPIO_USES_MPI_REQUEST "$@"; }
    holds_mpich 27 io
}
