from_file: first
layer_c: vars_files
layer_d: vars_files
lazy: '{{ from_file }} and lazy'
