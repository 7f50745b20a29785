/*
 * Routines that read the current task, wherever this kernel's types put its members. They take no
 * argument, and return 0 for what a task has let go of as it exits.
 *
 * A path goes from struct task_struct through members and pointers: "cred.user_ns.ns.inum".
 */
#pragma once

#include "kernel/engine/builder.h"

/* Finds all that kernel_offset() knows, once: a search of the kernel's types takes milliseconds. */
void task_find_structures(struct kernel_engine *engine);

/* The subject of each of these is a path. */
void task_member(struct builder *builder, const void *path);
void task_member_address(struct builder *builder, const void *path);
/* The path leads to a pointer to a struct pid: its number in our namespace. */
void task_visible_pid(struct builder *builder, const void *path);
/* The path leads to an id in the credentials: its value in their user namespace. */
void task_virtual_uid(struct builder *builder, const void *path);
void task_virtual_gid(struct builder *builder, const void *path);
void task_pid_namespace(struct builder *builder, const void *unused);

/* The subject of task_virtual_pid(), which gives a number in its own namespace. */
struct pid_paths {
	const char *pid;     /* to a pointer to a struct pid */
	const char *on_host; /* to its number in the initial namespace, which is quicker to read */
};

void task_virtual_pid(struct builder *builder, const void *paths);

#define TASK_PROCESS_PID "group_leader.thread_pid"

/* These use R0 to R5. R0 = a member of the task at R0; at a NULL pointer, jumps to `absent`. */
void emit_task_load(struct builder *builder, const char *path, struct ebpf_label absent);
void emit_structure_load(struct builder *builder, const char *structure, const char *path,
			 struct ebpf_label absent);
/* R0 = the number, in our namespace, of the struct pid at R0. Uses R6 and the top of the stack. */
void emit_visible_pid(struct builder *builder, struct ebpf_label absent);
/* In bytes; the path goes through no pointer. */
int32_t kernel_offset(struct builder *builder, const char *structure, const char *path);
