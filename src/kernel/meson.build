libbpf = dependency('libbpf')

# Each folder adds its own.
kernel_parts = []
subdir('engine')
subdir('sources')

kernel = declare_dependency(dependencies: kernel_parts)
