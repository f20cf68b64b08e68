about: A firewall script has flushed the rules of a kube-proxy that hangs.
plant:
  - w1: kill -STOP $(pidof kube-proxy); iptables -t nat -S KUBE-SERVICES | grep ^-A >/root/services; iptables -t nat -F KUBE-SERVICES
shows:
  w1: '! timeout 1 bash -c "</dev/tcp/10.96.0.1/443"'
cause: { check: service-route, host: w1, says: '10.96.0.1:443' }
undo:
  - w1: (echo '*nat'; cat /root/services; echo COMMIT) | iptables-restore --noflush; rm /root/services; kill -CONT $(pidof kube-proxy)
