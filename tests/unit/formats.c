/* The readers of benchmark results. */
#include "model/formats/formats.h"
#include "model/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#undef fail
#include <cmocka.h>

#define TEST(name) static void name(void **state G_GNUC_UNUSED)

/* The figures as "NAME METRIC VALUE UNIT[^];", with ^ where higher is better; or the message. */
static char *reading(const Benchmark *benchmark, const char *text)
{
    g_autoptr(GArray) figures = figures_new();
    g_autoptr(GError) error = NULL;
    if (!formats_read(benchmark, text, strlen(text), figures, &error)) {
        assert_int_equal(figures->len, 0);
        return g_strconcat("error: ", error->message, NULL);
    }
    GString *result = g_string_new(NULL);
    for (guint i = 0; i < figures->len; i++) {
        const Figure *figure = &g_array_index(figures, Figure, i);
        g_string_append_printf(result, "%s %s %.9g %s%s;", figure->name, figure->metric,
                               figure->value, figure->unit, figure->higher_is_better ? "^" : "");
    }
    return g_string_free(result, FALSE);
}

static void expect_exactly(const Benchmark *benchmark, const char *text, const char *expected)
{
    g_autofree char *actual = reading(benchmark, text);
    assert_string_equal(actual, expected);
}

/* Also as the text is really saved, and with its format left to be detected. */
static void expect(const Benchmark *benchmark, const char *text, const char *expected)
{
    static const char *const variants[][3] = {
        {"", "\n", ""},
        {"", "\r\n", "\r\n"},
        {"", "\r", ""},
        {"\xef\xbb\xbf", "\n", ""},
        {"\n \n", "  \n\n", "\n\n"},
        {"[1/2] cc {x} caf\xe9 [\n{\"level\": \"info\"}\n{\"cut\": \n\033[1;32mok\033[0m\n", "\n",
         "\n[done] }"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        g_autoptr(GString) variant = g_string_new(text);
        g_string_replace(variant, "\n", variants[i][1], 0);
        g_string_prepend(g_string_append(variant, variants[i][2]), variants[i][0]);
        expect_exactly(benchmark, variant->str, expected);
    }
    Benchmark undeclared = *benchmark;
    undeclared.format = NULL;
    expect_exactly(&undeclared, text, expected);
}

static void refuse(const Benchmark *benchmark, const char *text, const char *words)
{
    g_autofree char *actual = reading(benchmark, text);
    if (!g_str_has_prefix(actual, "error: ") || !strstr(actual, words))
        fail_msg("%.200s gave: %s", text, actual);
}

TEST(patterns)
{
    Benchmark took = {.pattern = "^took (\\S+)", .unit = "ms"};
    expect(&took, "took 30\ntook 10\ntook 20.\n", " printed 0.02 s;");
    expect(&(Benchmark){.pattern = "(\\d+) ops|rate=(\\d+)", .metric = "speed", .unit = "ops/s"},
           "rate=7\n", " speed 7 ops/s^;");
    expect(&(Benchmark){.pattern = "^\\d+,(\\d+),", .better = "Higher"}, "1,234,5\n",
           " printed 234 ^;");
    refuse(&took, "nothing\n", "matches the pattern");
    refuse(&took, " \n", "empty");
}

TEST(numbers)
{
    Benchmark all = {.pattern = "^n=(.*)"};
    const char *clear[][2] = {
        {"1,234,567", "1234567"}, {"1,234.5", "1234.5"}, {"1.234,5", "1234.5"},
        {"1 234", "1234"},        {"12,5", "12.5"},      {"0,125", "0.125"},
        {"1.234", "1.234"},       {"1.5E3", "1500"},     {" 0 ", "0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(clear); i++) {
        g_autofree char *text = g_strconcat("n=", clear[i][0], NULL);
        g_autofree char *expected = g_strconcat(" printed ", clear[i][1], " ;", NULL);
        expect_exactly(&all, text, expected);
    }
    refuse(&all, "n=1,234", "thousands or decimals");
    refuse(&all, "n=NaN", "no measurement");
    refuse(&all, "n=1e999", "no measurement");
    refuse(&all, "n=-3", "negative");
    refuse(&all, "n=", "no value");
    refuse(&all, "n=12abc", "not a number");
    refuse(&all, "n=1,2,3", "not a number");
    refuse(&(Benchmark){.pattern = "n=([0-9.]+)"}, "n=1,234.5", "part of a number");
    refuse(&(Benchmark){.pattern = "n=([0-9.]+)"}, "n=1.5e-3", "part of a number");
    refuse(&(Benchmark){.pattern = "(\\d+) ms"}, "took 12.75 ms", "part of a number");
    refuse(&(Benchmark){.pattern = "([0-9.]+) s"}, "took 1.5e-3 s", "part of a number");
}

TEST(hyperfine)
{
    Benchmark format = {.format = "HyperFine"};
    expect(&format,
           "{\"results\": [\n"
           "{\"command\": \"a 1\", \"mean\": 4, \"stddev\": null, \"times\": [1, \"2\", 9],\n"
           " \"exit_codes\": [0, 0.0, 0], \"user\": 0.5, \"parameters\": {\"n\": \"1\"}},\n"
           "{\"command\": \"b\", \"median\": 3, \"parameters\": {\"level\": \"7\"}}]}\n",
           "a 1 time 2 s;a 1 user-time 0.5 s;b (level=7) time 3 s;");
    refuse(&format, "{\"results\": [{\"command\": \"a\", \"times\": [1], \"exit_codes\": [3]}]}",
           "a exited 3");
    refuse(&format, "{\"results\": [{\"command\": \"a\", \"times\": [1], \"exit_codes\": [null]}]}",
           "signal");
    refuse(&format, "{\"results\": [{\"command\": \"a\", \"times\": [null]}]}", "no value");
    refuse(&format, "{\"results\": [{\"times\": [1]}]}", "no command");
    refuse(&format, "{\"results\": []}", "no figure");
    refuse(&format, "{\"results\":\n[{\"command\": \"a\", \"times\": [1",
           "line 2: it is cut short");
}

TEST(google_benchmark)
{
    Benchmark format = {.format = "google_benchmark"};
    expect(&format,
           "{\"context\": {}, \"benchmarks\": [\n"
           "{\"name\": \"A\", \"real_time\": 2, \"cpu_time\": 1, \"time_unit\": \"ms\", "
           "\"threads\": 1,\n"
           " \"items_per_second\": 50, \"misses\": NaN},\n"
           "{\"name\": \"A\", \"real_time\": \"4000\", \"time_unit\": \"us\"},\n"
           "{\"name\": \"A_median\", \"run_name\": \"A\", \"run_type\": \"aggregate\",\n"
           " \"aggregate_name\": \"median\", \"real_time\": 99},\n"
           "{\"name\": \"B_cv\", \"run_name\": \"B\", \"run_type\": \"aggregate\",\n"
           " \"aggregate_name\": \"cv\", \"real_time\": 0.01},\n"
           "{\"name\": \"B_median\", \"run_name\": \"B\", \"run_type\": \"aggregate\",\n"
           " \"aggregate_name\": \"median\", \"real_time\": 7, \"time_unit\": \"s\"},\n"
           "{\"name\": \"B_BigO\", \"big_o\": \"N\", \"real_coefficient\": 3},\n"
           "{\"name\": \"C\", \"error_occurred\": true, \"real_time\": 0}]}\n",
           "A time 0.003 s;A cpu-time 0.001 s;A items_per_second 50 items/s^;B time 7 s;");
    refuse(&format, "{\"benchmarks\": [{\"name\": \"A\", \"real_time\": Infinity}]}",
           "no measurement");
    refuse(&format,
           "{\"benchmarks\": [{\"name\": \"A\", \"skipped\": true, \"skip_message\": \"no GPU\", "
           "\"real_time\": 0}]}",
           "A did not run: no GPU");
    refuse(&format,
           "{\"benchmarks\": [{\"name\": \"A\", \"run_type\": \"aggregate\", \"real_time\": 1}]}",
           "A has only aggregates");
}

TEST(go)
{
    Benchmark format = {.format = "go"};
    expect(&format,
           "Benchmarking 3 5 things\npkg: x/a\nBenchmarkF\n"
           "BenchmarkF-4 \t100\t 10 ns/op\t 5.5 MB/s\t 0 B/op\n"
           "BenchmarkF-4 100 30 ns/op\n"
           "pkg: x/b\n12:00:01 BenchmarkF-4 1 7 hits\n"
           "BenchmarkLoud-4 some output\n 100 50 ns/op\n"
           "Unit hits better=higher\nPASS\n",
           "x/a.BenchmarkF-4 time 2e-08 s;x/a.BenchmarkF-4 MB/s 5.5 MB/s^;"
           "x/a.BenchmarkF-4 B/op 0 B/op;x/b.BenchmarkF-4 hits 7 hits^;"
           "x/b.BenchmarkLoud-4 time 5e-08 s;");
    refuse(&format, "BenchmarkF 100 12", "no unit");
    refuse(&format, "BenchmarkF 100 NaN ns/op", "no measurement");
    refuse(&format, "--- FAIL: BenchmarkF\n", "BenchmarkF failed");
}

TEST(bencher)
{
    const char *text = "{\"a\": {\"latency\": {\"value\": 250, \"lower_value\": 900},\n"
                       "\"throughput\": {\"value\": \"8\"}}, \"b\": {\"Hits\": {\"value\": 0}}}";
    expect(&(Benchmark){.format = "bencher"}, text,
           "a latency 2.5e-07 s;a throughput 8 ops/s^;b Hits 0 ;");
    expect(&(Benchmark){.format = "bencher", .metric = "Hits", .better = "higher", .unit = "hits"},
           text, "a latency 2.5e-07 s;a throughput 8 ops/s^;b Hits 0 hits^;");
    expect(&(Benchmark){.format = "bencher"},
           "{\"a\": {\"z\": {\"value\": 1}, \"b\": {\"value\": 2}, \"latency\": {\"value\": 3}}}",
           "a latency 3e-09 s;a b 2 ;a z 1 ;");
    refuse(&(Benchmark){.format = "bencher"}, "{\"a\": {\"latency\": {\"value\": null}}}",
           "no value");
    refuse(&(Benchmark){.format = "bencher"}, "{\"a\": {\"x\": {\"value\": 99999999999999999999}}}",
           "64 bits");
}

TEST(github_action_benchmark)
{
    Benchmark format = {.format = "github-action-benchmark"};
    const char *text =
        "[\n{\"name\": \"a\", \"unit\": \"req/s\", \"value\": \"70\", \"range\": \"5%\"},\n"
        "{\"Name\": \"b\", \"Unit\": \"MB\", \"Value\": 3}]";
    expect(&format, text, "a value 70 req/s^;b value 3 MB^;");
    const char *size = "[{\"name\": \"b\", \"unit\": \"MB\", \"value\": 3}]";
    expect(&format, size, "b value 3 MB;");
    expect_exactly(&(Benchmark){.format = "customBiggerIsBetter"}, size, "b value 3 MB^;");
    expect(&format, "[{\"name\": \"a\", \"unit\": \"ns/iter\", \"value\": 5}]", "a time 5e-09 s;");
    refuse(&format, "[{\"name\": \"a\", \"unit\": \"B\", \"value\": \"\"}]", "no value");
    refuse(&format, "[{\"name\": \"a\", \"unit\": \"B\", \"value\": 1,234}]", "broken");
    refuse(&format,
           "[{\"name\": \"a\", \"unit\": \"B\", \"value\": 1}, {\"name\": \"a\", \"unit\": \"KB\", "
           "\"value\": 1}]",
           "both in");
}

TEST(perf)
{
    Benchmark format = {.format = "perf"};
    assert_true(formats_uses_stderr("PERF"));
    assert_false(formats_uses_stderr("go"));
    expect(&format,
           "# started on Monday\n"
           "1.50,msec,task-clock,2.10%,1500000,100.00,0.5,CPUs utilized\n"
           "<not supported>,,cycles,0,100.00,,\n"
           ",,,,,0.31,stalled cycles per insn\n"
           "812,,page-faults:u,1500000,100.00,54.1,K/sec\n"
           "9,,cpu/event=0x3c,umask=0/u,1500000,100.00,,\n",
           "perf task-clock 0.0015 s;perf page-faults:u 812 ;perf cpu/event=0x3c,umask=0/u 9 ;");
    expect(&format, "1,50;msec;task-clock;1500000;100,00;;\n", "perf task-clock 0.0015 s;");
    expect(&format, "name,kind,size,12,3\n\"7\", \"\", \"faults\", \"15\", \"100\"\n",
           "perf faults 7 ;");
    refuse(&format, "n/a,msec,task-clock,15,100.00\n3,,faults,15,100.00\n", "not a number");
    refuse(&format, "CPU0,812,,faults,15,100.00\n", "-A");
    refuse(&format, "1,50,msec,task-clock,1500000,100,00,,\n", "LC_ALL=C");
    refuse(&format, "<not counted>,,cycles,0,0.00,,\n", "<not counted> for cycles");
}

TEST(coremark)
{
    Benchmark format = {.format = "coremark"};
    expect(&format,
           "Total ticks      : 900\nIterations/Sec   : 22222.25\n"
           "ERROR! Must execute for at least 10 secs for a valid result!\n"
           "Iterations       : 20000\n[0]crclist       : 0xe714\nErrors detected\n",
           "coremark rate 22222.25 iterations/s^;");
    refuse(&format, "[0]ERROR! list crc 0x1234 - should be 0xe714\nIterations/Sec   : 5\n", "CRC");
}

TEST(limits_and_unknown_formats)
{
    refuse(&(Benchmark){.format = "junit"}, "x", "Choose from hyperfine");
    refuse(&(Benchmark){0}, "hello\n", "any known format");
    refuse(&(Benchmark){0}, "\xff\xfe{", "UTF-16");
    g_autofree char *large = g_strnfill(FORMATS_MAX_BYTES + 1, ' ');
    refuse(&(Benchmark){0}, large, "limit of 8 MB");

    g_autoptr(GString) many = g_string_new(NULL);
    for (int i = 0; i <= FORMATS_MAX_FIGURES; i++)
        g_string_append_printf(many, "Benchmark%d 1 1 x\n", i);
    refuse(&(Benchmark){0}, many->str, "50000 figures");
    g_string_assign(many, "{\"a\": [");
    for (int i = 0; i < FORMATS_MAX_JSON_CONTAINERS; i++)
        g_string_append(many, "{},");
    refuse(&(Benchmark){0}, many->str, "JSON objects");
    g_string_assign(many, "{\"a\": [");
    for (int i = 0; i <= FORMATS_MAX_JSON_VALUES; i++)
        g_string_append(many, "1,");
    refuse(&(Benchmark){0}, many->str, "JSON values");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns),
        cmocka_unit_test(numbers),
        cmocka_unit_test(hyperfine),
        cmocka_unit_test(google_benchmark),
        cmocka_unit_test(go),
        cmocka_unit_test(bencher),
        cmocka_unit_test(github_action_benchmark),
        cmocka_unit_test(perf),
        cmocka_unit_test(coremark),
        cmocka_unit_test(limits_and_unknown_formats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
