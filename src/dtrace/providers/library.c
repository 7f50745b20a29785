/* Names that start with two underscores are the library's own. D has no loops, so C unrolls them.
 */
#include "dtrace/providers/library.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Of pr_psargs, with its NUL. */
#define ARGUMENTS_SIZE 80
/* The folders and mounts that a path may go through. */
#define PATH_STEPS 16

static void write_constants(struct buffer *out)
{
	buffer_puts(out, "inline char SSLEEP = 1; inline char SRUN = 2; inline char SZOMB = 3;"
			 "inline char SSTOP = 4; inline char SONPROC = 6; inline char SWAIT = 7;"
			 "inline int B_READ = 0x40; inline int B_WRITE = 0x100;"
			 "inline int B_ASYNC = 0x400;");
}

/* This and the next use nothing of the kernel's, and so need no privileges. */
static void write_zone(struct buffer *out)
{
	buffer_puts(out, "inline string zonename = \"global\";");
}

static void write_cpus(struct buffer *out)
{
	buffer_puts(out, "typedef struct cpuinfo { processorid_t cpu_id; int cpu_pset; } cpuinfo_t;"
			 "translator cpuinfo_t < processorid_t C > { cpu_id = C; cpu_pset = 0; };"
			 "inline cpuinfo_t *curcpu = xlate < cpuinfo_t * > (cpu);");
}

/* An id is given as our own PID namespace has it, like `pid`. */
static void write_ids(struct buffer *out)
{
	struct stat namespace = { 0 };

	stat("/proc/self/ns/pid", &namespace);
	buffer_printf(
		out,
		"inline pid_t __id[struct pid *p] = p == NULL ? 0 :"
		"  ((struct upid *)&p->numbers)[p->level].ns->ns.inum == %juU ?"
		"  ((struct upid *)&p->numbers)[p->level].nr : ((struct upid *)&p->numbers)->nr;",
		(uintmax_t) namespace.st_ino);
}

/* The arguments are in the process's memory, each ended by a NUL that becomes a space here. */
static void write_arguments(struct buffer *out)
{
	buffer_printf(
		out,
		"this uint64_t *__words; this uint64_t __size;"
		"inline uint64_t __spaced[uint64_t w] ="
		"  w | ~((w & 0x7f7f7f7f7f7f7f7f) + 0x7f7f7f7f7f7f7f7f | w | 0x7f7f7f7f7f7f7f7f) >> 2;"
		"inline string __arguments[struct mm_struct *m] = ("
		"  this->__size = m->arg_end - m->arg_start > %d ? %d : m->arg_end - m->arg_start,"
		"  this->__words = (uint64_t *)alloca(%d),"
		"  copyinto(m->arg_start, this->__size, this->__words),",
		ARGUMENTS_SIZE, ARGUMENTS_SIZE, ARGUMENTS_SIZE);
	for (int i = 0; i < ARGUMENTS_SIZE / 8; i++)
		buffer_printf(out, "this->__words[%d] = __spaced[this->__words[%d]],", i, i);
	buffer_puts(
		out,
		"((char *)this->__words)[this->__size - 1] = 0, stringof((char *)this->__words));");
}

