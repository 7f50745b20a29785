"""D programs with what they print, and mistakes with their tag and a part of their message."""

PROGRAMS = {
    "variables_of_each_scope": ("""
        self int t; this string c; long g; int a[string, int];
        BEGIN { g = 1; self->t = 2; this->c = "three"; a["k", 1] = 4; self->b[5] = 5; }
        BEGIN { printf("%d %d %s %d %d %d", g, self->t, this->c,
                       a["k", 1], self->b[5], a["k", 2]); }
        """, "1 2 three 4 5 0"),
    "a_variable_takes_the_type_of_its_first_value": ("""
        BEGIN { i = 0; i = 0x100000001; l = 0L; l = 0x100000001; n++; m += 0x100000000;
                printf("%d %d %d %d", i, l, sizeof(n), m); }
        """, "1 4294967297 8 4294967296"),
    "an_int_that_overflows_keeps_64_bits_until_it_is_stored": ("""
        BEGIN { i = 2000000000; j = i * 2;
                printf("%d %d %d %u", i * 100 / 400, j, 1 << 40, 0xffffffff + 1); }
        """, "500000000 -294967296 1099511627776 0"),
    "no_speculation_ends_the_clause": ("""
        BEGIN { n = 1; speculate(0); n = 2; } BEGIN { printf("%d", n); }
        """, "1"),
    "a_predicate_may_test_what_its_clause_assigns": ("""
        BEGIN /!seen/ { seen = 1; printf("first"); } BEGIN /!seen/ { printf("second"); }
        """, "first"),
    "division_in_a_predicate": ('BEGIN { n = 6; } BEGIN /n / 2 == 3/ /* c */ { printf("yes"); }',
                                "yes"),
    "operands_are_skipped_as_in_c": ("""
        BEGIN { n = 0; 0 && n++; 1 || n++; n ? n++ : 0; 1 ^^ n++; printf("%d", n); }
        """, "1"),
    "a_key_is_evaluated_once": ("""
        BEGIN { i = 0; a[i++] += 5; a[i++]++; printf("%d %d %d", i, a[0], a[1]); }
        """, "2 5 1"),
    "structures": ("""
        struct point { char tag; int x; long y; string name; };
        struct point p, q, all[int]; self struct point mine;
        BEGIN { p.x = 1; p.y = 2; p.name = "p"; q = p; q.x++; all[7] = q; all[8].y = 9;
                self->mine.name = "mine";
                printf("%d %d %s %d %d %s %d", q.x, all[7].y, all[7].name, all[8].y, all[9].y,
                       self->mine.name, offsetof(struct point, name)); }
        """, "2 2 p 9 0 mine 16"),
    "unions_and_unnamed_members": ("""
        struct { int a; union { uint32_t whole; uint8_t bytes[4]; }; } s;
        BEGIN { s.whole = 0x01020304; printf("%d %d", s.bytes[0], sizeof(s)); }
        """, "4 8"),
    "bit_fields": ("""
        struct { int a : 3; unsigned b : 5; long c : 40; char d; } s;
        BEGIN { s.a = 7; s.b = 33; s.c = -2; s.d = 9; s.b += 2;
                printf("%d %d %d %d %d", s.a, s.b, s.c, s.d, sizeof(s)); }
        """, "-1 3 -2 9 8"),
    "arrays_and_pointers": ("""
        int grid[2][3]; int *p; int (*row)[3];
        BEGIN { grid[1][2] = 5; p = &grid[1][0]; *++p = 4; row = grid + 1;
                printf("%d %d %d %d", (*row)[1], p[1], p - grid[0], sizeof(grid)); }
        """, "4 5 4 24"),
    "enumerations_and_typedefs": ("""
        typedef enum { LOW = -1, MIDDLE, HIGH = MIDDLE + 10, } level_t; typedef level_t *level_p;
        level_t l; BEGIN { l = HIGH; printf("%d %d %d", LOW, l, sizeof(level_p)); }
        """, "-1 10 8"),
    "inlines": ("""
        inline int SIZE = 2 * 2; int a[SIZE]; inline string who = probename;
        inline long square[long x] = x * x;
        BEGIN { n = 3; printf("%d %s %d %d", sizeof(a), who, square[n++], n); }
        """, "16 BEGIN 9 4"),
    "translators": ("""
        typedef struct { int twice; string text; int unset; } view_t;
        translator view_t < int n > { twice = n * 2; text = lltostr(n); };
        inline view_t *seven = xlate <view_t *> (7);
        BEGIN { v = xlate <view_t> (4);
                printf("%d %s %d %d", v.twice, v.text, v.unset, seven->twice); }
        """, "8 4 0 14"),
    "strings": (r"""
        BEGIN { s = "a\tb" "\x41\101"; t = strchr(s, 'z'); self->u = "u"; self->u = NULL;
                printf("%d %c %d %d %d %s", strlen(s), s[3], s < "b", t == NULL,
                       self->u == "", s + 2); }
        """, "5 A 1 1 1 bAA"),
    "long_strings_are_cut": ("""
        #pragma D option strsize=4
        BEGIN { s = "abcdef"; a["abcx"] = 1;
                printf("%s %s %d", s, strjoin("ab", "cd"), a["abcy"]); }
        """, "abc abc 1"),
    "scratch_memory": ("""
        BEGIN { p = (char *)alloca(8); bcopy("hello", p, 6); p[0] = 'j';
                *(uint16_t *)(p + 6) = htons(1);
                printf("%s %d", stringof(p), p[7]); }
        """, "jello 1"),
    "if_and_else": ("""
        BEGIN { n = 2;
                if (n == 1) { printf("one"); } else if (n == 2) { n = 1; printf("two"); }
                else printf("many");
                if (n) { if (0) { printf("never"); } printf(" nested"); }
                printf(" after"); }
        """, "two nested after"),
    "keys_of_several_sizes_share_an_aggregation": ("""
        BEGIN { @[(char)1] = count(); @[1] = count(); @[1L << 40] = count(); printa("%d:%@d ", @); }
        """, "1099511627776:1 1:2 "),
    "system_constants": ('BEGIN { printf("%d %d %d", ENOENT, SIGKILL, O_RDWR); }', "2 9 2"),
    "far_variables": ("""
        this char wide[40000]; this long beyond;
        BEGIN { this->wide[39999] = 1; this->beyond = 2;
                printf("%d", this->beyond + (this->wide[39999] + 4)); }
        """, "7"),
}

