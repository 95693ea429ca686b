/* Where a program lies in physical memory.
 *
 * A file keeps its pages for as long as it is cached, and they matter: identical copies of one
 * interpreter have been seen to differ by 10%, run after run. No number of pairs averages that out,
 * and it would pass for a change of code. */
#pragma once

/* Gives the programs and libraries among `files`, which may be NULL, other pages, and leaves them
 * cached. On tmpfs the pages are the file, and stay. */
void pages_renew(const char *root, const char *const *files);
