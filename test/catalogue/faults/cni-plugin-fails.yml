about: A CNI plugin fails with an error that doctor does not know, so no new pod starts.
plant:
  - w2: |
      mv /usr/lib/cni/host-local /root/host-local
      printf '#!/bin/sh\n[ $CNI_COMMAND = ADD ] || exit 0\necho %s; exit 1\n' "'{\"code\":999,\"msg\":\"the pool is locked\"}'" >/usr/lib/cni/host-local
      chmod +x /usr/lib/cni/host-local
  - cp1: kubectl run stuck --image=lab.local/busybox:1 --overrides='{"spec":{"nodeName":"w2"}}' -- sleep 1000
shows:
  w2: '[ -e /root/host-local ] && (($(journalctl -u kubelet --since=-60s | grep -c "Error syncing pod.*pool is locked") >= 4))'
cause: { check: pod-start, host: w2, says: 'New pods cannot start[^]*the pool is locked' }
undo:
  - w2: mv /root/host-local /usr/lib/cni/host-local
  - cp1: kubectl delete pod stuck --grace-period=1
