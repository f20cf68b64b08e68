about: A newer kubelet is installed under the one that runs. A script stands in for it.
plant:
  - w2: |-
      mv /usr/bin/kubelet /usr/bin/kubelet.old
      printf '#!/bin/sh\necho Kubernetes v1.36.1\n' >/usr/bin/kubelet; chmod +x /usr/bin/kubelet
shows:
  w2: kubelet --version | grep v1.36
cause: { check: version-skew, host: w2, says: 'v1.36.1 on disk' }
undo:
  - w2: |-
      [ ! -e /usr/bin/kubelet.old ] || mv /usr/bin/kubelet.old /usr/bin/kubelet
