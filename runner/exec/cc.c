/* pb-cc: stands in for the compilers on a build's PATH, under their names. It adds ccache, debug
 * information with a stable path prefix, and the placement pad. Its settings:
 *
 *   PERFBISECT_CC_PATH    the PATH on which to find the real compiler
 *   PERFBISECT_CC_ROOT    the checkout
 *   PERFBISECT_CC_WORK    a folder to write in; the file "linked" there says that we saw a link
 *   PERFBISECT_CC_CCACHE  ccache's path, if it is installed
 *   PERFBISECT_CC_PAD     bytes of code to put first in every link, if any
 *   PERFBISECT_CC_DEBUG   set to add debug information */
#include <err.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SOURCES "[!-]*.@(c|cc|cp|cpp|cxx|c++|C|m|mm)"
#define LINK_INPUTS "@(@*|[!-]*.@(o|obj|a|so|s|S))"
#define STOPS_EARLY "-@(c|S|E|M|MM|r|fsyntax-only)"
#define TARGET_OPTIONS "-@(m32|m64|mx32|march=*|mabi=*|mcpu=*|mfloat-abi=*|-target=*)"
#define FILE_MARK "<perfbisect-file>"

/* A command line. It has room for the original's words and for all that we add. */
typedef struct {
    char **words;
    int count;
} Command;

#define ADDED_WORDS 16

__attribute__((format(printf, 1, 2))) static char *format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *text;
    if (vasprintf(&text, pattern, arguments) < 0)
        err(1, "out of memory");
    va_end(arguments);
    return text;
}

static Command command_new(int room)
{
    char **words = calloc(room + ADDED_WORDS, sizeof *words);
    if (!words)
        err(1, "out of memory");
    return (Command){words, 0};
}

static void add(Command *command, const char *word)
{
    command->words[command->count++] = (char *)word;
    command->words[command->count] = NULL;
}

static bool succeeds(const Command *command)
{
    pid_t pid;
    int status;
    return posix_spawn(&pid, command->words[0], NULL, NULL, command->words, environ) == 0 &&
           waitpid(pid, &status, 0) == pid && status == 0;
}

static bool matches(const char *pattern, const char *word)
{
    return fnmatch(pattern, word, FNM_EXTMATCH) == 0;
}

/* The first of `words` that matches, or NULL. */
static char **find(char **words, const char *pattern)
{
    for (; *words; words++)
        if (matches(pattern, *words))
            return words;
    return NULL;
}

/* A second -g would change nothing but the compile cache's key. */
static bool has_debug_information(char **words)
{
    return find(words, "-g?(gdb)?([23])") && !find(words, "-g@(?(gdb)[01]|line-tables-only)");
}

/* The first `name` on `path` that is neither a wrapper of ours nor ccache in disguise. */
static char *real_compiler(const char *name, const char *path)
{
    char *folders = format("%s", path), resolved[PATH_MAX];
    for (const char *folder; (folder = strsep(&folders, ":"));) {
        char *candidate = format("%s/%s", *folder ? folder : ".", name);
        if (access(candidate, X_OK) == 0 && realpath(candidate, resolved) &&
            !matches("*/@(ccache|pb-cc)", resolved))
            return candidate;
        free(candidate);
    }
    errx(127, "%s: not found", name);
}

/* Assembles the pad. Linkers put .text.unlikely before all other code, so it shifts everything;
 * the R flag keeps --gc-sections from dropping it. */
static char *make_pad(const char *compiler, int argc, char **argv, const char *work,
                      const char *bytes)
{
    char *source = format("%s/pad-%d.s", work, getpid());
    char *object = format("%s/pad-%d.o", work, getpid());
    FILE *file = fopen(source, "we");
    if (!file)
        err(1, "%s", source);
    fprintf(file,
            ".section .text.unlikely.pad,\"axR\",%%progbits\n.balign 16\n.skip %s\n"
            ".section .note.GNU-stack,\"\",%%progbits\n",
            bytes);
    if (fclose(file) != 0)
        err(1, "%s", source);

    Command assemble = command_new(argc);
    add(&assemble, compiler);
    for (char **word = argv + 1; (word = find(word, TARGET_OPTIONS)); word++)
        add(&assemble, *word);
    add(&assemble, "-c");
    add(&assemble, source);
    add(&assemble, "-o");
    add(&assemble, object);
    if (!succeeds(&assemble))
        errx(1, "cannot assemble the placement pad");
    return object;
}

static bool lacks_mark(const char *path)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &status) != 0)
        return false;
    void *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    return bytes != MAP_FAILED && !memmem(bytes, status.st_size, FILE_MARK, strlen(FILE_MARK));
}

/* Checkouts share a compilation that names absolute paths only if ccache makes those relative. That
 * would change __FILE__, by which a program may find its data. So try it with __FILE__ marked, and
 * keep the object only where the mark does not show up. */
static bool compile_shared(Command *command, const char *root)
{
    char **output = find(command->words, "-o");
    bool absolute = false;
    for (char **word = command->words; *word; word++)
        absolute |= strstr(*word, root) && !matches("-fdebug-prefix-map=*", *word);
    /* Objects for link-time optimization are compressed, and would hide the mark. */
    if (!absolute || !output || !output[1] || !find(command->words, "-c") ||
        find(command->words, "-flto*"))
        return false;

    setenv("CCACHE_BASEDIR", root, true);
    add(command, "-fmacro-prefix-map==" FILE_MARK);
    bool shared = succeeds(command) && lacks_mark(output[1]);
    command->words[--command->count] = NULL;
    unsetenv("CCACHE_BASEDIR");
    return shared;
}

int main(int argc, char **argv)
{
    const char *path = getenv("PERFBISECT_CC_PATH"), *root = getenv("PERFBISECT_CC_ROOT");
    const char *work = getenv("PERFBISECT_CC_WORK"), *ccache = getenv("PERFBISECT_CC_CCACHE");
    const char *pad = getenv("PERFBISECT_CC_PAD"), *user_path = getenv("PATH");
    bool in_build = path && root && work, debug = getenv("PERFBISECT_CC_DEBUG");
    /* A build may record our path, for a benchmark to call later. Then we only pass the call on. */
    char *compiler = real_compiler(basename(argv[0]), in_build ? path : user_path ? user_path : "");
    bool compiles = in_build && find(argv + 1, SOURCES);
    bool links =
        in_build && !find(argv + 1, STOPS_EARLY) && (compiles || find(argv + 1, LINK_INPUTS));
    bool cached = compiles && !links && ccache;
    if (in_build)
        setenv("PATH", path, true);

    Command command = command_new(argc);
    if (cached)
        add(&command, ccache);
    add(&command, compiler);
    if (links)
        close(open(format("%s/linked", work), O_WRONLY | O_CREAT, 0600));
    if (links && pad)
        add(&command, make_pad(compiler, argc, argv, work, pad));
    for (int i = 1; i < argc; i++)
        if (!(debug && links && matches("?(-Wl,)-@(s|S|-strip-all)", argv[i]) &&
              strcmp(argv[i - 1], "-Xlinker") != 0))
            add(&command, argv[i]);
    if (compiles)
        add(&command, format("-fdebug-prefix-map=%s=.", root));
    if (debug && (compiles || links) && !has_debug_information(argv + 1))
        add(&command, "-g");

    if (cached && compile_shared(&command, root))
        _exit(0);
    execv(command.words[0], command.words);
    err(127, "%s", command.words[0]);
}
