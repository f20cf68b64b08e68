about: Packages are ahead on two hosts, and the control plane has lost a key.
together: [kubeadm-too-new, kubelet-replaced-on-disk, service-account-key-deleted]
