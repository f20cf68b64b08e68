about: A worker's kubelet has the cluster domain of another cluster.
plant:
  - w2: |
      sed -i 's/^clusterDomain: cluster.local/clusterDomain: staging.local/' $KC; rk
shows:
  w2: grep -q staging.local $KC && ss -Hltn | grep -q :10250
cause: { check: cluster-dns, host: w2, says: wrong cluster domain }
undo:
  - w2: sed -i 's/staging.local/cluster.local/' $KC; rk