static void write_processes(struct buffer *out)
{
	write_ids(out);
	write_arguments(out);
	buffer_puts(
		out,
		"typedef struct psinfo {"
		"  int pr_nlwp; pid_t pr_pid; pid_t pr_ppid; pid_t pr_pgid; pid_t pr_sid;"
		"  uid_t pr_uid; uid_t pr_euid; gid_t pr_gid; gid_t pr_egid;"
		"  uintptr_t pr_addr; size_t pr_size; string pr_fname; string pr_psargs;"
		"} psinfo_t;"
		"translator psinfo_t < struct task_struct *T > {"
		"  pr_nlwp = T->signal->nr_threads;"
		"  pr_pid = __id[T->group_leader->thread_pid];"
		"  pr_ppid = __id[T->real_parent->group_leader->thread_pid];"
		"  pr_pgid = __id[T->signal->pids[2]];"
		"  pr_sid = __id[T->signal->pids[3]];"
		"  pr_uid = T->real_cred->uid.val; pr_euid = T->real_cred->euid.val;"
		"  pr_gid = T->real_cred->gid.val; pr_egid = T->real_cred->egid.val;"
		"  pr_addr = (uintptr_t)T;"
		"  pr_size = T->mm == NULL ? 0 : T->mm->total_vm * 4;"
		"  pr_fname = stringof(T->group_leader->comm);"
		"  pr_psargs = T->mm == NULL || T->mm != curthread->mm || T->mm->arg_end <= T->mm->arg_start ?"
		"    stringof(T->group_leader->comm) : __arguments[T->mm];"
		"};"
		"typedef struct lwpsinfo {"
		"  int pr_lwpid; uintptr_t pr_addr; char pr_state; char pr_sname; char pr_nice;"
		"  int pr_pri; int pr_onpro; string pr_name; string pr_clname;"
		"} lwpsinfo_t;"
		"translator lwpsinfo_t < struct task_struct *T > {"
		"  pr_lwpid = __id[T->thread_pid];"
		"  pr_addr = (uintptr_t)T;"
		"  pr_state = T->exit_state ? SZOMB : T->__state & 12 ? SSTOP : T->__state & 2 ? SWAIT :"
		"    T->__state ? SSLEEP : T->on_cpu ? SONPROC : SRUN;"
		"  pr_sname = T->exit_state ? 'Z' : T->__state & 12 ? 'T' : T->__state & 2 ? 'D' :"
		"    T->__state ? 'S' : 'R';"
		"  pr_nice = T->static_prio - 120;"
		"  pr_pri = T->prio;"
		"  pr_onpro = T->thread_info.cpu;"
		"  pr_name = stringof(T->comm);"
		"  pr_clname = T->policy == 1 ? \"FF\" : T->policy == 2 ? \"RR\" : T->policy == 3 ? \"B\" :"
		"    T->policy == 5 ? \"IDL\" : T->policy == 6 ? \"DLN\" : \"TS\";"
		"};"
		"inline psinfo_t *curpsinfo = xlate < psinfo_t * > (curthread);"
		"inline lwpsinfo_t *curlwpsinfo = xlate < lwpsinfo_t * > (curthread);");
}

/* From the file up. A path that is too deep starts with dots. */
static void write_path(struct buffer *out)
{
	buffer_puts(
		out,
		"this struct dentry *__at; this struct mount *__mount; this string __path;"
		"inline string __path_of[struct path *p] = ("
		"  this->__at = p->dentry, this->__path = \"\","
		"  this->__mount = (struct mount *)((uintptr_t)p->mnt - offsetof(struct mount, mnt)),");
	for (int i = 0; i < PATH_STEPS; i++)
		buffer_puts(
			out,
			"this->__at == NULL ? 0 :"
			"this->__at != this->__mount->mnt.mnt_root ? ("
			"  this->__path = strjoin(strjoin(this->__at == this->__at->d_parent ? \"\" : \"/\","
			"    stringof((char *)this->__at->d_name.name)), this->__path),"
			"  this->__at = this->__at == this->__at->d_parent ? NULL : this->__at->d_parent, 0) : ("
			"  this->__at = this->__mount == this->__mount->mnt_parent ? NULL : this->__mount->mnt_mountpoint,"
			"  this->__mount = this->__mount->mnt_parent, 0),");
	buffer_puts(out, "this->__at != NULL ? strjoin(\"...\", this->__path) :"
			 "this->__path == \"\" ? \"/\" : this->__path);");
}

