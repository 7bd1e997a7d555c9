# shellcheck shell=bash

test_each_bundled_machine_runs_a_program() {
    results machines
    holds '.[0].machines | map({(.name): [.application_pes, .mhz, .network, .link_mb_s]}) | add |
        .sn6702 == [834, 450, "t3e", 600] and .alpha21364 == [128, 1200, "torus", 3200] and
        .bgl == [65536, 700, "torus", 175] and .bgl512 == [512, 700, "torus", 175] and
        .["asci-red"] == [9632, 333, "mesh", 800] and .["asci-white"] == [8192, 375, "omega", 500] and
        .["earth-simulator"] == [640, 500, "crossbar", 16000] and .origin[3] == 800 and
        [.origin[0], .supermuc[0], .columbia[0], .thunder[0]] == [128, 10752, 20, 1024] and
        .t3e600 == [2048, 300, "t3e", 600] and .frontier[0] == 9856 and .frontier[2] == "dragonfly" and
        ([.poweredge, .["ibm-sp"], .bigmac, .["asci-q"], .barcelona] | map(.[:2])) ==
        [[2500, 3060], [2944, 1700], [2200, 2300], [8192, 1250], [4536, 2200]]'
    local name pes
    jq -r '.machines[] | "\(.name) \(.application_pes)"' out >list
    while read -r name pes; do
        results -m "$name" -c "mpprun -n 20 --base $((pes - 20)) sum; route 0 $((pes - 1))"
        holds '.[0] | .state == "exited" and .exit_status == 0'
    done <list
}

test_each_figure_says_where_it_is_from() {
    local file
    for file in "$ROOT"/kernel/machines/*.ini; do
        [ "${file##*/}" != sn6702.ini ] || continue
        awk '/^[a-z_]+ = / && !/^description/ && (last $0) !~ /\((published|ours)\)/ { print; bad = 1 }
            { last = /^#/ ? $0 : "" } END { exit bad }' "$file" || fail "unmarked in $file"
    done
}

same_machine() {
    results -m "$1" config
    jq .config out | diff - wanted || fail "$1 is another machine"
}

test_files_as_users_save_them() {
    printf '[pe]\nmhz = 600\nmemory = 1G\n[network]\ntopology = torus:4x4\nnode_bandwidth = 99\n[labels]\nA = 2-5\n' >plain.ini
    results -m plain.ini config
    jq .config out >wanted
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' plain.ini; } >windows.ini
    tr '\n' '\r' <plain.ini >mac.ini
    sed 's/ = \(.*\)/:\t"\1"  ; why/; s/^\[pe\]/  [ PE ] # CPUs\n/; s/mhz/MHz/; s/node_band/node-band/' plain.ini >loose.ini
    sed 's/ = /\xc2\xa0=\xc2\xa0/; s/2-5/2\xe2\x80\x935/; s/4x4/4\xc3\x974/' plain.ini >pasted.ini
    printf 'pe.mhz=600\npe.memory=1G\nnetwork.topology=torus:4x4\nnetwork.node_bandwidth=99\nlabels.A=2-5\npe.mhz=600' >flat.ini
    t3e -m plain.ini config >printed.ini
    for name in windows mac loose pasted flat printed; do same_machine $name.ini; done
    same_machine <(cat plain.ini)
    results -m SN6702 config
    jq .config out >wanted
    t3e machines sn6702 >copy.ini
    same_machine copy.ini
}

refuses_file() {
    printf '%b' "$2" >bad.ini
    refuses "$1" -m bad.ini pools
}

test_words_in_any_letter_case() {
    t3e --json -m t3e:8 --set pools.os=auto --set servers.file=os:1 servers >expected
    t3e --json -m t3e:8 --set pools.os=Auto --set servers.file=OS:1 servers | cmp expected -
}

test_bad_files() {
    refuses_file "bad.ini:2: unknown key 'pe.mzh'; did you mean 'pe.mhz'" '[pe]\nmzh = 1'
    refuses_file "bad.ini:3: pe.MHZ has another value on line 2" '[pe]\nmhz = 1\nMHZ = 2'
    refuses_file "bad.ini:1: 'My machine' is neither" 'My machine\n[pe]\nmhz = 1'
    refuses_file "bad.ini:1: 'mhz' needs a [section]" 'mhz = 1'
    refuses_file "bad.ini:2: pe.mhz: '1,200'" '[pe]\nmhz = 1,200'
    refuses_file "bad.ini:2: network.topology" '[network]\ntopology = torus:9x'
    refuses_file "bad.ini:3: network.routing" '[network]\ntopology = bus:4\nrouting = direction'
    refuses_file "save it as UTF-8" '\xff\xfe[\0p\0e\0]\0'
    refuses_file "sets no key" ''
    refuses_file "longer than" "[machine]\ndescription = $(printf '%2000d' 1 | tr ' ' x)"
    refuses_file "at most 2000 keys" "[labels]\n$(seq -f 'L%g = 1' 3000)"
    refuses "larger than" -m /dev/zero pools
    refuses "directory" -m . pools
    refuses "'machines' lists them" -m cray1 pools
    refuses "that a machine may have" -m origin --set network.topology=torus:1024x1024 pools
}

test_where_support_pes_go() {
    results -m alpha21364 --set pools.support=inside grmview
    holds '.[0].counts == {app: 112, cmd: 12, os: 4, down: 0}'
    results -m alpha21364 grmview
    holds '.[0] | .counts == {app: 128, cmd: 12, os: 4, down: 0} and (.pes | map([.x, .y, .z]) | unique | length) == 144'
}

# The machine boots and runs a program, or else the value is refused in one line.
survives() {
    local status=0
    timeout 20 t3e -m t3e:8 "$@" -c 'mpprun -n 8 sum; fault link 0 +x; mpprun -n 8 ring' >out 2>err || status=$?
    ((status == 0)) || { ((status == 1)) && [ "$(wc -l <err)" = 1 ]; } || echo "status $status from $*: $(head -n 3 err)"
}

slow_every_key_at_its_extremes() {
    local key value model bounds
    results -m t3e:8 config
    for key in $(jq -r '.config | paths(strings) | join(".")' out); do
        bounds=$(for value in -1 36500d 1024T; do t3e --set "$key=$value" pools 2>&1 >/dev/null || true; done |
            sed -n 's/.* from \([^ ]*\) to \([^ ]*\)$/\1 \2/p' | sort -u)
        for model in message $([[ $key != network.* ]] || echo packet); do
            for value in '' 0 1 nan $bounds; do survives --set network.model="$model" --set "$key=$value"; done
        done
    done >findings
    [ ! -s findings ] || fail "$(cat findings)"
}
