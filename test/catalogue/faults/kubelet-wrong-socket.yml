about: kubelet is given CRI-O's socket on a host with containerd.
plant:
  - w2: "keep $KC; sed -i 's#^containerRuntimeEndpoint:.*#containerRuntimeEndpoint: unix:///var/run/crio/crio.sock#' $KC; rk"
shows:
  w2: kubelet_fails
cause: { check: runtime-socket, host: w2, says: 'crio.sock' }
repair: fix-kubelet
undo:
  - w2: 'put_back $KC; rk'
