#!/usr/bin/env bats
# perfbisect compare, on programs that print their cost.
load helpers

setup() {
    isolate
    new_repo
    OPTIONS=(--build 'make main' "${COST[@]}")
}

# costs A B: a program with two benchmarks, which cost that much.
costs() {
    cat > main.c << EOF
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) { printf("cost: %g\n", (double)(*argv[1] == 'a' ? $1 : $2)); }
EOF
    cat > .perfbisect.yml << 'EOF'
build: make main
benchmarks:
  first: {run: ./main a, pattern: 'cost: (\d+)'}
  "<b>|@x": {run: ./main b, pattern: 'cost: (\d+)'}
EOF
}

@test "a regression in the working tree exits 1, and names its benchmark alone" {
    costs 100 100
    commit base
    costs 110 101
    run -1 --separate-stderr perfbisect compare base --json --no-explain
    [ "$(field '[.verdict, .results[].verdict] | join(" ")')" = "found found no-change" ]
    [ "$(field '.changes | map(.benchmark, .direction, .cause, .before, (.after | round)) | join(" ")')" = "first slower code 100 110" ]
    [ "$(git status --porcelain)" = " M main.c" ]

    run -1 --separate-stderr perfbisect compare base
    [[ ${lines[0]} == Benchmark*"working tree"* && ${lines[1]} == first*100*110*+10.0%*slower ]]
    [[ $output == *"Regression in 1 of 2 benchmarks."*"Why first is slower in the working tree"* ]]
}

@test "a pass says how large a slowdown is ruled out, and a speed-up is no failure" {
    costs 100 100
    commit base
    costs 50 102
    commit next
    run -0 --separate-stderr perfbisect compare base next
    [[ ${lines[1]} == first*-50.0%*faster ]]
    [[ $output == *"No regression: a slowdown of more than 2.0% is ruled out."* ]]
    run -1 perfbisect compare base..next --threshold 1 --no-explain
}

@test "a higher figure is a speed-up where higher is better" {
    c_history 100 150
    run -0 perfbisect compare c1 c2 "${OPTIONS[@]}" --better higher -- ./main
    run -1 perfbisect compare c2 c1 "${OPTIONS[@]}" --better higher -- ./main
}

@test "the same program is not measured" {
    costs 100 100
    commit base
    echo '/* a comment */' >> main.c
    run -0 --separate-stderr perfbisect compare base --json
    [ "$(field '[.verdict, .results[].identical, .cost.runs] | join(" ")')" = "no-change true true 0" ]
}

@test "a slowdown that is only placement passes" {
    # The cost is 130 at one of a function's four places in a cache line, and each side has its own.
    placed() {
        cat > main.c << EOF
#include <stdio.h>
int main(void) { printf("cost: %d\n", ((unsigned long)main / 16 + $1) % 4 ? 100 : 130); }
EOF
    }
    for shift in 0 1 2 3; do
        placed "$shift"
        commit "p$shift"
    done
    causes=()
    for shift in 0 1 2 3; do
        run -0 --separate-stderr perfbisect compare "p$(((shift + 1) % 4))" "p$shift" --json \
            --build 'gcc -O2 -o main main.c' "${COST[@]}" -- ./main
        causes+=("$(field '.changes[].cause')")
    done
    [[ ${causes[*]} == *layout* ]]
}

@test "placement that hovers at the threshold passes, and does not use up the budget" {
    # At its own offset the later side is 2% slower, or often 4%. Elsewhere it makes up for that.
    cat > main.c << 'END'
#include <stdio.h>
#include <stdlib.h>
int main(void)
{
    FILE *turns = fopen("turns", "a");
    fputc(0, turns);
    int place = ((unsigned long)main - strtoul(getenv("HOME_PLACE"), 0, 16)) / 16 % 4;
    printf("cost: %ld\n", !LATER ? 100 : place == 0 ? 102 + ftell(turns) % 5 / 3 * 2 : place == 1 ? 106 : 95);
}
END
    echo 'gcc -O2 -DLATER=0 -o main main.c' > build
    commit base
    sed -i s/=0/=1/ build
    sh build
    place=$(nm main | awk '$3 == "main" { print $1 }')
    rm main
    run -0 --separate-stderr perfbisect compare base --json --build 'sh build' "${COST[@]}" \
        --env "HOME_PLACE=$place" -- ./main
    [ "$(field '.results[0] | .verdict == "no-change" and .ruled_out < 1.03')" = true ]
    [ "$(field '.cost.runs | . < 100')" = true ]
}

