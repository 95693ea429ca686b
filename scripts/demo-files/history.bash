# The demo's history: a copy of vm/, harmless commits, and the planted ones.
# shellcheck shell=bash disable=SC2034

FILES=$(dirname "$(realpath "${BASH_SOURCE[0]}")")

# Each kind is the finding that should explain it, and has a function plant_KIND.
declare -gA NAMES=(
    [store-forwarding]='a whole-struct copy'
    [lost-tail-call]='a lost tail call'
    [lost-specialization]='a lost specialization'
    [layout]='a change that only moves code'
)
# Where each should show. Which benchmark minds its placement depends on the processor.
declare -gA BENCHMARKS=([store-forwarding]=move [lost-tail-call]=callbacks [lost-specialization]=generic)
declare -gA VARIANTS=([layout]='2 1 3')
spares=0 harmless=0

die() {
    echo "scripts/demo: $*" >&2
    exit 2
}

save() {
    git add -A
    git commit -q -m "$1" -m 'Planted by scripts/demo. This is not the history of pbvm.'
}

# start_history SOURCES FOLDER: makes the repository, and enters it.
start_history() {
    git init -q -b main "$2"
    cd "$2" || exit
    git config user.name 'Planted by scripts/demo'
    git config user.email demo@example.invalid
    tar -C "$1" --exclude=vm/build -c vm | tar -x
    cp "$FILES"/*.lua vm/bench
    cp "$FILES/perfbisect.yml" .perfbisect.yml
    save 'Copy the sources of pbvm'
}

# edit FILE OLD NEW: replaces a text that the file has exactly once.
edit() {
    local text
    text=$(cat "$1" 2> /dev/null) || true
    [[ $text == *"$2"* && $text != *"$2"*"$2"* ]] ||
        die "${FUNCNAME[1]} no longer applies: $1 should have this text once:"$'\n'"$2"$'\n'"Mend it in scripts/demo-files/history.bash."
    printf '%s\n' "${text/"$2"/"$3"}" > "$1"
}

# add_function FILE: one that nothing calls, and that takes 16 bytes.
add_function() {
    local name=spare_$((++spares))
    [ -e "$1" ] || die "$1 is gone. Choose another file in scripts/demo-files/history.bash."
    printf '\nint %s(void)\n{\n    return %d;\n}\n' "$name" "$spares" >> "$1"
}

plant_store_forwarding() {
    edit vm/exec/ops_variables.h 'value_copy(RA, RB);' '*RA = *RB;'
    save 'Simplify MOVE'
}

plant_lost_tail_call() {
    edit vm/exec/ops_numbers.h 'OPCODE(TEST)
{
    BRANCH_ON(RA->tag > TAG_FALSE);' 'static size_t tests_finished;

OPCODE(TEST)
{
    pc = jump_target(pc, RA->tag > TAG_FALSE ? pc->yes : pc->no);
    pc->run(vm, pc, base);
    *(volatile size_t *)&tests_finished += 1;'
    save 'Count the TEST instructions that have run'
}

plant_lost_specialization() {
    edit vm/opt/facts.c 'fact_is_number(operands[0]) && fact_is_number(operands[1]);' \
        'fact_is_number(operands[0]) && operands[0].tag == fact_tag(operands[1]);'
    save 'Infer results only for operands of one type'
}

# plant_layout COUNT: the functions are linked ahead of the interpreter's handlers.
plant_layout() {
    for _ in $(seq "$1"); do
        add_function vm/exec/access.c
    done
    save 'Add unused functions to exec/access.c'
}

# Stops at once if vm/ has changed so that an edit no longer applies.
check_plants() {
    local kind
    for kind in "${!NAMES[@]}"; do
        "plant_${kind//-/_}" 1
    done
    git reset -q --hard "HEAD~${#NAMES[@]}"
}

# add_harmless COUNT: comments anywhere, and code in the libraries, which are linked after the
# handlers. The third commit of the history does not compile, and the fourth mends it.
add_harmless() {
    local sources=(vm/{exec,front,runtime}/*.c) libraries=(vm/lib/*.c) file
    for _ in $(seq "$1"); do
        file=${libraries[++harmless * 5 % ${#libraries[@]}]}
        if ((harmless == 2)); then
            echo 'int unfinished(void' >> vm/main.c
            save 'Start on a function in main.c'
        elif ((harmless == 3)); then
            sed -i '$d' vm/main.c
            save 'Mend the build'
        elif ((harmless % 2)); then
            add_function "$file"
            save "Add an unused function to ${file#vm/}"
        else
            file=${sources[harmless * 7 % ${#sources[@]}]}
            echo "/* Note $harmless. */" >> "$file"
            save "Add a comment to ${file#vm/}"
        fi
    done
}
