about: containerd has been given the systemd cgroup driver, and kubelet has not.
plant:
  - w2: |
      keep $CT
      runc='plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc'
      printf '[%s]\n  runtime_type = "io.containerd.runc.v2"\n[%s.options]\n  SystemdCgroup = true\n' "$runc" "$runc" >>$CT
      rc
shows:
  w2: grep -q 'SystemdCgroup = true' $CT
cause: { check: node-prereqs, host: w2, says: different cgroup drivers }
repair: fix-runtime
undo:
  - w2: put_back $CT; rc
