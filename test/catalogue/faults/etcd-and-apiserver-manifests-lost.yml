about: Neither etcd nor the API server has a manifest, so only the database file knows how they ran.
together: [apiserver-manifest-deleted, etcd-manifest-empty]
