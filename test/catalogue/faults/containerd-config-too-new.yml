about: containerd 1 has been given a file that was written for containerd 2.
plant:
  - w2: "keep $CT; sed -i 's/^version = 2/version = 3/; s/io.containerd.grpc.v1.cri/io.containerd.cri.v1.runtime/' $CT; rc"
shows:
  w2: "grep -q '^version = 3' $CT"
cause: { check: runtime-config, host: w2, says: 'has version 3' }
repair: fix-runtime
undo:
  - w2: 'put_back $CT; rc'
