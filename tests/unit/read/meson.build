unit_tests += {
  'digits': [files('digits.c'), text],
  'maps': [files('maps.c'), maps],
  'reader': [files('reader.c'), ctf_read],
}

# Only `make fuzz` builds these: they need clang, and every object instrumented.
foreach name : ['tsdl', 'json', 'decoder', 'filter', 'protocol', 'dlang']
  executable('fuzz-' + name, '../../fuzz' / name + '.c', '../../fuzz/metadata.c',
    dependencies: [text, filter, daemon, dlang],
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endforeach
