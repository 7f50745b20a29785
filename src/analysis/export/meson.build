export_dependencies = [analysis, json_c, dependency('sqlite3'), cc.find_library('csv')]

export = declare_dependency(
  dependencies: export_dependencies,
  link_with: static_library('export',
    'blobs.c', 'csv.c', 'export.c', 'json.c', 'jsonl.c', 'media.c', 'names.c', 'outlet.c',
    'sheet.c', 'sqlite.c', 'chrome/chrome.c', 'chrome/locks.c', 'chrome/spans.c',
    'chrome/tracks.c',
    dependencies: export_dependencies,
  ),
)
