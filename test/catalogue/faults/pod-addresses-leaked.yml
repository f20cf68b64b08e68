about: Reservations of sandboxes that are gone have used up a node's pod addresses, and a new pod cannot start.
source: https://github.com/cloudnativelabs/kube-router/issues/383
plant:
  - w1: |
      mkdir -p /var/lib/cni/networks/lab; cd /var/lib/cni/networks/lab
      range=$(grep -oP '"subnet":"\K\d+\.\d+\.\d+' /etc/cni/net.d/10-lab.conflist)
      for n in $(seq 2 254); do [ -e $range.$n ] || printf 'dead%060x\r\neth0' $n > $range.$n; done
  - cp1: |
      kubectl run waiting --image=lab.local/busybox:1 --overrides='{"spec":{"nodeName":"w1"}}' --command -- sleep 9999
      wait_for 'kubectl get events --field-selector involvedObject.name=waiting | grep "no IP addresses available"'
shows:
  cp1: kubectl get pod waiting | grep -q ContainerCreating
cause: { check: pod-addresses, host: w1, says: used up the pod addresses }
repair: release-pod-addresses
undo:
  - cp1: kubectl delete pod waiting --ignore-not-found --grace-period=1; kubectl delete events --field-selector involvedObject.name=waiting
  - w1: grep -ls ^dead /var/lib/cni/networks/lab/* | xargs -r rm
