/* How to build a repository and what to measure. */
#include "model/config.h"

#include "model/error.h"
#include "model/fields.h"
#include "model/formats/formats.h"
#include "model/text.h"

#define DEFAULT_TIMEOUT (10 * 60)
#define DEFAULT_BUILD_TIMEOUT (2 * 60 * 60)

/* A benchmark as it is written, before its parameters are expanded. */
typedef struct {
    Benchmark benchmark;
    yaml_node_t *parameters;
} Template;

static gboolean keep_parameters(Document *document G_GNUC_UNUSED, yaml_node_t *value, void *record,
                                GError **error G_GNUC_UNUSED)
{
    ((Template *)record)->parameters = value;
    return TRUE;
}

static const Field benchmark_fields[] = {
    {"run", FIELD_TEXT, offsetof(Benchmark, run), NULL},
    {"setup", FIELD_TEXT, offsetof(Benchmark, setup), NULL},
    {"stdin", FIELD_TEXT, offsetof(Benchmark, input), NULL},
    {"env", FIELD_VARIABLES, offsetof(Benchmark, env), NULL},
    {"params", FIELD_CUSTOM, 0, keep_parameters},
    {"metric", FIELD_TEXT, offsetof(Benchmark, metric), NULL},
    {"format", FIELD_TEXT, offsetof(Benchmark, format), NULL},
    {"output", FIELD_TEXT, offsetof(Benchmark, output), NULL},
    {"figure", FIELD_TEXT, offsetof(Benchmark, figure), NULL},
    {"pattern", FIELD_TEXT, offsetof(Benchmark, pattern), NULL},
    {"unit", FIELD_TEXT, offsetof(Benchmark, unit), NULL},
    {"better", FIELD_TEXT, offsetof(Benchmark, better), NULL},
    {"remarks", FIELD_TEXT, offsetof(Benchmark, remarks), NULL},
    {"op-profile", FIELD_TEXT, offsetof(Benchmark, op_profile), NULL},
    {0},
};

static void benchmark_free(gpointer data)
{
    Benchmark *benchmark = data;
    fields_clear(benchmark_fields, benchmark);
    g_free(benchmark->name);
    g_free(benchmark);
}

static Benchmark *benchmark_copy(const Benchmark *from, const char *name)
{
    Benchmark *copy = g_new0(Benchmark, 1);
    for (const Field *field = benchmark_fields; field->key; field++)
        if (field->type == FIELD_TEXT)
            G_STRUCT_MEMBER(char *, copy, field->offset) =
                g_strdup(G_STRUCT_MEMBER(char *, from, field->offset));
    copy->env = g_strdupv(from->env);
    copy->name = g_strdup(name);
    return copy;
}

json_object *benchmark_to_json(const Benchmark *benchmark)
{
    return fields_to_json(benchmark_fields, benchmark);
}

gboolean benchmark_check(const Benchmark *benchmark, GError **error)
{
    if (!benchmark->run || !*benchmark->run)
        return fail(error, PB_ERROR_INVALID, "benchmark \"%s\" needs a \"run\" command.",
                    benchmark->name);
    if (benchmark->better && g_ascii_strcasecmp(benchmark->better, "higher") != 0 &&
        g_ascii_strcasecmp(benchmark->better, "lower") != 0)
        return fail(error, PB_ERROR_INVALID, "\"better\" is higher or lower, not \"%s\".",
                    benchmark->better);
    if (benchmark->pattern && benchmark->format)
        return fail(error, PB_ERROR_INVALID, "give a pattern or a format, not both.");
    if (benchmark->output && !benchmark->pattern && !benchmark->format)
        return fail(error, PB_ERROR_INVALID, "give the format or pattern by which to read %s.",
                    benchmark->output);
    if (benchmark->format && !formats_check(benchmark->format, error))
        return FALSE;
    g_autoptr(GRegex) regex =
        benchmark->pattern ? g_regex_new(benchmark->pattern, 0, 0, error) : NULL;
    return regex || !benchmark->pattern;
}

