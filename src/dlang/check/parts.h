/* What the parts of the checker ask of each other, by the file that has it. */
#pragma once

#include "dlang/check/value.h"

/* expression.c */
struct d_value d_check(struct d_compiler *compiler, const struct d_node *node);
/* The same, then d_read(). */
struct d_value d_evaluate(struct d_compiler *compiler, const struct d_node *node);

struct d_values {
	struct d_value *items;
	uint32_t count;
};

/* Of a list of nodes. */
struct d_values d_evaluate_all(struct d_compiler *compiler, const struct d_node *first);
/* A step that is 0 or not; `what` names the operand. */
const struct d_step *d_condition(struct d_compiler *compiler, const struct d_node *node,
				 const char *tag, const char *what);

/* operators.c */
struct d_value d_check_prefix(struct d_compiler *compiler, const struct d_node *node);
struct d_value d_check_binary(struct d_compiler *compiler, const struct d_node *node);
struct d_value d_check_choice(struct d_compiler *compiler, const struct d_node *node);
/* For the operators that compute. */
struct d_value d_operate(struct d_compiler *compiler, const char *sign, struct d_value left,
			 struct d_value right);

/* assignment.c */
struct d_value d_check_assignment(struct d_compiler *compiler, const struct d_node *node);
/* ++ and --, before or after. */
struct d_value d_check_step(struct d_compiler *compiler, const struct d_node *node);

/* variables.c */
/* A name, with its keys if it is indexed. A variable that is new is made of `new_type`, if any. */
struct d_value d_check_name(struct d_compiler *compiler, const struct d_node *name,
			    const struct d_node *keys, const struct d_type *new_type);
/* Whether the node is a name that d_check_name() is to index. */
bool d_takes_keys(struct d_compiler *compiler, const struct d_node *node);
struct d_value d_dynamic(struct d_compiler *compiler, const struct d_type *type,
			 const struct d_step *key);

/* keys.c */
/* The first use of a signature decides it; the others must agree. */
void d_match_keys(struct d_compiler *compiler, const char *name, struct d_signature *signature,
		  struct d_values keys);
/* A step that gives the key's span. `*largest` is raised to the most that it can take. */
const struct d_step *d_key(struct d_compiler *compiler, uint32_t number, bool is_of_thread,
			   struct d_signature *signature, struct d_values keys, uint32_t *largest);

/* builtins.c */
/* Refuses `name` on a processor whose stacks cannot be walked. */
void d_need_unwinding(struct d_compiler *compiler, const char *name);
bool d_is_builtin_variable(const char *name);
bool d_find_builtin_variable(struct d_compiler *compiler, const char *name, struct d_value *value);

/* arguments.c */
struct d_value d_raw_argument(struct d_compiler *compiler, uint32_t number);
struct d_value d_typed_argument(struct d_compiler *compiler, struct d_values index);
/* Returns false if the name is not a field's in every probe of the clause. */
bool d_find_field(struct d_compiler *compiler, const char *name, struct d_value *value);

/* expansion.c */
struct d_value d_expand_inline(struct d_compiler *compiler, struct d_symbol *symbol,
			       struct d_values arguments);
struct d_value d_translation(struct d_compiler *compiler, const struct d_type *output,
			     struct d_value input);
struct d_value d_translate_member(struct d_compiler *compiler, struct d_value translation,
				  const struct d_member *member);
struct d_value d_translate_whole(struct d_compiler *compiler, struct d_value translation);
void d_check_inline(struct d_compiler *compiler, struct d_symbol *symbol);
void d_check_translator(struct d_compiler *compiler, struct d_translator *translator);

/* calls.c */
struct d_value d_check_call(struct d_compiler *compiler, const struct d_node *node);
/* Any statement but `if`. */
const struct d_step *d_check_action(struct d_compiler *compiler, const struct d_node *node,
				    struct d_action *action);
