about: A clean-up of packages has removed runc, so no new pod starts.
plant:
  - w2: mv $(command -v runc) /root/runc
  - cp1: kubectl run stuck --image=lab.local/busybox:1 --overrides='{"spec":{"nodeName":"w2"}}' -- sleep 1000
shows:
  w2: '[ -e /root/runc ] && (($(journalctl -u kubelet --since=-60s | grep -c "Error syncing pod.*default/stuck") >= 3))'
cause: { check: runtime-program, host: w2, says: runc is missing }
undo:
  - w2: mv /root/runc /usr/sbin/runc
  - cp1: kubectl delete pod stuck --grace-period=1
