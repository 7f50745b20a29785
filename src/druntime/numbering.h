/* The function that stands for each enum d_routine. */
#pragma once

/* clang-format off */
#define D_FOR_EACH_ROUTINE(EACH) \
	EACH(D_BUILTIN, d_builtin) \
	EACH(D_FAIL, d_fail) \
	EACH(D_DIVIDE, d_divide) \
	EACH(D_LOAD, d_load) \
	EACH(D_STORE, d_store) \
	EACH(D_COPY, d_copy) \
	EACH(D_CLEAR, d_clear) \
	EACH(D_COPY_STRING, d_copy_string) \
	EACH(D_COMPARE, d_compare) \
	EACH(D_ALLOCATE, d_allocate) \
	EACH(D_COPY_IN, d_copy_in) \
	EACH(D_COPYINSTR, d_copyinstr) \
	EACH(D_KEY_STRING, d_key_string) \
	EACH(D_VARIABLE_FIND, d_variable_find) \
	EACH(D_VARIABLE_MAKE, d_variable_make) \
	EACH(D_VARIABLE_REMOVE, d_variable_remove) \
	EACH(D_AGGREGATE, d_aggregate) \
	EACH(D_SUBMIT, d_submit) \
	EACH(D_SUBMIT_SPECULATIVE, d_submit_speculative) \
	EACH(D_SPECULATION, d_speculation) \
	EACH(D_COMMIT, d_commit) \
	EACH(D_DISCARD, d_discard) \
	EACH(D_EXIT, d_exit) \
	EACH(D_STACK, d_stack) \
	EACH(D_USTACK, d_ustack) \
	EACH(D_STRLEN, d_strlen) \
	EACH(D_STRJOIN, d_strjoin) \
	EACH(D_SUBSTR, d_substr) \
	EACH(D_INDEX, d_index) \
	EACH(D_RINDEX, d_rindex) \
	EACH(D_STRCHR, d_strchr) \
	EACH(D_STRRCHR, d_strrchr) \
	EACH(D_STRSTR, d_strstr) \
	EACH(D_STRTOK, d_strtok) \
	EACH(D_TOUPPER, d_toupper) \
	EACH(D_TOLOWER, d_tolower) \
	EACH(D_BASENAME, d_basename) \
	EACH(D_DIRNAME, d_dirname) \
	EACH(D_CLEANPATH, d_cleanpath) \
	EACH(D_LLTOSTR, d_lltostr) \
	EACH(D_STRTOLL, d_strtoll) \
	EACH(D_INET_NTOP, d_inet_ntop) \
	EACH(D_RAND, d_rand) \
	EACH(D_PROGENYOF, d_progenyof) \
	EACH(D_RAISE, d_raise) \
	EACH(D_CHILL, d_chill) \
	EACH(D_COPYOUT, d_copyout) \
	EACH(D_COPYOUTSTR, d_copyoutstr)
/* clang-format on */
