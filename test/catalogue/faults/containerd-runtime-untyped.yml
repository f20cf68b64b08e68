about: The two lines for SystemdCgroup were pasted into a short config.toml, which leaves runc without a type.
source: https://github.com/containerd/containerd/issues/6964
plant:
  - w1: |
      keep $CT
      printf '[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]\n  SystemdCgroup = false\n' >>$CT
      rc; end_sandboxes kube-proxy
      wait_for 'journalctl --since=-1min | grep -q "Runtime.Name must be set"' 30
shows:
  w1: grep -q runc.options $CT && ! grep -q runtime_type $CT
cause: { check: cri-settings, host: w1, says: no runtime_type }
repair: fix-runtime
undo:
  - w1: put_back $CT; rc; rk
