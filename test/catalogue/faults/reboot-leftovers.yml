about: Three things that would not have lasted over a reboot, on two nodes.
together: [sysctl-file-stops-forwarding, swap-left-in-fstab, containerd-masked]
