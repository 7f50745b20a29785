/* Where events come from. Each domain has its own channels, which may have the same names. */
#pragma once

enum trace_domain {
	DOMAIN_USER,
	DOMAIN_KERNEL
};

/* "user" and "kernel", up to NULL. */
extern const char *const domain_names[];
/* As headings have them. */
extern const char *const domain_titles[];

/* What goes before "channel" in a message. */
static inline const char *domain_adjective(enum trace_domain domain)
{
	return domain == DOMAIN_KERNEL ? "kernel " : "";
}
