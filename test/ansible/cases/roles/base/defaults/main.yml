{ base_default: base, shared: base default, overridden: base default }
