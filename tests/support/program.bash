#!/usr/bin/env bash
# What the tests of the program share. They run in an empty folder, and their first argument is the program.
tessera=$(realpath "$1")
folder=$(mktemp -d)
# A test may replace this.
on_exit() { :; }
trap 'set +e; on_exit; jobs -p | xargs -r kill 2>/dev/null; wait; rm -rf "$folder"' EXIT
cd "$folder" || exit
touch log

fail() {
    echo "line ${BASH_LINENO[-2]}: $*" >&2
    cat log >&2
    exit 1
}

# expect STATUS PATTERN ARGUMENT...
expect() {
    local want=$1 pattern=$2 got=0
    shift 2
    "$tessera" "$@" >log 2>&1 || got=$?
    [[ $got == "$want" ]] || fail "tessera $* gave status $got, not $want"
    grep -qE -- "$pattern" log || fail "tessera $* did not print $pattern"
}

has() { grep -qE -- "$2" "$1" || fail "$1 lacks $2"; }

# Waits for a command to succeed. Compiling may come first.
soon() {
    local end=$((SECONDS + 240))
    until "$@"; do
        ((SECONDS < end)) || fail "never true: $*"
        sleep "${pause:-0.1}"
    done
}
