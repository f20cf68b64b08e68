about: One control plane drops the packets of etcd's peers, in both directions.
lab: vip
plant:
  - cp3: iptables -I INPUT -p tcp -m multiport --sports 2380 -j DROP; iptables -I INPUT -p tcp --dport 2380 -j DROP
shows:
  cp3: '! curl -sf -m 2 http://127.0.0.1:2381/health'
cause: { check: blocked-port, host: cp3, says: '--dport 2380 -j DROP' }
undo:
  - cp3: iptables -D INPUT -p tcp -m multiport --sports 2380 -j DROP; iptables -D INPUT -p tcp --dport 2380 -j DROP
