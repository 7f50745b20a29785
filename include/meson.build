install_subdir('sillage', install_dir: get_option('includedir'))
