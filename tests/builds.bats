#!/usr/bin/env bats
# The build cache: what is reused, what never is, and that a cached build runs as built.
# shellcheck disable=SC2016,SC2153

load helpers

setup() {
    isolate
    new_repo
    BUILT=$BATS_TEST_TMPDIR/built
}

# bisect RANGE BUILD [OPTIONS...]
bisect() {
    run --separate-stderr perfbisect run "$1" --build "$2" "${COST[@]}" --json "${@:3}" -- ./prog
}

@test "the same search again builds nothing; other flags or another compiler build afresh" {
    c_history 100 100 200 200
    bisect c1..c4 make
    bisect c1..c4 make
    blames c3
    [ "$(field '.cost.builds + .cost.relinks')" = 0 ]
    CFLAGS=-O1 bisect c1..c2 make
    [ "$(field .cost.builds)" = 2 ]

    mkdir "$BATS_TEST_TMPDIR/bin"
    export PATH=$BATS_TEST_TMPDIR/bin:$PATH
    bisect c1..c2 make
    printf '#!/bin/sh\nexec /usr/bin/gcc "$@"\n' > "$BATS_TEST_TMPDIR/bin/cc"
    chmod +x "$BATS_TEST_TMPDIR/bin/cc"
    bisect c1..c2 make
    [ "$(field .cost.builds)" = 2 ]
}

@test "a library that changed between two searches gets no commit blamed" {
    c_history 'COST' 'COST' 'COST'
    export CPATH=$BATS_TEST_TMPDIR/include
    mkdir "$CPATH"
    echo '#define COST 100' > "$CPATH/cost.h"
    bisect c1..c2 'make CFLAGS="-include cost.h"'
    echo '#define COST 1000' > "$CPATH/cost.h"
    bisect c1..c3 'make CFLAGS="-include cost.h"'
    [ "$(field .verdict)" = no-change ]
}

@test "unchanged files come from the compile cache" {
    c_history 100 200
    bisect c1..c2 make
    [ "$(field .cost.relinks)" -gt 0 ]
    run ccache -d "$PERFBISECT_HOME/cache/compiled/trusted" --print-stats
    [[ $output == *$'cache_miss\t2\n'* ]]
}

@test "a changed header reaches the binary though the makefile does not name it" {
    program COST x
    sed -i '1i #include "cost.h"' main.c
    for cost in 100 101 200; do
        echo "#define COST $cost" > cost.h && commit "c$cost"
    done
    bisect c100..c200 make --threshold 5
    blames c200
}

@test "a new header that hides another reaches the binary" {
    program COST x
    sed -i '1i #include <cost.h>' main.c
    mkdir first second
    echo > first/empty && echo '#define COST 100' > second/cost.h && commit c1
    echo > other && commit c2
    echo '#define COST 200' > first/cost.h && commit c3
    bisect c1..c2 'make CFLAGS="-Ifirst -Isecond"'
    bisect c1..c3 'make CFLAGS="-Ifirst -Isecond"'
    blames c3
}

@test "each side loads its own shared library, by rpath or by the user's search path" {
    program 'cost()' x
    sed -i '1i int cost(void);' main.c
    for cost in 100 101 200; do
        echo "int cost(void) { return $cost; }" > lib.c && commit "c$cost"
    done
    build='cc -shared -fPIC lib.c -o libcost.so && cc main.c -o prog -L. -lcost'
    bisect c100..c200 "$build"' -Wl,-rpath,$PWD' --threshold 5
    blames c200
    sh -c "$build"
    LD_LIBRARY_PATH=$PWD bisect c100..c200 "$build" --threshold 5
    blames c200
}

@test "each side finds its own data by the absolute path of its source" {
    cat > main.c << 'EOF'
#include <stdio.h>
#include <unistd.h>
int main(void) { return chdir("/") || execlp("cat", "cat", __FILE__ ".data", NULL); }
EOF
    for cost in 100 101 200; do
        echo "cost: $cost" > main.c.data && commit "c$cost"
    done
    bisect c100..c200 'cc -c $PWD/main.c -o main.o && cc main.o -o prog' --threshold 5
    blames c200
}

@test "a compile failure is remembered, but tried again where it borders the culprit" {
    c_history 100 100 200 200
    echo 'test -e "$1" || ! grep -q c3 main.c' > check.sh
    build="sh check.sh $BATS_TEST_TMPDIR/mended && make"
    bisect c1..c4 "$build"
    blames c3 c4
    grep -l failure "$PERFBISECT_HOME"/cache/builds/*/build.json
    touch "$BATS_TEST_TMPDIR/mended"
    bisect c1..c4 "$build"
    blames c3
}

@test "an end that failed is tried again by the next job" {
    c_history 100 200
    bisect c1..c2 "test -e $BUILT && make"
    [ "$status" = 2 ]
    touch "$BUILT"
    bisect c1..c2 "test -e $BUILT && make"
    blames c2
}

@test "a signal or a time-out is never remembered" {
    c_history 100 200
    printf 'all:\n\tkill -9 $$$$\n' > killed.mk
    for build in 'kill -9 $$' 'make -f killed.mk' 'sleep 60'; do
        bisect c1..c2 "$build" --build-timeout 2s
        [ "$status" = 2 ]
        run -1 grep -rl --include=build.json failure "$PERFBISECT_HOME/cache/builds"
    done
}

@test "the cache keeps to its limit" {
    c_history 100 100 100 200 200 200
    PERFBISECT_CACHE_SIZE=5M bisect c1..c6 'make && head -c 1000000 /dev/urandom > ballast'
    blames c4
    [ "$(field '.cost.builds + .cost.relinks')" -gt 8 ]
    [ "$(du -sk "$PERFBISECT_HOME/cache/builds" | cut -f1)" -lt 7000 ]
}
