about: One node has a removed flag of kubelet and containerd's CRI switched off.
together: [containerd-cri-disabled, kubelet-removed-flag]
