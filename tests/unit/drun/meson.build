unit_tests += { 'engine-d-verifier': [files('verifier.c'), [dtrace_engine]] }
