about: A rule that should keep strangers from etcd also drops the API server's packets on loopback.
plant:
  - cp1: iptables -I INPUT -p tcp --dport 2379 -j DROP
shows:
  cp1: '! kubectl --request-timeout=2s get namespace default'
cause: { check: blocked-port, host: cp1, says: '--dport 2379 -j DROP' }
undo:
  - cp1: iptables -D INPUT -p tcp --dport 2379 -j DROP
