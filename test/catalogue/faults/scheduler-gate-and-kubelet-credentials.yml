about: The scheduler rejects a feature gate, while a worker has lost its credentials.
together: [scheduler-removed-gate, kubelet-credentials-deleted]
