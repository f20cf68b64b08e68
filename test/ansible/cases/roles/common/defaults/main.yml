{ common_default: common, shared: common default, flavour: plain }