/* Replaces each of `data`'s benchmarks by one for each value of a parameter. */
static gboolean expand_parameter(Document *document, yaml_node_t *key, yaml_node_t *value,
                                 void *data, GError **error)
{
    GPtrArray *variants = data;
    const char *name = document_text(document, key, error);
    g_auto(GStrv) values = document_list(document, value, error);
    if (!values)
        return FALSE;
    if (!*values || !g_regex_match_simple("^[A-Za-z_][A-Za-z_0-9]*$", name, 0, 0))
        return document_fail(document, key, error,
                             "a parameter needs a name that suits a variable, and a value.");
    guint count = variants->len;
    if ((guint64)count * g_strv_length(values) > CONFIG_MAX_BENCHMARKS)
        return document_fail(document, key, error, "more than the limit of %d benchmarks.",
                             CONFIG_MAX_BENCHMARKS);
    for (guint i = 0; i < count; i++)
        for (char **each = values; *each; each++) {
            const Benchmark *base = variants->pdata[i];
            g_autofree char *full = g_strdup_printf("%s/%s=%s", base->name, name, *each);
            Benchmark *variant = benchmark_copy(base, full);
            variant->env = g_environ_setenv(variant->env, name, *each, TRUE);
            g_ptr_array_add(variants, variant);
        }
    g_ptr_array_remove_range(variants, 0, count);
    return TRUE;
}

static gboolean read_benchmark(Document *document, yaml_node_t *key, yaml_node_t *value, void *data,
                               GError **error)
{
    Config *config = data;
    Template *template = g_new0(Template, 1);
    g_autoptr(GPtrArray) variants = g_ptr_array_new_with_free_func(benchmark_free);
    g_ptr_array_add(variants, template);

    template->benchmark.name = g_strdup(document_text(document, key, error));
    if (value->type == YAML_SCALAR_NODE)
        template->benchmark.run = g_strdup(document_text(document, value, error));
    else if (!fields_read(benchmark_fields, document, value, template, error))
        return FALSE;
    g_autoptr(GError) cause = NULL;
    if (!benchmark_check(&template->benchmark, &cause))
        return document_fail(document, key, error, "%s", cause->message);
    if (template->parameters &&
        !document_each(document, template->parameters, expand_parameter, variants, error))
        return FALSE;

    g_ptr_array_extend_and_steal(config->benchmarks, g_steal_pointer(&variants));
    return config->benchmarks->len <= CONFIG_MAX_BENCHMARKS ||
           document_fail(document, key, error, "more than the limit of %d benchmarks.",
                         CONFIG_MAX_BENCHMARKS);
}

static gboolean read_benchmarks(Document *document, yaml_node_t *value, void *config,
                                GError **error)
{
    return document_each(document, value, read_benchmark, config, error);
}

/* Anyone who can push can change the file, so it sets nothing that acts outside the sandbox. */
static gboolean refuse_operator_key(Document *document, yaml_node_t *value,
                                    void *config G_GNUC_UNUSED, GError **error)
{
    return document_fail(document, value, error,
                         "only the operator can set this. Move it to daemon.yml.");
}

static const Field config_fields[] = {
    {"build", FIELD_LIST, offsetof(Config, build), NULL},
    {"patch", FIELD_TEXT, offsetof(Config, patch), NULL},
    {"suite", FIELD_TEXT, offsetof(Config, suite), NULL},
    {"env", FIELD_VARIABLES, offsetof(Config, env), NULL},
    {"events", FIELD_LIST, offsetof(Config, events), NULL},
    {"skip", FIELD_LIST, offsetof(Config, skip), NULL},
    {"branches", FIELD_LIST, offsetof(Config, branches), NULL},
    {"threshold", FIELD_PERCENT, offsetof(Config, threshold), NULL},
    {"budget", FIELD_DURATION, offsetof(Config, budget), NULL},
    {"timeout", FIELD_DURATION, offsetof(Config, timeout), NULL},
    {"build-timeout", FIELD_DURATION, offsetof(Config, build_timeout), NULL},
    {"benchmarks", FIELD_CUSTOM, 0, read_benchmarks},
    {"listen", FIELD_CUSTOM, 0, refuse_operator_key},
    {"public-reads", FIELD_CUSTOM, 0, refuse_operator_key},
    {"notify", FIELD_CUSTOM, 0, refuse_operator_key},
    {"network", FIELD_CUSTOM, 0, refuse_operator_key},
    {"sandbox", FIELD_CUSTOM, 0, refuse_operator_key},
    {"slurm", FIELD_CUSTOM, 0, refuse_operator_key},
    {0},
};

Config *config_new(void)
{
    Config *config = g_new0(Config, 1);
    config->timeout = DEFAULT_TIMEOUT;
    config->build_timeout = DEFAULT_BUILD_TIMEOUT;
    config->benchmarks = g_ptr_array_new_with_free_func(benchmark_free);
    return config;
}

Config *config_parse(const char *name, const char *text, size_t length, GError **error)
{
    g_autoptr(Config) config = config_new();
    if (!fields_parse(config_fields, name, text, length, config, error))
        return NULL;
    return g_steal_pointer(&config);
}

