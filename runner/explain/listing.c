/* Aligns two disassemblies, and keeps the rows around what is hot or marked. */
#include "runner/explain/listing.h"

/* A function up to this many rows is shown whole. */
#define WHOLE_ROWS 80
/* Of a longer one, this many rows on each side of a marked or hot instruction. */
#define CONTEXT_ROWS 6
/* An instruction is hot from this share of its function's samples. */
#define HOT_SHARE 0.01

typedef struct {
    const Instruction *sides[2]; /* NULL where the row is the other side's alone */
    gboolean shown;
    int label; /* 0 for none */
} Row;

typedef struct {
    const Evidence *evidence;
    const Match *match;
    const GArray *code[2];
    GArray *rows;
    guint *row_of[2]; /* by an instruction's index */
} Listing;

static Place place_of(const Listing *listing, int side, const Instruction *instruction)
{
    return (Place){listing->match->sides[side], instruction->address};
}

/* A line for each instruction, to align by. Registers are left out, since any change reassigns
 * them; the source text is put in, since it keeps like instructions of unlike origin apart. */
static char *outline(const Listing *listing, int side)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < listing->code[side]->len; i++) {
        const Instruction *instruction = code_at(listing->code[side], i);
        g_autofree char *source = sources_text(listing->evidence->sides[side].sources,
                                               source_line(place_of(listing, side, instruction)));
        g_string_append_printf(text, "%d %s\n", instruction->mnemonic, source ? source : "");
    }
    return g_string_free(text, FALSE);
}

/* Adds rows until each side has reached its `end`, pairing instructions for as long as both last.
 */
static void add_rows(Listing *listing, guint at[2], const guint end[2])
{
    while (at[0] < end[0] || at[1] < end[1]) {
        Row row = {0};
        for (int side = 0; side < 2; side++) {
            if (at[side] < end[side]) {
                listing->row_of[side][at[side]] = listing->rows->len;
                row.sides[side] = code_at(listing->code[side], at[side]++);
            }
        }
        g_array_append_val(listing->rows, row);
    }
}

static void align(Listing *listing)
{
    g_autofree char *older = outline(listing, 0), *newer = outline(listing, 1);
    g_autoptr(GArray) hunks = diff_texts(older, newer);
    guint at[2] = {0};
    for (guint i = 0; hunks && i < hunks->len; i++) {
        const DiffHunk *hunk = &g_array_index(hunks, DiffHunk, i);
        /* An empty side of a hunk is numbered by the line before it. */
        guint start[2] = {hunk->old_start - (hunk->old_lines > 0),
                          hunk->new_start - (hunk->new_lines > 0)};
        add_rows(listing, at, start);
        add_rows(listing, at, (guint[]){start[0] + hunk->old_lines, start[1] + hunk->new_lines});
    }
    add_rows(listing, at, (guint[]){listing->code[0]->len, listing->code[1]->len});
}

static const char *find_mark(const Listing *listing, int side, const Instruction *instruction)
{
    json_object *findings = listing->evidence->findings;
    for (size_t i = 0; i < json_length(findings); i++) {
        json_object *sites = json_get(json_at(findings, i), "sites");
        for (size_t j = 0; j < json_length(sites); j++) {
            json_object *site = json_at(sites, j);
            if (json_int(site, "side") == side &&
                g_ascii_strtoull(json_text(site, "address"), NULL, 16) == instruction->address &&
                strcmp(json_text(site, "function"), listing->match->name) == 0)
                return json_text(site, "role");
        }
    }
    return NULL;
}

static gboolean draws_attention(const Listing *listing, const Row *row)
{
    for (int side = 0; side < 2; side++) {
        const Tally *samples = listing->evidence->sides[side].profile->samples;
        if (!row->sides[side])
            continue;
        Place place = place_of(listing, side, row->sides[side]);
        if (find_mark(listing, side, row->sides[side]) ||
            tally_at(samples, place) > HOT_SHARE * tally_in(samples, place.function))
            return TRUE;
    }
    return listing->rows->len <= WHOLE_ROWS;
}

