{ extra_default: extra, layer_a: default, layer_b: default }
