/* The function that stands for each enum d_routine. */
#pragma once

/* clang-format off */
#define D_FOR_EACH_ROUTINE(EACH) \
	EACH(D_BUILTIN, do_builtin) \
	EACH(D_FAIL, do_fail) \
	EACH(D_DIVIDE, do_divide) \
	EACH(D_LOAD, do_load) \
	EACH(D_STORE, do_store) \
	EACH(D_COPY, do_copy) \
	EACH(D_CLEAR, do_clear) \
	EACH(D_COPY_STRING, do_copy_string) \
	EACH(D_COMPARE, do_compare) \
	EACH(D_ALLOCATE, do_allocate) \
	EACH(D_COPY_IN, do_copy_in) \
	EACH(D_COPYINSTR, do_copyinstr) \
	EACH(D_KEY_STRING, do_key_string) \
	EACH(D_VARIABLE_FIND, do_variable_find) \
	EACH(D_VARIABLE_MAKE, do_variable_make) \
	EACH(D_VARIABLE_REMOVE, do_variable_remove) \
	EACH(D_AGGREGATE, do_aggregate) \
	EACH(D_SUBMIT, do_submit) \
	EACH(D_SUBMIT_SPECULATIVE, do_submit_speculative) \
	EACH(D_SPECULATION, do_speculation) \
	EACH(D_COMMIT, do_commit) \
	EACH(D_DISCARD, do_discard) \
	EACH(D_EXIT, do_exit) \
	EACH(D_STACK, do_stack) \
	EACH(D_USTACK, do_ustack) \
	EACH(D_STRLEN, do_strlen) \
	EACH(D_STRJOIN, do_strjoin) \
	EACH(D_SUBSTR, do_substr) \
	EACH(D_INDEX, do_index) \
	EACH(D_RINDEX, do_rindex) \
	EACH(D_STRCHR, do_strchr) \
	EACH(D_STRRCHR, do_strrchr) \
	EACH(D_STRSTR, do_strstr) \
	EACH(D_STRTOK, do_strtok) \
	EACH(D_TOUPPER, do_toupper) \
	EACH(D_TOLOWER, do_tolower) \
	EACH(D_BASENAME, do_basename) \
	EACH(D_DIRNAME, do_dirname) \
	EACH(D_CLEANPATH, do_cleanpath) \
	EACH(D_LLTOSTR, do_lltostr) \
	EACH(D_STRTOLL, do_strtoll) \
	EACH(D_INET_NTOP, do_inet_ntop) \
	EACH(D_RAND, do_rand) \
	EACH(D_PROGENYOF, do_progenyof) \
	EACH(D_RAISE, do_raise) \
	EACH(D_CHILL, do_chill) \
	EACH(D_COPYOUT, do_copyout) \
	EACH(D_COPYOUTSTR, do_copyoutstr)
/* clang-format on */
