about: The nftables of the control plane admit only the first worker to the API.
source: https://github.com/kubernetes/kubeadm/issues/725
plant:
  - cp1: |
      nft -f - <<END
      table inet guard {
        set nodes { type ipv4_addr; elements = { 10.213.0.1, 10.213.0.11, 10.213.0.21 }; }
        chain input {
          type filter hook input priority 10;
          ct state established,related accept
          iifname "eth0" tcp dport { 2379, 6443 } ip saddr != @nodes counter reject with icmpx admin-prohibited
        }
      }
      END
shows:
  w2: '! timeout 1 bash -c "</dev/tcp/cp1/6443"'
cause: { check: blocked-port, host: cp1, says: 'ip saddr != @nodes[^]*from w2' }
undo:
  - cp1: nft delete table inet guard
