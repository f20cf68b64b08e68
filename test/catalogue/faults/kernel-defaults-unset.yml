about: protectKernelDefaults is switched on, and works only as long as the values last that the earlier kubelet had set.
source: https://github.com/kubernetes/kubernetes/issues/66241
plant:
  - w2: "echo 'protectKernelDefaults: true' >>$KC; rk"
shows:
  w2: grep -q ^protectKernelDefaults $KC && ! grep -qrs overcommit_memory /etc/sysctl.d
cause: { check: kernel-defaults, host: w2, says: no file sets vm.overcommit_memory }
repair: prepare-node
undo:
  - w2: sed -i /^protectKernelDefaults/d $KC; rm -f /etc/sysctl.d/*nodemend.conf; rk
  - w2: wait_for 'true </dev/tcp/127.0.0.1/10248'
