#!/usr/bin/env bats
# Explanations, of faults planted in the small interpreter of tests/explain/.
# Each test has its own BUILD and UNDER.
# shellcheck disable=SC2030,SC2031
load helpers

setup() {
    [ "$(uname -m)" = x86_64 ] || skip "the detectors read x86-64"
    isolate
    new_repo
    cp "$BATS_TEST_DIRNAME"/explain/{machine.c,variant.h} .
    commit sound
    BUILD='gcc -O2 -o machine machine.c'
}

# plant NAME=TEXT...: commits "faulty", in which these macros are redefined and the cost is doubled.
plant() {
    local setting name
    for setting in COST=200 "$@"; do
        name=${setting%%=*}
        sed -i "/^#define ${name%%(*}[ (]/d" variant.h
        echo "#define $name ${setting#*=}" >> variant.h
    done
    commit faulty
}

# explain A B COMMAND...
explain() {
    run -0 --separate-stderr "${UNDER[@]}" perfbisect explain "$1" "$2" --json --build "$BUILD" \
        --pattern 'cost: (\d+)' -- "${@:3}"
}

finding() {
    field ".changes[0].findings[0] | $1"
}

explanation() {
    field ".changes[0].explanation | $1"
}

no_machine_code_finding() {
    [ "$(field '[.changes[0].findings[].kind] - ["hot-function", "counter"] | length')" = 0 ]
}

WHOLE_COPY='COPY(to, from)=((to) = (from))'
BUSY='for (int i = 0; i < 8; i++) __asm__ volatile("imul %0, %0" : "+r"(sum))'

@test "a load that spans a store in another handler is named with both lines" {
    plant "$WHOLE_COPY"
    explain sound faulty ./machine move
    [ "$(finding '[.kind, .function, .effect] | join(" ")')" = "store-forwarding op_move introduced" ]
    [ "$(finding '.sites[0] | [.role, .side, .width, .file] | join(" ")')" = "load 1 16 machine.c" ]
    [ "$(finding '.sites[0].source')" = "COPY(values[op->to], values[op->from]);" ]
    [ "$(finding '.sites[1] | [.role, .function] | join(" ")')" = "store op_count" ]
    [[ "$(sed -n "$(finding '.sites[1].line')p" machine.c)" == *'values[op->to].'* ]]

    [ "$(explanation '[.disassembly[].rows[].sides[1]?.mark // empty] | sort | join(" ")')" = "load store" ]
    [ "$(explanation '.hunks[0] | [.file, .reach, .macro] | join(" ")')" = "variant.h macro COPY" ]
    [ "$(explanation '.profile.functions[] | select(.name == "op_count") | .code')" = same ]
    [ "$(explanation '[.profile.stacks[].frames | select(.[-1] == "op_move") | .[-2]][0]')" = main ]
    [ "$(explanation '.counters[] | select(.name == "page-faults") | .values[0] > 0')" = true ]
    [ "$(explanation '.counters[] | select(.name == "max-rss") | .interval[0] <= .ratio and .ratio <= .interval[1]')" = true ]
    [ "$(explanation '[.counters[].name | select(test("store_forward|pend_miss|stli"))] | length')" = 3 ]
    [[ "$(explanation '.profile.lines[] | select(.function == "op_move" and .seconds[1] > 0) | .file')" == machine.c* ]]
    [ "$(explanation '[.counters[] | has("values") != has("unavailable")] | all')" = true ]

    explain faulty sound ./machine move
    [ "$(finding '[.kind, .effect, .sites[0].side] | join(" ")')" = "store-forwarding cured 0" ]
}

@test "a stall that both sides have is not blamed" {
    sed -i 's/^#define COPY.*/#define COPY(to, from) ((to) = (from))/' variant.h
    commit stalling
    plant "COPY(to, from)=(to) = (from); $BUSY"
    sed -i 's/^    COPY(values/    sum += 3;\n&/' machine.c
    commit busier
    explain stalling busier ./machine move
    no_machine_code_finding
}

@test "a jump that became a call, built by clang" {
    command -v clang > /dev/null || skip "clang is not installed"
    BUILD='clang -O2 -o machine machine.c'
    plant 'STEP_BODY=long result = op[1].run(op + 1, values, sum + 1); __asm__ volatile("" : "+r"(result)); return result'
    explain sound faulty ./machine step
    [ "$(finding '[.kind, .function] | join(" ")')" = "lost-tail-call op_step" ]
    [ "$(finding '[.sites[] | .role, .side, .file] | join(" ")')" = "call 1 machine.c jump 0 machine.c" ]
}

@test "a jump that became a return to a trampoline, and back" {
    plant 'NEXT()=return sum' 'RUN()=for (Op *op = program; op->run != op_end; op++) sum = op->run(op, values, sum)'
    explain faulty sound ./machine step
    [ "$(finding '[.kind, .function, .effect] | join(" ")')" = "lost-tail-call op_step cured" ]
    [ "$(finding '[.sites[] | .role, .side, .function] | join(" ")')" = "call 0 main jump 1 op_step" ]
    [ "$(finding '.functions | sort | join(" ")')" = "op_count op_mix op_move op_step" ]
}

