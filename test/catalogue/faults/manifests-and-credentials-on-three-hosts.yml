about: Two components have faulty manifests, and each worker has lost a file that kubelet needs.
together:
  [controller-manager-manifest-long-gone, scheduler-removed-gate, kubelet-credentials-deleted, worker-ca-deleted]
