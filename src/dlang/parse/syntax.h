/* Clauses and expressions as they are written. Declarations take effect as they are parsed. */
#pragma once

#include "dlang/symbols.h"

enum d_node_kind {
	D_NODE_NUMBER,	    /* `number`, of `type` */
	D_NODE_STRING,	    /* `text` */
	D_NODE_NAME,	    /* `text`, in the scope `number` */
	D_NODE_AGGREGATION, /* `text`, with its @ */
	D_NODE_CALL,	    /* `left`(`right`, ...) */
	D_NODE_INDEX,	    /* `left`[`right`, ...] */
	D_NODE_DOT,	    /* `left`.`text` */
	D_NODE_ARROW,	    /* `left`->`text` */
	D_NODE_PREFIX,	    /* `text` `left`, stringof too */
	D_NODE_POSTFIX,	    /* `left` `text` */
	D_NODE_BINARY,	    /* `left` `text` `right` */
	D_NODE_ASSIGN,	    /* the same; `text` is "=", or the operator before it */
	D_NODE_CHOICE,	    /* `condition` ? `left` : `right` */
	D_NODE_CAST,	    /* (`type`)`left` */
	D_NODE_SIZEOF,	    /* of `type`, or else of `left` */
	D_NODE_OFFSETOF,    /* (`type`, `text`) */
	D_NODE_XLATE,	    /* <`type`>(`left`) */
	D_NODE_IF,	    /* (`condition`) `left`... else `right`... */

	/* At the top of a program. */
	D_NODE_CLAUSE, /* `number` `descriptions`, /`condition`/, { `left`... } */
	D_NODE_INLINE,
	D_NODE_TRANSLATOR
};

struct d_node {
	enum d_node_kind kind;
	struct d_position position;
	uint64_t number;
	const char *text;
	const struct d_type *type;
	const struct d_node *left, *right, *condition;
	const struct d_node *next; /* in a list of arguments, statements or clauses */
	union {
		const struct d_description *descriptions;
		struct d_symbol *symbol;
		struct d_translator *translator;
	};
};
