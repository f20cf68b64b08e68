about: A worker's kubelet has the DNS address of another cluster.
plant:
  - w2: sed -i 's/10.96.0.10/10.233.0.3/' $KC; rk
shows:
  w2: grep -q 10.233.0.3 $KC && ss -Hltn | grep -q :10250
cause: { check: cluster-dns, host: w2, says: wrong address for DNS }
undo:
  - w2: sed -i 's/10.233.0.3/10.96.0.10/' $KC; rk
