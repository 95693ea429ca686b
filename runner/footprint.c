/* Tells whether two builds are one program. */
#include "runner/footprint.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void footprint_free(Footprint *footprint)
{
    sample_free(footprint->sample);
    g_strfreev(footprint->files);
    g_free(footprint);
}

gboolean footprint_is_binary(const char *path)
{
    char magic[SELFMAG];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return FALSE;
    gboolean binary = read(fd, magic, SELFMAG) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
    close(fd);
    return binary;
}

/* Notes are left out: the build id among them changes with the debug information. */
static gboolean add_loaded_sections(GChecksum *sum, char *bytes, size_t length)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(bytes, length);
    gboolean any = FALSE;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC) ||
            header.sh_type == SHT_NOTE)
            continue;
        guint64 place[] = {header.sh_addr, header.sh_size};
        g_checksum_update(sum, (guchar *)place, sizeof place);
        Elf_Data *data = elf_rawdata(section, NULL);
        if (data && data->d_buf)
            g_checksum_update(sum, data->d_buf, (gssize)data->d_size);
        any = TRUE;
    }
    elf_end(elf);
    return any;
}

static void add_file(GChecksum *sum, const char *root, const char *name)
{
    g_autofree char *path = g_build_filename(root, name, NULL);
    struct stat status = {0};
    stat(path, &status);
    g_checksum_update(sum, (const guchar *)name, (gssize)strlen(name) + 1);
    g_checksum_update(sum, (guchar *)&status.st_mode, sizeof status.st_mode);
    g_autoptr(GMappedFile) file =
        S_ISREG(status.st_mode) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    char *bytes = file ? g_mapped_file_get_contents(file) : NULL;
    if (bytes && !add_loaded_sections(sum, bytes, g_mapped_file_get_length(file)))
        g_checksum_update(sum, (guchar *)bytes, (gssize)g_mapped_file_get_length(file));
}

guint64 footprint_identity(const char *root, const char *const *files, const char *salt)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(sum, (const guchar *)salt, -1);
    for (; files && *files; files++)
        add_file(sum, root, *files);
    guint64 digest[2];
    g_checksum_get_digest(sum, (guint8 *)digest, &(gsize){sizeof digest});
    return digest[0] | 1;
}

gboolean footprint_code_differs(const char *root, const char *other, const char *const *files)
{
    for (; *files; files++) {
        g_autofree char *path = g_build_filename(other, *files, NULL);
        const char *one[] = {*files, NULL};
        if (footprint_is_binary(path) &&
            footprint_identity(root, one, "") != footprint_identity(other, one, ""))
            return TRUE;
    }
    return FALSE;
}
