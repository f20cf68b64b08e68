{ base_var: base, overridden: base var }
