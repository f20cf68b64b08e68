about: A node's clock is two years ahead, so every certificate seems to it to have expired.
source: https://github.com/kairen/kubeadm-ansible/issues/4
facts:
  w1: { clockAhead: 63072000000 }
cause: { check: wrong-clock, host: w1, says: 2 years ahead }
