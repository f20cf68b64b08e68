about: etcd shares a slow disk, and its syncs stall.
source: https://github.com/kubernetes/kubernetes/issues/74340
facts:
  cp1:
    etcdMetrics.fsyncs: { total: 40000, over: { '8': 31000, '128': 5200, '512': 900 } }
cause: { check: etcd-slow-disk, host: cp1, says: took over 512 ms }
