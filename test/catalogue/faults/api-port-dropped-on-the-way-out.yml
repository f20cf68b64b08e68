about: A rule of the legacy iptables, which the usual command does not list, keeps a worker from the API.
plant:
  - w2: iptables-legacy -A OUTPUT -p tcp --dport 6443 -j DROP
shows:
  w2: '! timeout 1 bash -c "</dev/tcp/cp1/6443"'
cause: { check: blocked-port, host: w2, says: '-A OUTPUT .*6443.*iptables-legacy' }
undo:
  - w2: iptables-legacy -D OUTPUT -p tcp --dport 6443 -j DROP
