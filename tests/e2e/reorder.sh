# shellcheck shell=bash

# The grid has 10 edges. In the ranks' own order four take 1 hop, four take 2 and two take 3.
test_reorder_lays_a_grid_on_the_mesh() {
    compile mpi/reorder
    exits 0 t3e -m t3e:16 --set network.topology=mesh:4x4 mpprun -n 8 ./reorder
    says out "18 10 checked"
}
