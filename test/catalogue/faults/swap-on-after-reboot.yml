about: A reboot has switched swap on again from fstab, and kubelet refuses to start.
source: https://github.com/kubernetes-sigs/kubespray/issues/2348
facts:
  w1: { system.swap: [/swap.img], swapSources: [/swap.img in /etc/fstab], system.kubelet: activating (auto-restart) }
cause: { check: swap-at-boot, host: w1, says: at every boot }
repair: prepare-node
