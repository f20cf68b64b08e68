about: A control plane has lost a certificate and two kubeconfigs.
together: [scheduler-conf-empty, admin-conf-deleted, apiserver-certificate-deleted]
