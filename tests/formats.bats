#!/usr/bin/env bats
# Results from real benchmark tools: imported, and followed in a bisection.

load helpers

setup() {
    isolate
    new_repo
}

# imports FILE [OPTIONS]
imports() {
    run -0 --separate-stderr perfbisect import "$@" --rev HEAD --json
}

# figure NAME METRIC: its value in the last import.
figure() {
    field ".figures[] | select(.name == \"$1\" and .metric == \"$2\") | .value"
}

same_number() {
    jq -en "($1) / ($2) - 1 | fabs < 1e-9"
}

@test "fresh output of hyperfine" {
    commit first
    hyperfine -N --runs 4 -L time 0.001,0.002 --export-json out.json 'sleep {time}'
    imports out.json
    same_number "$(figure 'sleep 0.002' time)" "$(jq '.results[1].median' out.json)"

    hyperfine -N --runs 1 --ignore-failure --export-json out.json false
    run -2 perfbisect import out.json --rev HEAD
    [[ $output == *"false exited 1"* ]]
}

@test "fresh output of perf" {
    commit first
    perf stat -x, -r 2 -e task-clock:u,page-faults:u,cycles:u -o out.csv true ||
        skip "this kernel does not let perf count"
    imports out.csv
    same_number "$(field '.figures[0].value')" "$(awk -F, '/task-clock/ {print $1}' out.csv) / 1000"
    same_number "$(figure perf page-faults:u)" "$(awk -F, '/page-faults/ {print $1}' out.csv)"
    # With or without a PMU, the cycles are accounted for, and are not zero.
    [ "$(field '[.left_out[], (.figures[2:][] | select(.value > 0))] | length')" -ge 1 ]
}

@test "fresh output of Google Benchmark" {
    commit first
    cat > bench.cc << 'EOF'
#include <benchmark/benchmark.h>
static void Fixed(benchmark::State &state) {
    for (auto _ : state) state.SetIterationTime(0.002);
    state.SetItemsProcessed(state.iterations() * 10);
}
BENCHMARK(Fixed)->UseManualTime()->Iterations(3)->Unit(benchmark::kMicrosecond);
static void Broken(benchmark::State &state) { state.SkipWithError("no device"); }
BENCHMARK(Broken)->Repetitions(1);
BENCHMARK_MAIN();
EOF
    c++ bench.cc -lbenchmark -o bench
    for only in false true; do
        ./bench --benchmark_format=json --benchmark_repetitions=3 \
            --benchmark_report_aggregates_only=$only > out.json
        imports out.json
        same_number "$(figure Fixed/iterations:3/manual_time time)" 0.002
        same_number "$(figure Fixed/iterations:3/manual_time items_per_second)" 5000
        [ "$(field '[.figures[].name] | unique | length')" = 1 ]
        [[ $(field '.left_out[]') == *"no device"* ]]
    done
}

@test "an import is whole or nothing, and harmless twice" {
    commit first
    printf 'BenchmarkA 1 5 ns/op\nBenchmarkB 1 7 ns/op\n' > good.txt
    imports good.txt
    imports - < good.txt
    stored=$(sql 'SELECT * FROM import; SELECT * FROM point')
    [ "$(sql 'SELECT count(*) FROM import; SELECT count(*) FROM point' | xargs)" = "2 2" ]

    printf 'BenchmarkA 1 9 ns/op\nBenchmarkB 1 NaN ns/op\n' > bad.txt
    run -2 perfbisect import bad.txt --rev HEAD
    [[ $output == *BenchmarkB*NaN* ]]
    run -2 perfbisect import good.txt
    [[ $output == *--rev* ]]
    run -2 perfbisect import absent.txt --rev HEAD
    run -2 perfbisect import /dev/zero --rev HEAD
    [[ $output == *"limit of 8 MB"* ]]
    [ "$(sql 'SELECT * FROM import; SELECT * FROM point')" = "$stored" ]
}

# Small gets a little slower at c2. Large loses half its throughput at c4.
go_history() {
    for number in 1 2 3 4 5; do
        cat > results.txt << EOF
commit: c$number
pkg: example.org/fast
BenchmarkSmall-2 100 $((number < 2 ? 100 : 110)) ns/op
BenchmarkLarge-2 100 $((number < 4 ? 100 : 200)) ns/op $((number < 4 ? 80 : 40)) MB/s
EOF
        commit "c$number"
    done
}

@test "of several figures, the search follows the one that changed most, or the one picked" {
    go_history
    run -0 --separate-stderr perfbisect run c1..c5 --json --no-explain --format go -- cat results.txt
    blames c4
    [[ $(field '.changes[0].benchmark') == *BenchmarkLarge-2 ]]

    for name in example.org/fast.BenchmarkSmall-2 BenchmarkSmall; do
        run -0 --separate-stderr perfbisect run c1..c5 --json --no-explain --format go \
            --benchmark "$name" -- cat results.txt
        blames c2
    done
}

@test "a drop in throughput is a slowdown" {
    go_history
    run -0 --separate-stderr perfbisect run c1..c5 --json --no-explain --format go --metric MB/s -- cat results.txt
    blames c4
    [ "$(field '.changes[0] | .direction, .ratio, .unit' | xargs)" = "slower 0.5 MB/s" ]
}

@test "figures are read from a written file, and from standard error" {
    for number in 1 2 3; do
        echo "echo '{\"b\": {\"latency\": {\"value\": $((number < 3 ? 10 : 20))}}}' > out.json
              echo '$((number < 2 ? 10 : 20)),,instructions,1,100.00,,' >&2" > bench.sh
        commit "c$number"
    done
    run -0 --separate-stderr perfbisect run c1..c3 --json --no-explain --format bencher --output out.json -- sh bench.sh
    blames c3
    run -0 --separate-stderr perfbisect run c1..c3 --json --no-explain --format perf -- sh bench.sh
    blames c2
}
