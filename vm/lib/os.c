/* The os library. */
#include "vm/exec/coroutines.h"
#include "vm/exec/profile.h"
#include "vm/exec/safe_point.h"
#include "vm/lib/library.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    DATE_PIECE_SIZE = 250,
    REQUIRED = -1
};

/* A date table's fields, and how they differ from those of struct tm. */
static const struct DateField {
    const char *name;
    size_t offset;
    int delta;
    int fallback;
} date_fields[] = {
    {"year", offsetof(struct tm, tm_year), 1900, REQUIRED},
    {"month", offsetof(struct tm, tm_mon), 1, REQUIRED},
    {"day", offsetof(struct tm, tm_mday), 0, REQUIRED},
    {"hour", offsetof(struct tm, tm_hour), 0, 12},
    {"min", offsetof(struct tm, tm_min), 0, 0},
    {"sec", offsetof(struct tm, tm_sec), 0, 0},
};

static int *member(struct tm *date, const struct DateField *field)
{
    return (int *)((char *)date + field->offset);
}

static void store_date(Vm *vm, Value table, struct tm *date)
{
    for (const struct DateField *field = date_fields; field < date_fields + COUNT_OF(date_fields);
         field++)
        access_set(vm, table, text_value(vm, field->name),
                   integer_value((int64_t)*member(date, field) + field->delta));
    access_set(vm, table, text_value(vm, "yday"), integer_value(date->tm_yday + 1));
    access_set(vm, table, text_value(vm, "wday"), integer_value(date->tm_wday + 1));
    access_set(vm, table, text_value(vm, "isdst"), boolean_value(date->tm_isdst > 0));
}

static int read_date_field(Vm *vm, Value table, const struct DateField *field)
{
    Value value = access_get(vm, table, text_value(vm, field->name));
    if (is_nil(value) && field->fallback == REQUIRED)
        error_blame_caller(vm, "field '%s' missing in date table", field->name);
    int64_t integer = field->fallback;
    if (!is_nil(value) && !number_to_integer(number_coerce(value), &integer))
        error_blame_caller(vm, "field '%s' is not an integer", field->name);
    if (integer < (int64_t)INT_MIN + field->delta || integer > (int64_t)INT_MAX + field->delta)
        error_blame_caller(vm, "field '%s' is out-of-bound", field->name);
    return (int)(integer - field->delta);
}

static int os_time(Vm *vm)
{
    if (is_nil(argument(vm, 1)))
        return give(vm, integer_value(time(NULL)));
    Value table = table_value(check_table(vm, 1));
    struct tm date = {0};
    for (size_t i = 0; i < COUNT_OF(date_fields); i++)
        *member(&date, &date_fields[i]) = read_date_field(vm, table, &date_fields[i]);
    Value summer_time = access_get(vm, table, text_value(vm, "isdst"));
    date.tm_isdst = is_nil(summer_time) ? -1 : is_truthy(summer_time);
    time_t moment = mktime(&date);
    if (moment == -1)
        error_blame_caller(vm, "time result cannot be represented in this installation");
    store_date(vm, table, &date);
    return give(vm, integer_value(moment));
}

/* The length of the C99 conversion after a '%', or 0. */
static size_t conversion_length(const char *text)
{
    if (text[0] && strchr("aAbBcCdDeFgGhHIjmMnprRStTuUVwWxXyYzZ%", text[0]))
        return 1;
    const char *modified = text[0] == 'E' ? "cCxXyY" : text[0] == 'O' ? "deHImMSuUVwWy" : NULL;
    return modified && text[1] && strchr(modified, text[1]) ? 2 : 0;
}

static int give_formatted_date(Vm *vm, const char *format, const char *end, const struct tm *date)
{
    Buffer buffer = buffer_begin(vm);
    while (format < end) {
        if (*format != '%') {
            buffer_add_char(buffer, *format++);
            continue;
        }
        size_t length = 1 + conversion_length(format + 1);
        if (length == 1)
            argument_error(vm, 1,
                           string_format(vm, "invalid conversion specifier '%s'", format)->text);
        char conversion[4] = {0};
        memcpy(conversion, format, length);
        buffer_commit(buffer, strftime(buffer_reserve(buffer, DATE_PIECE_SIZE), DATE_PIECE_SIZE,
                                       conversion, date));
        format += length;
    }
    return give_buffer(buffer);
}