json_object *config_to_json(const Config *config)
{
    json_object *json = fields_to_json(config_fields, config);
    for (guint i = 0; i < config->benchmarks->len; i++) {
        const Benchmark *benchmark = config->benchmarks->pdata[i];
        json_object_object_add(json_set_object(json, "benchmarks"), benchmark->name,
                               benchmark_to_json(benchmark));
    }
    return json;
}

Config *config_restore(const char *json, GError **error)
{
    /* JSON is YAML, except that YAML refuses some characters and takes others for line ends. */
    g_autofree char *valid = g_utf8_make_valid(json, -1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at))
        if ((guchar)*at < 0x7f)
            g_string_append_c(text, *at);
        else
            g_string_append_printf(text, "\\U%08x", g_utf8_get_char(at));
    return config_parse("the stored settings", text->str, text->len, error);
}

Config *config_copy(const Config *config)
{
    Config *copy = g_memdup2(config, sizeof *config);
    for (const Field *field = config_fields; field->key; field++) {
        gpointer *member = G_STRUCT_MEMBER_P(copy, field->offset);
        if (field->type == FIELD_TEXT)
            *member = g_strdup(*member);
        else if (field->type == FIELD_LIST || field->type == FIELD_VARIABLES)
            *member = g_strdupv(*member);
    }
    copy->benchmarks = g_ptr_array_new_with_free_func(benchmark_free);
    for (guint i = 0; i < config->benchmarks->len; i++) {
        const Benchmark *benchmark = config->benchmarks->pdata[i];
        g_ptr_array_add(copy->benchmarks, benchmark_copy(benchmark, benchmark->name));
    }
    return copy;
}

void config_free(Config *config)
{
    if (!config)
        return;
    fields_clear(config_fields, config);
    g_ptr_array_unref(config->benchmarks);
    g_free(config);
}

Benchmark *config_add_benchmark(Config *config, const char *name)
{
    Benchmark *benchmark = benchmark_copy(&(Benchmark){0}, name);
    g_ptr_array_add(config->benchmarks, benchmark);
    return benchmark;
}

Benchmark *config_find_benchmark(const Config *config, const char *name)
{
    for (guint i = 0; i < config->benchmarks->len; i++) {
        Benchmark *benchmark = config->benchmarks->pdata[i];
        if (g_str_equal(benchmark->name, name))
            return benchmark;
    }
    return NULL;
}

/* What follows "PREFIX/" in `name`, or NULL. */
static const char *after_prefix(const char *name, const char *prefix)
{
    size_t length = strlen(prefix);
    return g_str_has_prefix(name, prefix) && name[length] == '/' ? name + length + 1 : NULL;
}

/* Whether `name` picks `benchmark`, which is narrowed if `name` goes on to one of its figures. */
static gboolean pick(const Config *config, Benchmark *benchmark, const char *name)
{
    if (g_str_equal(benchmark->name, name) || after_prefix(benchmark->name, name))
        return TRUE;
    if (!benchmark->format || config_find_benchmark(config, name))
        return FALSE;
    const char *figure = after_prefix(name, benchmark->name);
    if (!figure && config->benchmarks->len == 1)
        figure = name;
    if (figure) {
        g_free(benchmark->figure);
        benchmark->figure = g_strdup(figure);
    }
    return figure != NULL;
}

gboolean config_select(Config *config, const char *const *names, GError **error)
{
    g_autoptr(GHashTable) picked = g_hash_table_new(NULL, NULL);
    for (; *names; names++) {
        g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(1, NULL, TRUE);
        gboolean found = FALSE;
        for (guint i = 0; i < config->benchmarks->len; i++) {
            Benchmark *benchmark = config->benchmarks->pdata[i];
            g_ptr_array_add(known, benchmark->name);
            if (pick(config, benchmark, *names)) {
                g_hash_table_add(picked, benchmark);
                found = TRUE;
            }
        }
        if (!found && known->len == 0)
            return fail(error, PB_ERROR_NOT_FOUND, "No benchmarks are set up. Add \"%s\" to %s.",
                        *names, CONFIG_FILE);
        if (!found)
            return fail(error, PB_ERROR_NOT_FOUND,
                        "There is no benchmark \"%s\". Did you mean \"%s\"?", *names,
                        text_nearest(*names, (const char **)known->pdata));
    }
    for (guint i = config->benchmarks->len; i-- > 0;)
        if (!g_hash_table_contains(picked, config->benchmarks->pdata[i]))
            g_ptr_array_remove_index(config->benchmarks, i);
    return TRUE;
}

gboolean benchmark_is_timed(const Benchmark *benchmark)
{
    return !benchmark->pattern && !benchmark->format &&
           (!benchmark->metric || g_str_equal(benchmark->metric, "time"));
}
