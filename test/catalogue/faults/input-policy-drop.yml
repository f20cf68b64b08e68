about: A worker has been hardened with a policy that lets in nothing but SSH.
plant:
  - w2: iptables -A INPUT -i lo -j ACCEPT; iptables -A INPUT -m state --state ESTABLISHED -j ACCEPT
  - w2: iptables -A INPUT -p tcp --dport 22 -j ACCEPT; iptables -P INPUT DROP
shows:
  cp1: '! timeout 1 bash -c "</dev/tcp/w2/10250"'
cause: { check: blocked-port, host: w2, says: the policy of INPUT is DROP }
undo:
  - w2: iptables -P INPUT ACCEPT; iptables -D INPUT -p tcp --dport 22 -j ACCEPT
  - w2: iptables -D INPUT -i lo -j ACCEPT; iptables -D INPUT -m state --state ESTABLISHED -j ACCEPT