static void write_files(struct buffer *out)
{
	write_path(out);
	buffer_puts(
		out,
		"typedef struct fileinfo {"
		"  string fi_name; string fi_dirname; string fi_pathname; int64_t fi_offset;"
		"  string fi_fs; int fi_oflags;"
		"} fileinfo_t;"
		"translator fileinfo_t < struct file *F > {"
		"  fi_name = F == NULL ? \"<none>\" : stringof((char *)F->f_path.dentry->d_name.name);"
		"  fi_dirname = F == NULL ? \"<none>\" : dirname(__path_of[&F->f_path]);"
		"  fi_pathname = F == NULL ? \"<none>\" : __path_of[&F->f_path];"
		"  fi_offset = F == NULL ? 0 : F->f_pos;"
		"  fi_fs = F == NULL ? \"<none>\" : stringof(F->f_inode->i_sb->s_type->name);"
		"  fi_oflags = F == NULL ? 0 : F->f_flags;"
		"};"
		"translator fileinfo_t < struct request *R > {"
		"  fi_name = \"<unknown>\"; fi_dirname = \"<unknown>\"; fi_pathname = \"<unknown>\";"
		"  fi_offset = -1; fi_fs = \"<unknown>\"; fi_oflags = 0;"
		"};"
		"inline fileinfo_t fds[int fd] = xlate < fileinfo_t > ("
		"  curthread->files != NULL && fd >= 0 && fd < curthread->files->fdt->max_fds ?"
		"  curthread->files->fdt->fd[fd] : (struct file *)NULL);"
		"inline string cwd = __path_of[&curthread->fs->pwd];");
}

/* The low byte of a request's flags is its operation, and 0 is a read. */
static void write_buffers(struct buffer *out)
{
	buffer_puts(
		out,
		"typedef struct bufinfo {"
		"  int b_flags; size_t b_bcount; uint64_t b_lblkno; uint64_t b_blkno; uint32_t b_edev;"
		"} bufinfo_t;"
		"translator bufinfo_t < struct request *R > {"
		"  b_flags = (R->cmd_flags & 0xff ? B_WRITE : B_READ) |"
		"    ((R->cmd_flags & 0xff) == 1 && !(R->cmd_flags & 0x800) ? B_ASYNC : 0);"
		"  b_bcount = R->__data_len; b_lblkno = R->__sector; b_blkno = R->__sector;"
		"  b_edev = R->q->disk == NULL ? 0 : R->q->disk->major << 20 | R->q->disk->first_minor;"
		"};");
}

static void write_devices(struct buffer *out)
{
	buffer_puts(
		out,
		"typedef struct devinfo {"
		"  int dev_major; int dev_minor; string dev_name; string dev_statname; string dev_pathname;"
		"} devinfo_t;"
		"inline string __disk_name[struct gendisk *d] = d == NULL ? \"<none>\" : stringof(d->disk_name);"
		"translator devinfo_t < struct request *R > {"
		"  dev_major = R->q->disk == NULL ? 0 : R->q->disk->major;"
		"  dev_minor = R->q->disk == NULL ? 0 : R->q->disk->first_minor;"
		"  dev_name = __disk_name[R->q->disk]; dev_statname = __disk_name[R->q->disk];"
		"  dev_pathname = strjoin(\"/dev/\", __disk_name[R->q->disk]);"
		"};");
}

static const struct {
	const char *names; /* each between spaces */
	void (*write)(struct buffer *out);
} parts[LIBRARY_PARTS] = {
	{ " SSLEEP SRUN SZOMB SSTOP SONPROC SWAIT B_READ B_WRITE B_ASYNC ", write_constants },
	{ " zonename ", write_zone },
	{ " cpuinfo_t curcpu ", write_cpus },
	{ " psinfo_t lwpsinfo_t curpsinfo curlwpsinfo ", write_processes },
	{ " fileinfo_t fds cwd ", write_files },
	{ " bufinfo_t ", write_buffers },
	{ " devinfo_t ", write_devices },
};

const char *library_find(struct library *library, const char *name)
{
	char word[32];

	if (snprintf(word, sizeof(word), " %s ", name) >= (int)sizeof(word))
		return NULL;
	for (size_t i = 0; i < LIBRARY_PARTS; i++) {
		struct buffer *text = &library->texts[i];

		if (!strstr(parts[i].names, word))
			continue;
		if (!text->size)
			parts[i].write(text);
		return text->failed ? NULL : text->data;
	}
	return NULL;
}

void library_release(struct library *library)
{
	for (size_t i = 0; i < LIBRARY_PARTS; i++)
		buffer_release(&library->texts[i]);
}
