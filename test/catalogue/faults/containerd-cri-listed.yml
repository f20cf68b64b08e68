about: containerd's file lists the CRI among its disabled plugins, and it has not been restarted yet.
plant:
  - w2: 'keep $CT; sed -i ''1a disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.snapshotter.v1.zfs"]'' $CT'
shows:
  w2: "grep -q 'disabled_plugins.*v1.cri' $CT"
cause: { check: cri-disabled, host: w2, says: 'line 2' }
repair: fix-runtime
undo:
  - w2: 'put_back $CT; rc'