static int os_date(Vm *vm)
{
    const String *format = is_nil(argument(vm, 1)) ? string_from(vm, "%c") : check_string(vm, 1);
    time_t moment = (time_t)optional_integer(vm, 2, time(NULL));
    bool is_utc = format->text[0] == '!';
    struct tm date;
    if (!(is_utc ? gmtime_r(&moment, &date) : localtime_r(&moment, &date)))
        error_blame_caller(vm, "date result cannot be represented in this installation");
    if (strcmp(format->text + is_utc, "*t") != 0)
        return give_formatted_date(vm, format->text + is_utc, format->text + format->length, &date);
    Value table = table_value(table_new(vm, 0));
    store_date(vm, table, &date);
    return give(vm, table);
}

static int os_difftime(Vm *vm)
{
    time_t later = (time_t)check_integer(vm, 1);
    return give(vm, float_value(difftime(later, (time_t)check_integer(vm, 2))));
}

static int os_clock(Vm *vm)
{
    return give(vm, float_value((double)clock() / CLOCKS_PER_SEC));
}

static int os_getenv(Vm *vm)
{
    const char *value = getenv(check_string(vm, 1)->text);
    return give(vm, value ? text_value(vm, value) : nil_value());
}

static int os_execute(Vm *vm)
{
    const char *command = optional_text(vm, 1, NULL);
    fflush(NULL);
    int status = system(command);
    return command ? give_exit_status(vm, status) : give(vm, boolean_value(status));
}

static int os_remove(Vm *vm)
{
    const char *path = check_string(vm, 1)->text;
    return give_system_outcome(vm, remove(path) == 0, path);
}

static int os_rename(Vm *vm)
{
    const char *path = check_string(vm, 1)->text;
    return give_system_outcome(vm, rename(path, check_string(vm, 2)->text) == 0, NULL);
}

static int os_tmpname(Vm *vm)
{
    char path[] = "/tmp/lua_XXXXXX";
    int file = mkstemp(path);
    if (file < 0)
        error_blame_caller(vm, "unable to generate a unique filename");
    close(file);
    return give(vm, text_value(vm, path));
}

/* Numerals, patterns and string order all assume the C locale, so it is the only one on offer. */
static int os_setlocale(Vm *vm)
{
    static const char *const categories[] = {"all",     "collate", "ctype", "monetary",
                                             "numeric", "time",    NULL};
    const char *locale = optional_text(vm, 1, "C");
    check_option(vm, 2, "all", categories);
    bool is_c = strcmp(locale, "C") == 0 || strcmp(locale, "POSIX") == 0 || !*locale;
    return give(vm, is_c ? text_value(vm, "C") : nil_value());
}

static int os_exit(Vm *vm)
{
    Value code = argument(vm, 1);
    int status = code.tag == TAG_FALSE  ? EXIT_FAILURE
                 : code.tag == TAG_TRUE ? EXIT_SUCCESS
                                        : (int)optional_integer(vm, 1, EXIT_SUCCESS);
    if (is_truthy(argument(vm, 2))) {
        coroutine_close_variables(vm, vm->main);
        safe_point_finalize_all(vm);
    }
    if (vm->profile)
        profile_print(vm, stdout);
    exit(status);
}

void open_os(Vm *vm)
{
    static const LibraryEntry entries[] = {
        {"clock", os_clock},     {"date", os_date},       {"difftime", os_difftime},
        {"execute", os_execute}, {"exit", os_exit},       {"getenv", os_getenv},
        {"remove", os_remove},   {"rename", os_rename},   {"setlocale", os_setlocale},
        {"time", os_time},       {"tmpname", os_tmpname}, {NULL, NULL}};
    library_add(vm, "os", entries);
}
