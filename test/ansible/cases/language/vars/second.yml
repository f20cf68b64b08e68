layer_e: include_vars
layer_f: include_vars