@test "a program's signals, stops, waits and execs work as ever under the sampler and the tracer" {
    gcc -O2 -pthread -o awkward "$BATS_TEST_DIRNAME/explain/awkward.c"
    run -42 pb-trace recording 50 20 ./awkward
    run -42 pb-trace recording 50 0 ./awkward
    run pb-sample recording ./awkward
    [ "$status" != 125 ] || skip "the kernel denies perf_event_open"
    [ "$status" = 42 ]
}

@test "a handler that gained a frame, in a program that is not position-independent" {
    BUILD='gcc -O2 -fno-pie -no-pie -o machine machine.c'
    plant 'STEP_BODY=__asm__ volatile("" ::: "rbx", "rbp", "r12", "r13", "r14", "r15"); sum++'
    explain sound faulty ./machine step
    [ "$(finding '[.kind, .function, (.sites | length)] | join(" ")')" = "register-spill op_step 6" ]
    [ "$(explanation '.profile.functions[] | select(.name == "op_step") | .saved_registers | join(" ")')" = "0 6" ]
    [ "$(explanation '.profile.functions[] | select(.name == "main") | .code')" != added ]
}

@test "a function that is no longer inlined, in a shared library that a child process runs" {
    # shellcheck disable=SC2016
    BUILD='gcc -O2 -shared -fPIC -o libmachine.so machine.c && gcc -o machine -L. -lmachine -Wl,-rpath,\$ORIGIN'
    plant 'INLINING=__attribute__((noinline))'
    explain sound faulty sh -c './machine mix; true'
    [ "$(finding '[.kind, .functions[]] | join(" ")')" = "lost-inlining mix op_mix" ]
    [ "$(explanation '.profile.functions[] | select(.name == "mix") | [.module, .code] | join(" ")')" = "libmachine.so added" ]
}

@test "more work is a hot function and no more, and the bisection explains it after its verdict" {
    plant "STEP_BODY=$BUSY"
    run -0 --separate-stderr perfbisect run sound..faulty --build "$BUILD" --pattern 'cost: (\d+)' \
        -- ./machine step
    [[ $output == *faulty*"Why machine is slower"*"The time in op_step goes"*"(hot-function, strong)"* ]]
    [[ $output == *"imul"*"variant.h, which reaches op_step through the macro STEP_BODY"* ]]
    run -0 perfbisect status --json
    no_machine_code_finding
}

@test "time that is spread over unchanged code is put down to the changed function that calls it" {
    cat > format.c << 'EOF'
#include "variant.h"
#include <stdio.h>
__attribute__((noinline)) void format(char *text)
{
    for (int i = 0; i < (COST - 90) * 500; i++)
        sprintf(text, "%d %g %s %x", i, i * 0.1, "word", i);
}
int main(void) { char text[99]; format(text); printf("cost: %d\n", COST); }
EOF
    BUILD='gcc -O2 -o format format.c'
    commit format
    plant
    explain format faulty ./format
    [ "$(finding '[.kind, .function, (.functions | length > 2)] | join(" ")')" = "hot-function format true" ]
}

@test "a fault in code that does not run leaves the cause unknown" {
    plant "$WHOLE_COPY"
    sed -i 's/printf("sum %ld, cost: %d\\n", sum, COST)/printf("%ld cost: %d\\n", sum, cost)/; s/^int main/volatile int cost = COST;\n&/' machine.c
    commit later
    git checkout -q sound -- variant.h
    commit earlier
    explain earlier later ./machine step
    [ "$(field '.changes[0].findings | length')" = 0 ]
    [[ "$(explanation .summary)" == "The cause is unknown"* ]]
}

@test "no change gives no explanation" {
    sed -i 's/sum++/sum += 2/' variant.h
    commit harmless
    explain sound harmless ./machine step
    [ "$(field '[.verdict, (.changes | length)] | join(" ")')" = "no-change 0" ]
}

@test "a stripped program still shows its stall, and says what is missing" {
    BUILD+=' && strip machine'
    plant "$WHOLE_COPY"
    explain sound faulty ./machine move
    [ "$(finding '[.kind, .function, .sites[0].width] | join(" ")')" = "store-forwarding [machine] 16" ]
    [[ "$(explanation '.limits[] | .reason + " " + .fix')" == *"machine is stripped Leave the strip step out"* ]]
}

@test "where the kernel denies perf_event_open, ptrace profiles; where that too, the report says so" {
    gcc -o "$BATS_TEST_TMPDIR/deny" "$BATS_TEST_DIRNAME/explain/deny.c"
    plant "$WHOLE_COPY"
    UNDER=("$BATS_TEST_TMPDIR/deny" perf)
    explain sound faulty ./machine move
    [ "$(explanation .profile.method)" = ptrace ]
    [ "$(finding .kind)" = store-forwarding ]
    [[ "$(explanation '.limits[].fix')" == *perf_event_paranoid* ]]

    UNDER=("$BATS_TEST_TMPDIR/deny" both)
    explain sound faulty ./machine move
    [ "$(explanation '[has("profile"), has("counters")] | join(" ")')" = "false true" ]
    [[ "$(explanation '.limits[].reason')" == *"denies both"* ]]
}

