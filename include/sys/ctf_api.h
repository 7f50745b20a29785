/* As much of illumos's libctf as names the types that dtrace_probe_info() gives. */
#ifndef SILLAGE_CTF_API_H
#define SILLAGE_CTF_API_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct ctf_file ctf_file_t;
typedef long ctf_id_t;

#define CTF_ERR (-1L)

/* Writes the type as D does, and returns `text`; or NULL if it is unknown or does not fit. */
char *ctf_type_name(ctf_file_t *types, ctf_id_t type, char *text, size_t size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
