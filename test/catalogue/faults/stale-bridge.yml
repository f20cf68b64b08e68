about: The bridge cni0 has outlived a change of the pod range.
source: https://github.com/inclavare-containers/inclavare-containers/issues/1364
plant:
  - w2: ip link show cni0 || ip link add cni0 type bridge; ip address flush dev cni0; ip address add 10.99.0.1/24 dev cni0
shows:
  w2: ip address show cni0 | grep -q 10.99.0.1
cause: { check: cni-conflict, host: w2, says: bridge cni0 has 10.99.0.1 }
repair: fix-cni-conflict
undo:
  - w2: '! ip address show cni0 | grep -q 10.99.0.1 || ip link delete cni0'
