about: containerd's default CNI file sorts before the cluster's own.
plant:
  - w1: |
      echo '{"cniVersion":"0.4.0","name":"containerd-net","plugins":[{"type":"bridge","bridge":"cni0","isGateway":true,
        "ipam":{"type":"host-local","ranges":[[{"subnet":"10.88.0.0/16"}]]}}]}' > /etc/cni/net.d/10-containerd-net.conflist
shows:
  w1: ls /etc/cni/net.d | head -1 | grep -q containerd-net
cause: { check: cni-conflict, host: w1, says: 10-containerd-net.conflist shadows }
repair: fix-cni-conflict
undo:
  - w1: rm -f /etc/cni/net.d/10-containerd-net.conflist
