about: systemd_cgroup was switched on in place of SystemdCgroup, so the CRI does not load.
source: https://github.com/containerd/containerd/issues/4574
plant:
  - w1: 'keep $CT; sed -i ''/sandbox_image/a\  systemd_cgroup = true'' $CT; rc; rk'
shows:
  w1: '! ctr plugins ls | grep -q "grpc.v1 *cri .* ok"'
cause: { check: cri-settings, host: w1, says: 'systemd_cgroup' }
repair: fix-runtime
undo:
  - w1: 'put_back $CT; rc; rk'
