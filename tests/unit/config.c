/* Tests of reading .perfbisect.yml, and of quantities as people type them. */
#include "model/config.h"
#include "model/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static Config *parse(const char *text)
{
    g_autoptr(GError) error = NULL;
    Config *config = config_parse("file", text, strlen(text), &error);
    assert_string_equal(error ? error->message : "", "");
    return config;
}

static char *dump(const char *text)
{
    g_autoptr(Config) config = parse(text);
    g_autoptr(json_object) json = config_to_json(config);
    return g_strdup(json_dump(json));
}

static void everyday_variants_read_the_same(void **state G_GNUC_UNUSED)
{
    g_autofree char *clean =
        dump("build: make\nbuild-timeout: 90\nbenchmarks:\n  a:\n    run: ./a\n");
    const char *variants[] = {
        "\xEF\xBB\xBF"
        "build: make\r\nbuild-timeout: 90\r\nbenchmarks:\r\n  a:\r\n    run: ./a\r\n",
        "---\n# Ours\n\nBuild: [make]\n\nBUILD_TIMEOUT: 1m 30s\nsuite:\nbenchmarks:\n  a: ./a  ",
        "{\"build\": \"make\", \"build-timeout\": \"90\", \"benchmarks\": {\"a\": \"./a\"}}",
        clean,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        g_autofree char *read = dump(variants[i]);
        assert_string_equal(read, clean);
    }
}

static void a_stored_config_keeps_any_command(void **state G_GNUC_UNUSED)
{
    const char *command = "./a 'b: c' \"\\\" # é 😀 \t\x01\x7f \u2028 \xc2\x85\n/ null";
    g_autoptr(Config) config = config_new();
    config_add_benchmark(config, "a")->run = g_strdup(command);
    g_autoptr(json_object) json = config_to_json(config);
    g_autoptr(Config) again = config_restore(json_dump(json), NULL);
    assert_non_null(again);
    assert_string_equal(config_find_benchmark(again, "a")->run, command);
}

static void parameters_give_every_combination(void **state G_GNUC_UNUSED)
{
    g_autoptr(Config) config =
        parse("benchmarks:\n  a:\n    run: ./a $n\n    params: {n: [1, 2], m: [x, y]}\n  b: ./b\n");
    assert_int_equal(config->benchmarks->len, 5);
    const Benchmark *benchmark = config_find_benchmark(config, "a/n=2/m=x");
    assert_string_equal(g_environ_getenv(benchmark->env, "n"), "2");
    assert_string_equal(g_environ_getenv(benchmark->env, "m"), "x");
    assert_true(config_select(config, (const char *[]){"a/n=1", NULL}, NULL));
    assert_int_equal(config->benchmarks->len, 2);
}

static void mistakes_name_their_line_and_cause(void **state G_GNUC_UNUSED)
{
    const char *cases[][2] = {
        {"build: make\nbenchmark:\n",
         "file:2: unknown key \"benchmark\". Did you mean \"benchmarks\"?"},
        {"build: a\nBuild: b\n", "file:2: \"build\" is given twice*"},
        {"benchmarks:\n\ta: ./a\n", "file:2: not valid YAML*Indent with spaces*"},
        {"build: a\n---\nbuild: b\n", "file:3: a second document*"},
        {"threshold: 1,5\n", "file:1: threshold: \"1,5\" is not a percentage*"},
        {"listen: 0.0.0.0:80\n", "file:1: only the operator*"},
        {"benchmarks:\n  a:\n    setup: x\n", "file:2: *needs a \"run\" command."},
        {"benchmarks:\n  a:\n    run: x\n    params: {a: &v [0,1,2,3,4,5,6], b: *v, c: *v, d: "
         "*v}\n",
         "file:4: more than the limit of 2000*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(config_parse("file", cases[i][0], strlen(cases[i][0]), &error));
        if (!g_pattern_match_simple(cases[i][1], error->message))
            fail_msg("%s", error->message);
    }
}

static void durations_add_up_or_are_refused(void **state G_GNUC_UNUSED)
{
    double seconds;
    assert_true(text_parse_duration("1H30m", &seconds, NULL));
    assert_float_equal(seconds, 5400, 0);
    assert_true(text_parse_duration("500 ms", &seconds, NULL));
    assert_float_equal(seconds, 0.5, 0);
    for (const char *const *bad =
             (const char *[]){"", "0", "-5s", "1,5m", "5 parsecs", "inf", "1:30", NULL};
         *bad; bad++)
        assert_false(text_parse_duration(*bad, &seconds, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everyday_variants_read_the_same),
        cmocka_unit_test(a_stored_config_keeps_any_command),
        cmocka_unit_test(parameters_give_every_combination),
        cmocka_unit_test(mistakes_name_their_line_and_cause),
        cmocka_unit_test(durations_add_up_or_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