@test "another architecture gets a profile, and the reason for the rest" {
    cat > small.c << 'EOF'
#include "variant.h"
__attribute__((noinline)) void spin(void) { for (volatile int i = 0; i < COST * 50000; i++); }
void _start(void)
{
    static const char text[] = {'c', 'o', 's', 't', ':', ' ', '0' + COST / 100, '\n'};
    int call = 4;
    spin();
    __asm__ volatile("int $0x80" : "+a"(call) : "b"(1), "c"(text), "d"(sizeof text) : "memory");
    __asm__ volatile("int $0x80" : : "a"(1), "b"(0));
}
EOF
    BUILD='gcc -m32 -O2 -static -nostdlib -fno-pie -o small small.c'
    $BUILD && ./small || skip "32-bit programs do not run here"
    rm small
    commit small
    plant
    explain small faulty ./small
    [ "$(finding '[.kind, .function] | join(" ")')" = "hot-function spin" ]
    [[ "$(explanation '.limits[].reason')" == *"small is not x86-64 code"* ]]
}

@test "C++ names are demangled, and other threads are sampled" {
    command -v g++ > /dev/null || skip "g++ is not installed"
    cat > threads.cc << 'EOF'
#include "variant.h"
#include <pthread.h>
#include <stdio.h>
namespace work {
void *spin(void *) { for (volatile int i = 0; i < COST * 50000; i++); return 0; }
}
int main() { pthread_t t; pthread_create(&t, 0, work::spin, 0); pthread_join(t, 0); printf("cost: %d\n", COST); }
EOF
    BUILD='g++ -O2 -pthread -o threads threads.cc'
    commit threads
    plant
    explain threads faulty ./threads
    [ "$(finding .function)" = "work::spin(void*)" ]
}

@test "page faults that the profile cannot see are a counter finding" {
    cat > faults.c << 'EOF'
#include "variant.h"
#include <stdio.h>
#include <sys/mman.h>
int main(void)
{
    char *page = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < (COST - 99) * 100; i++)
        *page = 1, madvise(page, 4096, MADV_DONTNEED);
    printf("cost: %d\n", COST);
}
EOF
    BUILD='gcc -O2 -o faults faults.c'
    commit faults
    plant
    explain faults faulty ./faults
    [ "$(field '[.changes[0].findings[].counter] | index("page-faults") != null')" = true ]
}

@test "remarks and op counts show a lost specialization, however their lines end" {
    cat > .perfbisect.yml << 'EOF'
benchmarks:
  script:
    run: sh cost
    pattern: 'cost: (\d+)'
    remarks: cat remarks
    op-profile: cat operations
EOF
    echo 'echo cost: 1' > cost
    printf '%s\n' 'a.lua:3: specialized add for (integer)' 'a.lua:9: not specialized print: no-body' > remarks
    printf '%s\n' '900 ADD_II' '100 CALL' 'the result is 7' > operations
    commit special
    echo 'echo cost: 2' > cost
    printf '\xef\xbb\xbf%s\r\n\r\n%s\r\n' 'a.lua:10: not specialized print: no-body' 'a.lua:4: not specialized add: dynamic' > remarks
    printf '%s\r\n' '  900  ADD' '100 CALL' > operations
    commit generic
    run -0 --separate-stderr perfbisect explain special generic --json
    [ "$(finding '[.kind, .function, .effect, .strength] | join(" ")')" = "lost-specialization add introduced strong" ]
    [ "$(explanation '.remarks | [.removed[], .added[]] | join("|")')" = \
        "a.lua:3: specialized add for (integer)|a.lua:4: not specialized add: dynamic" ]
    [ "$(explanation '[.operations[] | .name, .counts[]] | join(" ")')" = "ADD 0 900 ADD_II 900 0" ]

    git checkout -q special -- operations
    commit cold
    run -0 --separate-stderr perfbisect explain special cold --json
    [ "$(field '[.changes[0].findings[].kind] | index("lost-specialization")')" = null ]
}

@test "debug information cannot show a file from outside the checkout" {
    seq -f 'secret %g' 200 > "$BATS_TEST_TMPDIR/secret.c"
    ln -s "$BATS_TEST_TMPDIR/secret.c" link.c
    sed -i "s|^HANDLER(op_move)|#line 1 \"link.c\"\n&|; s|^HANDLER(op_count)|#line 1 \"$BATS_TEST_TMPDIR/secret.c\"\n&|" machine.c
    commit linked
    plant "$WHOLE_COPY"
    explain linked faulty ./machine move
    [ "$(finding .kind)" = store-forwarding ]
    [[ $output != *"secret "* ]]
}