/* The row that a branch leads to, or NULL. */
static Row *target_row(const Listing *listing, int side, const Instruction *instruction)
{
    if (!instruction || instruction->flow != FLOW_BRANCH)
        return NULL;
    guint index = code_find(listing->code[side], instruction->target);
    if (index == listing->code[side]->len)
        return NULL;
    return &g_array_index(listing->rows, Row, listing->row_of[side][index]);
}

/* Labels belong to rows, so a branch reads the same on both sides where it leads to one place. */
static void choose_rows(Listing *listing)
{
    Row *rows = (Row *)listing->rows->data;
    int count = listing->rows->len, labels = 0;
    for (int i = 0; i < count; i++)
        if (draws_attention(listing, &rows[i]))
            for (int j = MAX(i - CONTEXT_ROWS, 0); j <= MIN(i + CONTEXT_ROWS, count - 1); j++)
                rows[j].shown = TRUE;
    for (int i = 0; i < count; i++) {
        for (int side = 0; rows[i].shown && side < 2; side++) {
            Row *target = target_row(listing, side, rows[i].sides[side]);
            if (target && !target->label)
                target->label = ++labels;
        }
    }
}

static json_object *instruction_json(const Listing *listing, int side,
                                     const Instruction *instruction)
{
    if (!instruction)
        return NULL;
    Place place = place_of(listing, side, instruction);
    const Row *target = target_row(listing, side, instruction);
    g_autofree char *text = target ? g_strdup_printf("%s .L%d", instruction->text, target->label)
                                   : g_strdup(instruction->text);
    g_autofree char *address = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", place.address);
    SourceLine line = source_line(place);

    json_object *json = json_object_new_object();
    json_set_text(json, "address", address);
    json_set_text(json, "text", text);
    json_set_int(json, "samples", tally_at(listing->evidence->sides[side].profile->samples, place));
    json_set_text(json, "file", line.file);
    if (line.file)
        json_set_int(json, "line", line.line);
    json_set_text(json, "mark", find_mark(listing, side, instruction));
    return json;
}

static void add_row_json(const Listing *listing, const Row *row, json_object *rows)
{
    json_object *last = json_length(rows) ? json_at(rows, json_length(rows) - 1) : NULL;
    if (!row->shown) {
        json_object *gap = json_get(last, "skipped") ? last : json_add_object(rows);
        json_set_text(gap, "status", "gap");
        json_set_int(gap, "skipped", json_int(gap, "skipped") + 1);
        return;
    }
    json_object *older = instruction_json(listing, 0, row->sides[0]);
    json_object *newer = instruction_json(listing, 1, row->sides[1]);
    gboolean same = g_strcmp0(json_text(older, "text"), json_text(newer, "text")) == 0;
    g_autofree char *label = row->label ? g_strdup_printf(".L%d", row->label) : NULL;
    json_object *json = json_add_object(rows);
    json_set_text(json, "status",
                  !older   ? "added"
                  : !newer ? "removed"
                  : same   ? "same"
                           : "changed");
    json_set_text(json, "label", label);
    json_object_array_add(json_set_array(json, "sides"), older);
    json_object_array_add(json_set_array(json, "sides"), newer);
}

static void list_function(Evidence *evidence, const Match *match)
{
    const GArray *older = code_of(match->sides[0]), *newer = code_of(match->sides[1]);
    if (!older->len && !newer->len)
        return;
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
    g_autofree guint *row_of = g_new0(guint, older->len + newer->len);
    Listing listing = {evidence, match, {older, newer}, rows, {row_of, row_of + older->len}};
    align(&listing);
    choose_rows(&listing);

    json_object *json = json_add_object(json_set_array(evidence->explanation, "disassembly"));
    json_set_text(json, "function", match->name);
    json_set_text(json, "module", match->image->name);
    for (guint i = 0; i < rows->len; i++)
        add_row_json(&listing, &g_array_index(rows, Row, i), json_set_array(json, "rows"));
}

void listing_report(Evidence *evidence, const GPtrArray *matches)
{
    for (guint i = 0; i < matches->len; i++)
        list_function(evidence, matches->pdata[i]);
}