MISTAKES = [
    ("BEGIN { trace(1) trace(2); }", "D_SYNTAX", 'near "trace": expected ";"'),
    ("BEGIN { while (1) x++; }", "D_SYNTAX", "D has no loops"),
    ("BEGIN { x = 1.5; }", "D_SYNTAX", "no floating-point"),
    ("BEGIN { x = “a”; }", "D_SYNTAX", "byte 0xe2"),
    ("BEGIN { /* x", "D_SYNTAX", "comment has no end"),
    ('BEGIN { x = "a; }', "D_STR_NL", "does not end"),
    ("BEGIN { x = 09; }", "D_INT_DIGIT", "09"),
    ("BEGIN { x = 18446744073709551616; }", "D_INT_OFLOW", "64 bits"),
    ("#define A 1\nBEGIN {}", "D_PRAGCTL_INVAL", "with -C"),
    ("BEGIN { trace($1); }", "D_MACRO_UNDEF", "$1"),
    ("BEGIN /pid == $target/ {}", "D_MACRO_UNDEF", "-c or -p"),
    ("a:b:c:d:e {}", "D_PDESC_INVAL", "too many parts"),
    ("BEGIN { trace(nothing); }", "D_IDENT_UNDEF", "nothing"),
    ("BEGIN { trace(self->x); }", "D_VAR_UNDEF", "self->x"),
    ("BEGIN { nothing(); }", "D_FUNC_UNDEF", "nothing"),
    ('BEGIN { x = 1; x = "s"; }', "D_OP_INCOMPAT", '"int" = "string"'),
    ("BEGIN { pid = 1; }", "D_OP_WRITE", "writable"),
    ("BEGIN { x = 1 / (2 - 2); }", "D_DIV_ZERO", "divides by zero"),
    ("int a[2]; BEGIN { a[2] = 1; }", "D_ARR_BOUNDS", "index 2"),
    ('BEGIN { a[1] = 1; a["s"] = 1; }', "D_PROTO_ARG", "key #1"),
    ("BEGIN /execname/ {}", "D_PRED_SCALAR", 'compare it with ""'),
    ("BEGIN { strlen(); }", "D_PROTO_LEN", "0 args passed, 1 expected"),
    ('BEGIN { printf("%s", 1); }', "D_PRINTF_ARG_TYPE", "must be a string"),
    ('BEGIN { printf("%d"); }', "D_PRINTF_ARG_PROTO", "conversion #1"),
    ("BEGIN { trace(args[0]); }", "D_ARGS_IDX", "dtrace:::BEGIN"),
    ("BEGIN { @ = count(); @ = sum(1); }", "D_AGG_REDEF", "count( ) before"),
    ("BEGIN { @ = lquantize(1, 0, 9); @ = lquantize(1, 1, 9); }",
     "D_LQUANT_MATCHBASE", "first used"),
    ("BEGIN { @ = llquantize(1, 10, 0, 3, 15); }", "D_LLQUANT_STEPVAL", "multiple of its factor"),
    ("BEGIN { (trace(1), 2); }", "D_CG_EXPR", "trace( ) cannot be used within"),
    ("BEGIN { trace(1); speculate(1); }", "D_SPEC_DREC", "may not follow"),
    ("BEGIN { speculate(1); @ = count(); }", "D_AGG_SPEC", "may not follow"),
    ("BEGIN { panic(); }", "D_FUNC_UNDEF", "panic( ) is not supported"),
    ("struct s { struct s inner; }; BEGIN {}", "D_DECL_INCOMPLETE", "inner"),
    ("int x; char x; BEGIN {}", "D_DECL_IDRED", "redeclared: x"),
    ("inline int a = b; inline int b = a; BEGIN {}", "D_IDENT_UNDEF", "defined by itself"),
    ("struct s { int a; }; BEGIN { xlate <struct s> (1); }", "D_XLATE_NONE", 'from "int"'),
    ("struct s { string a; };\n#pragma D option strsize=9\nBEGIN {}",
     "D_PRAGMA_OPTSET", "must be set before"),
]
