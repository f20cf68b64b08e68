about: kube-controller-manager gives out no pod ranges, and a node has registered since.
source: https://github.com/flannel-io/flannel/issues/728
plant:
  - cp1: |
      cp $M/kube-controller-manager.yaml /root; kubectl get node w2 -o yaml > /root/w2.yaml
      sed -i '/--allocate-node-cidrs/d; /--cluster-cidr/d' $M/kube-controller-manager.yaml
      wait_for 'pgrep -af "^kube-controller-manager " | grep -v allocate-node-cidrs'
      kubectl delete node w2
  - w2: rk
shows:
  cp1: kubectl get node w2 -o jsonpath='{.metadata.name}:{.spec.podCIDR}' | grep -qx 'w2:'
cause: { check: pod-range, host: w2, says: allocates none }
undo:
  - cp1: |
      kubectl delete node w2; kubectl create -f /root/w2.yaml; rm /root/w2.yaml
      mv /root/kube-controller-manager.yaml $M
      wait_for 'pgrep -a kube-controller | grep allocate-node-cidrs'
