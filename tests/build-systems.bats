#!/usr/bin/env bats
# Build systems, builds that change along the history, and a benchmark's surroundings.

load helpers

setup() {
    isolate
    new_repo
}

# Commits c1 to c3 of a program with a shared library of its own. A header makes c3 the culprit, so
# a stale object or a library that both sides share would hide it.
library_history() {
    printf '%s\n' 'int cost(void);
          int printf(const char *, ...);
          int main(void) { printf("cost: %d\n", cost()); }' > main.c
    echo '#include "cost.h"
          int cost(void) { return COST; }' > cost.c
    local number
    for number in 1 2 3; do
        echo "#define COST $((number < 3 ? 100 : 150)) /* c$number */" > cost.h
        commit "c$number"
    done
}

# bisects_from_cache BUILD PROGRAM: finds c3 with the placement check, then again with no build.
bisects_from_cache() {
    library_history
    run -0 --separate-stderr perfbisect run c1..c3 --json "${COST[@]}" --build "$1" -- "$2"
    blames c3
    [ "$(field '.changes[0].cause')" = code ]
    [ "$(field '.cost.builds')" -gt 0 ]

    run -0 --separate-stderr perfbisect run c1..c3 --json "${COST[@]}" --build "$1" -- "$2"
    blames c3
    [ "$(field '.changes[0].cause')" = code ]
    [ "$(field '.cost.builds + .cost.relinks')" = 0 ]
}

@test "make" {
    # shellcheck disable=SC2016
    printf '%s\n' 'prog: main.o libcost.so' $'\t$(CC) -o $@ main.o -L. -lcost -Wl,-rpath,$(CURDIR)' \
        'libcost.so: cost.c' $'\t$(CC) -shared -fPIC -o $@ cost.c' > Makefile
    bisects_from_cache make ./prog
}

@test "autotools" {
    printf '%s\n' 'AC_INIT([prog], [1])' 'AM_INIT_AUTOMAKE([foreign no-dependencies])' AC_PROG_CC \
        'AC_CONFIG_FILES([Makefile])' AC_OUTPUT > configure.ac
    printf '%s\n' 'bin_PROGRAMS = prog' 'prog_SOURCES = main.c cost.c' > Makefile.am
    # As in a release tarball. A checkout's times must not make it all be generated again.
    autoreconf -i 2> /dev/null
    rm -r autom4te.cache
    bisects_from_cache './configure -q && make ACLOCAL=false AUTOCONF=false AUTOMAKE=false' ./prog
}

@test "CMake" {
    printf '%s\n' 'cmake_minimum_required(VERSION 3.13)' 'project(prog C)' \
        'add_library(cost SHARED cost.c)' 'add_executable(prog main.c)' \
        'target_link_libraries(prog cost)' > CMakeLists.txt
    bisects_from_cache 'cmake -B out -DCMAKE_BUILD_TYPE=Release && cmake --build out' out/prog
}

@test "Meson" {
    printf '%s\n' "project('prog', 'c')" \
        "executable('prog', 'main.c', link_with: shared_library('cost', 'cost.c'))" > meson.build
    bisects_from_cache 'meson setup out --buildtype=release && ninja -C out' out/prog
}

@test "alternatives carry a build command that changed" {
    for number in 1 2 3 4; do
        program $((number < 2 ? 100 : 150)) "c$number"
        ((number < 3)) || { rm Makefile && echo 'cc -o prog main.c' > build.sh; }
        commit "c$number"
    done
    printf '%s\n' 'build: [sh build.sh, make]' 'benchmarks: {cost: {run: ./prog}}' > .perfbisect.yml
    run -0 --separate-stderr perfbisect run c1..c4 --json "${COST[@]}"
    blames c2
    [ "$(field '.stepped_over | length')" = 0 ]
}

@test "a patch mends every revision that lacks the fix" {
    for number in 1 2 3 4; do
        program $((number < 2 ? 100 : 150)) "c$number"
        sed -i '1i #include "fix.h"' main.c
        printf '%s\n' '/* a */' "$( ((number < 4)) && echo '#error old')" '/* b */' > fix.h
        commit "c$number"
    done
    git diff c3 c4 -- fix.h > fix.patch
    run -2 perfbisect run c1..c4 "${COST[@]}" --build make -- ./prog
    printf '%s\n' 'build: make' 'patch: fix.patch' > .perfbisect.yml
    run -0 --separate-stderr perfbisect run c1..c4 --json "${COST[@]}" -- ./prog
    blames c2
}

@test "the config's skip list is never built" {
    c_history 100 100 100 150 150 150
    printf '%s\n' 'build: make' 'skip: [c2, c3..c4]' > .perfbisect.yml
    run -0 --separate-stderr perfbisect run c1..c6 --json "${COST[@]}" -- ./prog
    blames c4 c5
    run -0 perfbisect log
    [[ $output == *"$(id_of c3 | cut -c1-8)"* && $output != *"$(id_of c2 | cut -c1-8)"* ]]
}

@test "a benchmark has a set-up step, input, variables and parameters" {
    for number in 1 2 3; do
        # Only SIZE=2 gets dearer, and the script fails unless it is given everything.
        cat > bench.sh << EOF
set -eu # c$number
read -r given
rm ready
echo cost: \$((given + EXTRA + (SIZE == 2 && $number > 1 ? 55 : 0)))
EOF
        commit "c$number"
    done
    echo 100 > input.txt
    # As an editor on Windows saves it.
    printf '%s\r\n' $'\xef\xbb\xbfbenchmarks:' '' '  b:' '    run: sh bench.sh' '    setup: touch ready' \
        '    stdin: input.txt' '    env: {EXTRA: 10}' '    params: {SIZE: [1, "2"]}' > .perfbisect.yml
    run -0 --separate-stderr perfbisect run c1..c3 --json "${COST[@]}"
    blames c2
    [ "$(field '.changes | length')" = 1 ]
    [ "$(field '.changes[0] | .before, .after' | xargs)" = "110 165" ]
    [[ $(field '.changes[0].benchmark') == *2* ]]
}

@test "a program that is built in a tracked folder counts as built" {
    mkdir src
    (cd src && c_history 100 150)
    run -0 --separate-stderr perfbisect run c1..c2 --json "${COST[@]}" --build 'make -C src' -- src/prog
    blames c2
    [[ $output != *differs* ]]
}
