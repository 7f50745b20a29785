#include "dtrace/compile/probes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "dtrace/handle.h"
#include "dtrace/providers/providers.h"

static const struct d_description everything = { "", "", "", "" };

dtrace_probedesc_t probe_describe_pattern(const struct d_description *description)
{
	dtrace_probedesc_t desc = { 0 };

	snprintf(desc.dtpd_provider, sizeof(desc.dtpd_provider), "%s", description->provider);
	snprintf(desc.dtpd_mod, sizeof(desc.dtpd_mod), "%s", description->module);
	snprintf(desc.dtpd_func, sizeof(desc.dtpd_func), "%s", description->function);
	snprintf(desc.dtpd_name, sizeof(desc.dtpd_name), "%s", description->name);
	return desc;
}

dtrace_probedesc_t probe_describe(const struct d_probe *probe)
{
	dtrace_probedesc_t desc = probe_describe_pattern(&(struct d_description){
		probe->provider, probe->module, probe->function, probe->name });

	desc.dtpd_id = probe->id;
	return desc;
}

/* Probes get their ids as they are matched, so one that was never matched is looked for. */
const struct d_probe *probe_by_id(dtrace_hdl_t *dtp, dtrace_id_t id)
{
	const struct d_probe *probe = providers_find(dtp->providers, id);
	struct list all = { 0 };

	if (probe)
		return probe;
	if (!providers_match(dtp->providers, &everything, &all, &dtp->error) &&
	    !(probe = providers_find(dtp->providers, id)))
		handle_fail(dtp, EDT_BADID);
	list_release(&all, NULL);
	return probe;
}

int dtrace_id2desc(dtrace_hdl_t *dtp, dtrace_id_t id, dtrace_probedesc_t *desc)
{
	const struct d_probe *probe = dtp ? probe_by_id(dtp, id) : NULL;

	if (!probe)
		return -1;
	*desc = probe_describe(probe);
	return 0;
}

int probes_collect(dtrace_hdl_t *dtp, const dtrace_probedesc_t *pattern, struct list *probes)
{
	struct d_description description = everything;

	if (pattern && pattern->dtpd_id != DTRACE_IDNONE) {
		const struct d_probe *probe = probe_by_id(dtp, pattern->dtpd_id);

		return probe ? list_append(probes, (void *)probe, &dtp->error) : -1;
	}
	if (pattern)
		description = (struct d_description){ pattern->dtpd_provider, pattern->dtpd_mod,
						      pattern->dtpd_func, pattern->dtpd_name };
	if (providers_match(dtp->providers, &description, probes, &dtp->error))
		return -1;
	return probes->count ? 0 : handle_fail(dtp, EDT_NOPROBE);
}

int dtrace_probe_iter(dtrace_hdl_t *dtp, const dtrace_probedesc_t *pattern, dtrace_probe_f *visit,
		      void *arg)
{
	struct list probes = { 0 };
	int result;

	if (!dtp || !visit)
		return dtp ? handle_fail(dtp, EINVAL) : -1;
	result = probes_collect(dtp, pattern, &probes);
	for (size_t i = 0; i < probes.count && !result; i++) {
		dtrace_probedesc_t desc = probe_describe(probes.items[i]);

		result = visit(dtp, &desc, arg);
	}
	list_release(&probes, NULL);
	return result;
}

char *dtrace_desc2str(const dtrace_probedesc_t *desc, char *text, size_t size)
{
	if (desc->dtpd_id != DTRACE_IDNONE)
		snprintf(text, size, "%u", desc->dtpd_id);
	else
		snprintf(text, size, "%s:%s:%s:%s", desc->dtpd_provider, desc->dtpd_mod,
			 desc->dtpd_func, desc->dtpd_name);
	return text;
}

static int expand_variable(dtrace_hdl_t *dtp, const char *name, size_t length, struct buffer *out)
{
	const struct {
		const char *name;
		long value;
	} variables[] = {
		{ "egid", getegid() }, { "euid", geteuid() }, { "gid", getgid() },
		{ "pgid", getpgrp() }, { "pid", getpid() },   { "ppid", getppid() },
		{ "sid", getsid(0) },  { "uid", getuid() },   { "target", dtp->host.target },
	};

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		if (length == strlen(variables[i].name) &&
		    !memcmp(name, variables[i].name, length)) {
			buffer_printf(out, "%ld", variables[i].value);
			return 0;
		}
	return handle_fail(dtp, EDT_BADSPCV);
}

static int expand(dtrace_hdl_t *dtp, const char *text, int argc, char *const argv[],
		  struct buffer *out)
{
	for (;;) {
		size_t length = strcspn(text, "$");
		char *end;

		buffer_append(out, text, length);
		if (!text[length])
			return buffer_check(out, &dtp->error);
		text += length + (text[length + 1] == '$' ? 2 : 1);
		if (isdigit((unsigned char)*text)) {
			long index = strtol(text, &end, 10);

			if (!argv || index >= argc)
				return handle_fail(dtp, EDT_BADSPCV);
			buffer_puts(out, argv[index]);
			text = end;
			continue;
		}
		length = strcspn(text, ":");
		if (expand_variable(dtp, text, length, out))
			return -1;
		text += length;
	}
}

/* From the last part to the first. */
static int split(dtrace_hdl_t *dtp, int part, struct bytes text, dtrace_probedesc_t *desc)
{
	char *const parts[] = { desc->dtpd_provider, desc->dtpd_mod, desc->dtpd_func,
				desc->dtpd_name };
	static const size_t sizes[] = { DTRACE_PROVNAMELEN, DTRACE_MODNAMELEN, DTRACE_FUNCNAMELEN,
					DTRACE_NAMELEN };

	for (; text.size; part--) {
		const char *colon = memrchr(text.data, ':', text.size);
		const char *start = colon ? colon + 1 : text.data;
		size_t length = (const char *)text.data + text.size - start;

		if (part < (colon ? DTRACE_PROBESPEC_MOD : DTRACE_PROBESPEC_PROVIDER))
			return handle_fail(dtp, EDT_BADSPEC);
		if (length >= sizes[part])
			return handle_fail(dtp, ENAMETOOLONG);
		memcpy(parts[part], start, length);
		text.size -= length + (colon != NULL);
	}
	return 0;
}

int dtrace_xstr2desc(dtrace_hdl_t *dtp, dtrace_probespec_t spec, const char *text, int argc,
		     char *const argv[], dtrace_probedesc_t *desc)
{
	struct buffer expanded = { 0 };
	int result;

	if (!dtp || !text || !desc || spec < DTRACE_PROBESPEC_NONE || spec > DTRACE_PROBESPEC_NAME)
		return dtp ? handle_fail(dtp, EINVAL) : -1;
	*desc = (dtrace_probedesc_t){ 0 };
	result = expand(dtp, text, argc, argv, &expanded);
	if (!result)
		result = split(dtp, spec, buffer_bytes(&expanded), desc);
	buffer_release(&expanded);
	return result;
}

int dtrace_str2desc(dtrace_hdl_t *dtp, dtrace_probespec_t spec, const char *text,
		    dtrace_probedesc_t *desc)
{
	return dtrace_xstr2desc(dtp, spec, text, 0, NULL, desc);
}
