#!/usr/bin/env bats
# Fuzzes the result readers under the address and undefined-behaviour sanitizers.

@test "fuzzing the result readers finds nothing" {
    [[ ${CHECK_FULL:-} ]] || skip "takes ten minutes a reader; run scripts/check --full"
    local root=$BATS_TEST_DIRNAME/.. reader=0 flags line
    cd "$BATS_TEST_TMPDIR"
    read -ra flags < <(pkg-config --cflags --libs glib-2.0 json-c)
    clang -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D_GNU_SOURCE \
        -I"$root" "$root"/tests/fuzz/formats.c "$root"/model/formats/*.c \
        "$root"/model/{error,json,sample}.c "${flags[@]}" -o fuzz

    # Line N of the seeds is for reader N.
    while IFS= read -r line; do
        mkdir "corpus$reader"
        printf '%b' "$line" >"corpus$reader/seed"
        FUZZ_READER=$reader G_SLICE=always-malloc G_DEBUG=fatal-criticals ./fuzz "corpus$reader" \
            -max_len=2000 -timeout=60 -max_total_time="${FUZZ_SECONDS:-600}" -print_final_stats=1
        reader=$((reader + 1))
    done <"$root/tests/fuzz/formats.seeds"
}
