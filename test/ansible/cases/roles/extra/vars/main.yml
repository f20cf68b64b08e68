{ extra_var: extra, layer_d: role, layer_e: role }
