subdir('tracer')
