about: br_netfilter was loaded by hand, and is gone after a reboot.
source: https://github.com/flannel-io/flannel/issues/2166
facts:
  w1:
    kernelModules: [{ name: br_netfilter, isLoaded: false, returns: false, bans: [] }]
    system.bridgeFiltering: false
cause: { check: module-at-boot, host: w1, says: Nothing loads the module br_netfilter }
repair: prepare-node
