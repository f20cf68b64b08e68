about: A backup of a manifest was left in the folder, where kubelet loads it too.
plant:
  - cp1: sed s/--leader-elect=true/--v=1/ $M/kube-scheduler.yaml > $M/kube-scheduler.yaml.bak
shows:
  cp1: test -e $M/kube-scheduler.yaml.bak
cause: { check: stray-manifest, host: cp1, says: kube-scheduler.yaml.bak }
repair: quarantine-stray-manifests
undo:
  - cp1: '[ ! -e $M/kube-scheduler.yaml.bak ] || { rm $M/kube-scheduler.yaml.bak; rk; }'
