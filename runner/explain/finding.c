/* Runs the detectors, and writes their findings. */
#include "runner/explain/finding.h"

#include <math.h>

/* Shares of the change from which a finding is that strong. */
#define STRONG_SHARE 0.5
#define MODERATE_SHARE 0.2
/* Two traces of the same work differ by up to this factor, for where their windows fell. */
#define SAME_WORK 1.5

/* The most specific first: a function that one explains is left alone by the later ones. */
static const struct {
    Detector *detect;
    gboolean blames_code;
} detectors[] = {
    {detect_store_forwarding, TRUE},
    {detect_lost_tail_call, TRUE},
    {detect_lost_inlining, TRUE},
    {detect_register_spill, TRUE},
    {detect_lost_specialization, TRUE},
    {detect_hot_function, TRUE},
    {detect_counter, FALSE},
};

static const char *const strength_names[] = {
    [STRENGTH_WEAK] = "weak", [STRENGTH_MODERATE] = "moderate", [STRENGTH_STRONG] = "strong"};

json_object *finding_add(Evidence *evidence, const Finding *finding)
{
    Strength strength = finding->strength;
    if (strength == STRENGTH_BY_SHARE)
        strength = finding->share >= STRONG_SHARE     ? STRENGTH_STRONG
                   : finding->share >= MODERATE_SHARE ? STRENGTH_MODERATE
                                                      : STRENGTH_WEAK;
    json_object *json = json_add_object(evidence->findings);
    json_set_text(json, "kind", finding->kind);
    for (guint i = 0; finding->matches && i < finding->matches->len; i++) {
        Match *match = finding->matches->pdata[i];
        if (i == 0)
            json_set_text(json, "function", match->name);
        json_add_text(json_set_array(json, "functions"), match->name);
        match->explained |= strength > STRENGTH_WEAK;
    }
    json_set_text(json, "effect", finding_pick(evidence, "introduced", "cured"));
    json_set_text(json, "strength", strength_names[strength]);
    json_set_number(json, "share", round(finding->share * 100) / 100);
    json_set_text(json, "summary", finding->summary);
    json_set_text(json, "evidence", finding->support);
    json_set_array(json, "functions");
    json_set_array(json, "sites");
    return json;
}

void finding_add_site(Evidence *evidence, json_object *finding, const char *role, int side,
                      Place place, int width)
{
    g_auto(Instruction) instruction = {0};
    code_instruction(place, &instruction);
    SourceLine line = source_line(place);
    g_autofree char *source = sources_text(evidence->sides[side].sources, line);
    g_autofree char *address = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", place.address);

    json_object *site = json_add_object(json_get(finding, "sites"));
    json_set_text(site, "role", role);
    json_set_int(site, "side", side);
    json_set_text(site, "function", place.function->name);
    json_set_text(site, "address", address);
    json_set_text(site, "instruction", instruction.text);
    if (width)
        json_set_int(site, "width", width);
    json_set_text(site, "file", line.file);
    if (line.file)
        json_set_int(site, "line", line.line);
    json_set_text(site, "source", source);
}

const char *finding_pick(const Evidence *evidence, const char *introduced, const char *cured)
{
    return evidence->slow == 1 ? introduced : cured;
}

char *finding_subject(const GPtrArray *matches)
{
    const Match *first = matches->pdata[0];
    if (matches->len == 1)
        return g_strdup(first->name);
    if (matches->len == 2)
        return g_strdup_printf("%s and %s", first->name, ((Match *)matches->pdata[1])->name);
    return g_strdup_printf("%s and %u other functions", first->name, matches->len - 1);
}

/* A function's part of the traced steps in code that is the same on both sides. */
static double work_of(const Evidence *evidence, const Match *match, int side)
{
    const Tally *steps = evidence->sides[side].trace->steps;
    double unchanged = 0;
    for (guint i = 0; i < evidence->matches->len; i++) {
        const Match *other = evidence->matches->pdata[i];
        unchanged += other->differs ? 0 : tally_in(steps, other->sides[side]);
    }
    return tally_in(steps, match->sides[side]) / MAX(unchanged, 1);
}

/* A processor works on dozens of instructions at once, so what a short function costs is often
 * sampled in those that follow it. This is what they gained, though they do as before. */
static double gain_behind(const Evidence *evidence, const GPtrArray *matches)
{
    const Trace *trace = evidence->sides[evidence->slow].trace;
    if (!trace || !evidence->sides[evidence->fast].trace)
        return 0;
    g_autoptr(GPtrArray) leaders = g_ptr_array_new();
    for (guint i = 0; i < matches->len; i++)
        g_ptr_array_add(leaders, ((Match *)matches->pdata[i])->sides[evidence->slow]);
    double gain = 0;
    for (guint i = 0; leaders->len && i < evidence->matches->len; i++) {
        const Match *other = evidence->matches->pdata[i];
        if (!other->differs && evidence_is_hot(evidence, other) &&
            work_of(evidence, other, evidence->slow) <=
                SAME_WORK * work_of(evidence, other, evidence->fast))
            gain += evidence_gain(evidence, other) *
                    trace_share_behind(trace, other->sides[evidence->slow], leaders);
    }
    return gain;
}

double finding_share(const Evidence *evidence, const GPtrArray *matches)
{
    double gain = MAX(gain_behind(evidence, matches), 0);
    for (guint i = 0; i < matches->len; i++)
        gain += evidence_gain(evidence, matches->pdata[i]);
    return evidence_share(evidence, gain);
}

void findings_detect(Evidence *evidence)
{
    gboolean blame_code = evidence->speed && !evidence->request->layout;
    for (size_t i = 0; i < G_N_ELEMENTS(detectors); i++)
        if (blame_code || !detectors[i].blames_code)
            detectors[i].detect(evidence);

    g_autoptr(json_object) found = evidence->findings;
    evidence->findings = json_object_new_array();
    for (Strength strength = STRENGTH_STRONG; strength >= STRENGTH_WEAK; strength--)
        for (size_t i = 0; i < json_length(found); i++)
            if (strcmp(json_text(json_at(found, i), "strength"), strength_names[strength]) == 0)
                json_object_array_add(evidence->findings, json_object_get(json_at(found, i)));
}