@test "a budget that runs out exits 3" {
    costs 100 100
    commit base
    costs 110 100
    run -3 --separate-stderr perfbisect compare base --budget 0.0001s
    [[ $output == *"Inconclusive"*"--budget"* ]]
}

@test "a benchmark that fails exits 2, and the others are still measured" {
    costs 100 100
    commit base
    costs 100 '(exit(7), 0)'
    run -2 --separate-stderr perfbisect compare base
    [[ ${lines[1]} == first*"no change"* && ${lines[2]} == *failed && $output == *"exited 7"* ]]
    echo broken > main.c
    run -2 perfbisect compare base
    [[ $output == *"does not build"* ]]
}

@test "a side that is a thousand times slower is cut short" {
    echo 'true' > work
    commit quick
    echo 'sleep 600' > work
    [ "$CHECK_FULL" ] || skip "takes a minute of waiting"
    run -1 --separate-stderr perfbisect compare quick --json -- sh work
    [ "$(field '.changes[0].censored')" = true ]
}

@test "Markdown keeps names as text" {
    costs 100 100
    commit base
    costs 100 200
    run -1 --separate-stderr perfbisect compare base --markdown
    [ "${lines[1]}" = '|---|---:|---:|---:|---:|---|' ]
    [[ ${lines[3]} == '| \<b\>\|\@&#8203;x '* && $output != *'<b>'* ]]
    [[ $output == *'**Regression in 1 of 2 benchmarks.**'*'#### Why'* ]]
}

@test "--vary gives a grid of every combination" {
    program 'BASE * SCALE' grid
    commit base
    # shellcheck disable=SC2016
    VARY=(--build 'gcc -DBASE=$BASE "-DSCALE=$SCALE" -o main main.c' --pattern 'cost: (\d+)'
        --vary 'BASE=100, 150' --vary 'SCALE=1,2,(0\,3)')
    run -0 --separate-stderr perfbisect compare "${VARY[@]}" -- ./main
    [[ ${lines[1]} == BASE*SCALE=1*SCALE=2*'SCALE=(0,3)' ]]
    [ "$(tr -s ' ' <<< "${lines[2]}")" = "100 100 200 (2.0x) 300 (3.0x)" ]
    [ "$(tr -s ' ' <<< "${lines[3]}")" = "150 150 (+50.0%) 300 (3.0x) 450 (4.5x)" ]
    run -0 --separate-stderr perfbisect compare base --json "${VARY[@]}" -- ./main
    [ "$(field '.results[-1] | [.settings.BASE, .settings.SCALE, (.after | round)] | join(" ")')" = "150 (0,3) 450" ]
}

@test "--vary says when the build ignores the settings, and refuses what it cannot use" {
    c_history 100
    run -0 perfbisect compare --vary UNUSED=a,b "${OPTIONS[@]}" -- ./main
    [[ $output == *"Every combination builds the same program"* ]]
    refused() {
        run -2 perfbisect compare "${@:2}" "${OPTIONS[@]}" -- ./main
        [[ $output == *"$1"* ]]
    }
    refused 'not a setting' --vary 'a b=1,2'
    refused 'nothing to compare' --vary A=1
    refused 'varied twice' --vary A=1,2 --vary A=3
    refused '"1" twice' --vary A=1,1
    refused 'more than 64' --vary "A=$(seq -s, 9)" --vary "B=$(seq -s, 9)"
    refused 'one revision' c1 c1 --vary A=1,2
    refused 'Name the revision'
}

@test "simulated instructions are counted exactly, with no hardware counters" {
    command -v valgrind > /dev/null || skip "valgrind is not installed"
    loop() {
        echo "void _exit(int); int main(void) { for (volatile int i = 0; i < $1; i++); _exit(0); }" > main.c
    }
    loop 100000
    commit base
    loop 200000
    run -1 --separate-stderr perfbisect compare base --json --no-explain \
        --build 'gcc -O2 -static -o main main.c' --metric simulated-instructions -- ./main
    [ "$(field '.changes[0].metric')" = simulated-instructions ]
    [ "$(field '.changes[0] | (.after - .before) / 100000 | . >= 4 and . <= 8')" = true ]
}
