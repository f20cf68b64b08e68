about: A hardening guide has made kubelet listen on loopback alone.
plant:
  - w1: |
      cp $KC /root/config.yaml; sed -i '/^address:/d' $KC; echo 'address: 127.0.0.1' >>$KC; rk
shows:
  w1: ss -Hltn | grep -q 127.0.0.1:10250
cause: { check: bind-address, host: w1, says: 'only at 127.0.0.1:10250' }
undo:
  - w1: mv /root/config.yaml $KC; rk
