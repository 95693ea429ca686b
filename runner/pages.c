/* Drops programs from the page cache, and reads them again. */
#include "runner/pages.h"

#include "model/paths.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/mman.h>
#include <unistd.h>

/* Reading more would cost as much as a short run. */
#define MOST_BYTES (32 << 20)
#define MOST_SPARE_PAGES 256

/* The length of the start of the file that is loaded to run it; 0 if it is no program. */
static size_t loaded_bytes(int file)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    size_t end = 0;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            end = MAX(end, segment.p_offset + segment.p_filesz);
    elf_end(elf);
    return end;
}

static void renew(int file, size_t bytes)
{
    /* Only pages that are on the disk can be dropped, and only in the blocks that they came in. */
    fdatasync(file);
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    /* The kernel hands out first what it got last, so something else must take those. */
    size_t size = bytes + g_random_int_range(1, MOST_SPARE_PAGES) * getpagesize();
    char *spare =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (spare == MAP_FAILED)
        return;
    G_GNUC_UNUSED ssize_t cached = pread(file, spare, bytes, 0);
    munmap(spare, size);
}

void pages_renew(const char *root, const char *const *files)
{
    for (; files && *files; files++) {
        g_autofree char *path = g_build_filename(root, *files, NULL);
        int file = paths_is_inside(path, root) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
        if (file < 0)
            continue;
        size_t bytes = loaded_bytes(file);
        if (bytes && bytes <= MOST_BYTES)
            renew(file, bytes);
        close(file);
    }
}
