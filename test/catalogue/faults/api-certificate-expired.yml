about: The API server's certificate has expired, a year after the last upgrade.
plant:
  - cp1: cp $P/apiserver.crt /root; expire $P/apiserver $P/ca
shows:
  cp1: kubectl get nodes 2>&1 | grep -q 'certificate has expired'
cause: { check: cert-expiry, host: cp1, says: apiserver.crt }
repair: renew-certs
undo:
  - cp1: openssl x509 -checkend 60 -in $P/apiserver.crt || cp /root/apiserver.crt $P; rm /root/apiserver.crt
