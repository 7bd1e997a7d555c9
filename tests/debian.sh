# shellcheck shell=bash
# For slow tests that build one of Debian's source packages.

# debian_source NAME [TAR_ARGUMENTS...]: sets SOURCE to the package's unpacked upstream archive, which is kept
# under $BUILD, so it is downloaded once. Tests must not write there.
debian_source() {
    local folder=$BUILD/debian/$1
    command -v apt-get >/dev/null || skip "there is no apt to download $1 with"
    mkdir -p "$BUILD/debian"
    (
        flock 9
        [ -d "$folder" ] || download_source "$@"
    ) 9>"$BUILD/debian/lock"
    # shellcheck disable=SC2034
    SOURCE=$(echo "$folder"/*)
}

# With a private list of sources, made from the system's own. Only the upstream archive is needed.
download_source() (
    cd "$BUILD/debian" || exit
    local apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$PWD/apt"
        -o Dir::State::Lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt/cache")
    if [ ! -d apt/updated ]; then
        mkdir -p apt/lists/partial apt/cache
        sed -n 's/^deb /deb-src /p' /etc/apt/sources.list >apt/old.list 2>/dev/null || true
        sed 's/^Types:.*/Types: deb-src/' /etc/apt/sources.list.d/{debian,ubuntu}.sources >apt/new.sources 2>/dev/null || true
        "${apt[@]}" update
        mkdir apt/updated
    fi
    "${apt[@]}" source --download-only "$1" >/dev/null 2>&1 || true
    mkdir -p "$1.new"
    tar -xf "$1"_*.orig.tar.?z -C "$1.new" "${@:2}"
    mv "$1.new" "$1"
)
