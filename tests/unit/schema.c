/* Migrating a database from one format to the next. */
#include "store/schema.h"

#include "model/paths.h"
#include "store/query.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define FIRST                                                                                      \
    "CREATE TABLE parent (id INTEGER PRIMARY KEY);"                                                \
    "CREATE TABLE child (parent REFERENCES parent ON DELETE CASCADE);"                             \
    "INSERT INTO parent VALUES (1); INSERT INTO child VALUES (1);"                                 \
    "PRAGMA user_version = 1001;\n"
/* Rebuilds a table that another refers to, in the way of SQLite's manual. */
#define SECOND                                                                                     \
    "CREATE TABLE new (id INTEGER PRIMARY KEY, added DEFAULT 7);"                                  \
    "INSERT INTO new (id) SELECT id FROM parent; DROP TABLE parent;"                               \
    "ALTER TABLE new RENAME TO parent;"                                                            \
    "PRAGMA user_version = 1002;\n"
#define THIRD "UPDATE parent SET added = added + 1; PRAGMA user_version = 1003;\n"

static gboolean migrate(Store *store, const char *steps, GError **error)
{
    g_autofree char *script = g_strconcat(schema_script, steps, NULL);
    return schema_migrate(store, script, error);
}

static gint64 ask(Store *store, const char *sql)
{
    gint64 value;
    assert_true(store_get(store, &value, NULL, sql, ""));
    return value;
}

static int set_up(void **state)
{
    g_autofree char *home = g_dir_make_tmp(NULL, NULL);
    g_setenv("PERFBISECT_HOME", home, TRUE);
    *state = store_open(NULL);
    return !*state || !migrate(*state, FIRST, NULL);
}

static int tear_down(void **state)
{
    store_close(*state);
    paths_remove(g_getenv("PERFBISECT_HOME"));
    return 0;
}

static void missing_steps_run_once_and_keep_every_row(void **state)
{
    assert_true(migrate(*state, FIRST SECOND THIRD, NULL));
    assert_true(migrate(*state, FIRST SECOND THIRD, NULL));
    assert_int_equal(ask(*state, "PRAGMA user_version"), 1003);
    assert_int_equal(ask(*state, "SELECT added FROM child JOIN parent ON parent = id"), 8);
    assert_false(store_run(*state, NULL, "INSERT INTO child VALUES (2)", ""));
}

static void assert_refused(Store *store, const char *steps, const char *message)
{
    g_autoptr(GError) error = NULL;
    assert_false(migrate(store, steps, &error));
    assert_non_null(strstr(error->message, message));
    assert_int_equal(ask(store, "PRAGMA user_version"), 1001);
    assert_int_equal(ask(store, "SELECT count(*) FROM pragma_table_info('parent'), parent"), 1);
}

static void a_step_that_fails_undoes_those_before_it(void **state)
{
    assert_refused(*state, FIRST SECOND "DROP TABLE absent;" THIRD, "absent");
}

static void a_step_that_orphans_rows_is_undone(void **state)
{
    assert_refused(*state, FIRST SECOND "DELETE FROM parent;" THIRD, "unchanged");
}

static void a_newer_database_is_refused(void **state)
{
    assert_refused(*state, "", "format 1001, from a newer perfbisect");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(missing_steps_run_once_and_keep_every_row),
        TEST(a_step_that_fails_undoes_those_before_it),
        TEST(a_step_that_orphans_rows_is_undone),
        TEST(a_newer_database_is_refused),
    };
    return cmocka_run_group_tests_name("schema", tests, NULL, NULL);
}
