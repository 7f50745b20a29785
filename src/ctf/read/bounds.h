/* What the reader refuses, so that no trace can exhaust its stack or memory. See docs/reading.md.
 */
#pragma once

#define CTF_MAX_METADATA_SIZE (256 << 20)
/* Levels of types within types, which makes it safe to recurse over types and values. */
#define CTF_MAX_DEPTH 128
/* Fields once aliases are expanded: in one scope, and in all of the metadata. */
#define CTF_MAX_SCOPE_FIELDS 100000
#define CTF_MAX_FIELDS 2000000
#define CTF_MAX_ALIGNMENT (1 << 30)
#define CTF_MAX_RECORD_SIZE (256 << 20)
/* Values in one record. An array of whole-byte numbers, a string or a BLOB counts for one. */
#define CTF_MAX_VALUES (1 << 20)
#define CTF_MAX_FOLDER_DEPTH 64
