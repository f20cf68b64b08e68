about: A leftover manifest, a crash that doctor does not know, and swap in fstab.
together: [stray-manifest, kubelet-unknown-crash, swap-left-in-fstab]
