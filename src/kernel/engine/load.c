/* Handing code to the kernel, and explaining why it was not taken. */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "kernel/engine/builder.h"

#define LOG_SIZE ((16U << 20) - 1)
/* The helpers that read memory are for programs whose licence goes with the GPL. */
#define LICENCE "Dual MIT/GPL"

static int submit(const struct code *code, enum bpf_prog_type type,
		  struct bpf_prog_load_opts *options)
{
	return bpf_prog_load(type, "sillage", LICENCE, (const void *)code->instructions.data,
			     code->instructions.size / sizeof(struct bpf_insn), options);
}

static int save_log(const char *folder, const char *log, struct path *path)
{
	int fd, result;

	*path = path_join(folder, "sillage-verifier-XXXXXX.log");
	fd = mkostemps(path->text, strlen(".log"), O_CLOEXEC);
	if (fd < 0)
		return -1;
	result = fd_write_all(fd, text_bytes(log));
	close(fd);
	return result;
}

static int report_rejection(const struct kernel_engine *engine, const char *purpose,
			    const char *log, struct error *err)
{
	struct path path;

	if (save_log(engine->log_folder, log, &path))
		return error_errno(err,
				   "the kernel's verifier rejects the program for %s\n"
				   "This is a bug in Sillage. The log cannot be saved in %s",
				   purpose, engine->log_folder);
	return error_set(err, EPROTO,
			 "the kernel's verifier rejects the program for %s\n"
			 "This is a bug in Sillage: please report it, with the log in %s",
			 purpose, path.text);
}

/* Logging slows the verifier, so it is asked for only now. */
static int explain(const struct code *code, const struct kernel_engine *engine,
		   enum bpf_prog_type type, struct bpf_prog_load_opts *options, const char *purpose,
		   struct error *err)
{
	int cause = errno;
	char *log;

	if (cause == E2BIG)
		return error_set(err, E2BIG,
				 "the program for %s is too large for the kernel\n"
				 "Give these events fewer channels, triggers or filter terms.",
				 purpose);
	log = calloc(1, LOG_SIZE);
	if (!log)
		return error_no_memory(err);
	options->log_level = 1;
	options->log_buf = log;
	options->log_size = LOG_SIZE;
	descriptor_close(submit(code, type, options));
	errno = cause;
	if (*log && cause != EPERM && cause != ENOMEM && cause != EMFILE && cause != ENFILE)
		report_rejection(engine, purpose, log, err);
	else
		error_refused(err, "load an eBPF program");
	free(log);
	return -1;
}

static int find_tracepoint(const struct kernel_engine *engine, const char *name, struct error *err)
{
	char type[CLASS_MAX_NAME];
	int id;

	snprintf(type, sizeof(type), "btf_trace_%s", name);
	id = btf__find_by_name_kind(engine->kernel_types, type, BTF_KIND_TYPEDEF);
	return id < 0 ? error_set(err, ENOTSUP, "this kernel has no tracepoint `%s`", name) : id;
}

int code_load(const struct code *code, const struct kernel_engine *engine, struct program_kind kind,
	      const char *purpose, struct error *err)
{
	LIBBPF_OPTS(bpf_prog_load_opts, options, .prog_btf_fd = btf__fd(engine->routine_types),
		    .prog_flags = kind.may_sleep ? BPF_F_SLEEPABLE : 0,
		    .func_info = code->functions.data,
		    .func_info_cnt = code->functions.size / sizeof(struct bpf_func_info),
		    .func_info_rec_size = sizeof(struct bpf_func_info));
	int fd;

	options.expected_attach_type = (enum bpf_attach_type)kind.attach_type;
	if (kind.tracepoint) {
		int id = find_tracepoint(engine, kind.tracepoint, err);

		if (id < 0)
			return -1;
		options.expected_attach_type = BPF_TRACE_RAW_TP;
		options.attach_btf_id = id;
	}
	fd = submit(code, kind.type, &options);
	if (fd < 0 && kind.is_trial)
		return error_refused(err, "load an eBPF program");
	return fd >= 0 ? fd : explain(code, engine, kind.type, &options, purpose, err);
}

int routine_load(struct routine main, const struct kernel_engine *engine, struct program_kind kind,
		 const char *purpose, struct error *err)
{
	struct code code;
	int fd = code_build(&code, engine, main, err)
			 ? -1
			 : code_load(&code, engine, kind, purpose, err);

	code_release(&code);
	return fd;
}
