apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: cgroupfs
# Lets kubelet carry on when it may not lower its OOM score or raise its limits.
featureGates: { KubeletInUserNamespace: true }
imageGCHighThresholdPercent: 100
evictionHard: { nodefs.available: 0%, nodefs.inodesFree: 0%, imagefs.available: 0% }
