about: etcd's own certificate has expired, while those of the API server are valid.
source: https://github.com/kubernetes/kubeadm/issues/2989
plant:
  - cp1: cp $P/etcd/server.crt /root; expire $P/etcd/server $P/etcd/ca; sleep 1; bounce etcd
shows:
  cp1: openssl s_client -connect 127.0.0.1:2379 -CAfile $P/etcd/ca.crt </dev/null 2>&1 | grep -q 'certificate has expired'
cause: { check: cert-expiry, host: cp1, says: etcd/server.crt }
repair: renew-certs
undo:
  - cp1: openssl x509 -checkend 60 -in $P/etcd/server.crt || { cp /root/server.crt $P/etcd; bounce etcd; }; rm /root/server.crt
