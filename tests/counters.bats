#!/usr/bin/env bats
# Counters: on an emulated Arm PMU, and from this machine into the database and the report.

load helpers

setup() {
    isolate
    new_repo
}

@test "counts a known loop to within 0.1% on an Arm PMU, with children and groups, and scales shared counters" {
    kernel=$BATS_TEST_DIRNAME/../build-tools/arm64-kernel
    [ -e "$kernel" ] || skip "scripts/setup check fetches the kernel"
    aarch64-linux-gnu-gcc -D_GNU_SOURCE -O2 -static -I"$BATS_TEST_DIRNAME/.." -o init \
        "$BATS_TEST_DIRNAME/pmu/init.c" "$BATS_TEST_DIRNAME/../runner/exec/counters.c"
    echo init | cpio --quiet -o -H newc > initrd
    timeout 300 qemu-system-aarch64 -M virt -cpu cortex-a57 -icount shift=0 -smp 1 -m 256 \
        -nographic -nic none -no-reboot -kernel "$kernel" -initrd initrd \
        -append "console=ttyAMA0 quiet panic=-1" < /dev/null | tr -d '\r' | tee counts
    close_to() { awk -v name="$1" -v truth="$2" -v error="$3" '$1 == name && ($2 / truth - 1) ^ 2 < error ^ 2' counts | wc -l; }
    [ "$(close_to grouped 100000000 0.001)" = 3 ]
    # Scaling extrapolates, so one tick that goes to the kernel costs 1%. Unscaled, these would be half.
    [ "$(close_to shared 400000000 0.05)" = 12 ]
    grep -x 'missing unavailable' counts
}

memory_history() {
    program '*(char *)__builtin_memset(__builtin_malloc(1 << 20), 1, 1 << 20)' c1 && commit c1
    program '*(char *)__builtin_memset(__builtin_malloc(1 << 24), 1, 1 << 24)' c2 && commit c2
}

@test "memory and page faults can be the metric" {
    memory_history
    for metric in max-rss page-faults; do
        run --separate-stderr perfbisect run c1..c2 --build make --metric "$metric" --threshold 20 --no-explain --json -- ./prog
        blames c2
        [ "$(field '.changes[0] | [.metric, .ratio > 3] | @tsv')" = "$metric"$'\ttrue' ]
    done
}

@test "a software event that libpfm4 names reaches the database and the report" {
    (($(< /proc/sys/kernel/perf_event_paranoid) < 3 || EUID == 0)) || skip "perf_event_open is denied"
    memory_history
    run --separate-stderr perfbisect run c1..c2 --build make --metric minor-faults --threshold 20 --no-explain --json -- ./prog
    blames c2
    [ "$(field '.changes[0] | .after - .before | . > 3500 and . < 4200')" = true ]
    for metric in minor-faults task-clock time cpu-time max-rss page-faults; do
        [ "$(sql "SELECT count(*) FROM sample, json_each(figures) WHERE value ->> 'metric' = '$metric' AND value ->> 'value' > 0")" = "$(field .cost.runs)" ]
    done
}

@test "a counter that cannot be read is unavailable, never zero" {
    c_history 100 200
    run --separate-stderr perfbisect run c1..c2 --build make --metric instructions --budget 0.01ms --json -- ./prog
    # shellcheck disable=SC2154
    [[ $status == 3 || $stderr == *'"instructions" is unavailable on this machine'* ]]
    perfbisect run c1..c2 --build make "${COST[@]}" --event cpu-migrations -- ./prog
    [ "$(sql "SELECT count(*) FROM sample, json_each(figures) WHERE value ->> 'metric' IN ('cycles', 'instructions', 'cpu-migrations') AND value ->> 'value' = 0")" = 0 ]
}
