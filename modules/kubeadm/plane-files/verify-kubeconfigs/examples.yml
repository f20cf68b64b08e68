- name: Check that the API accepts kubelet's certificate
  verify_kubeconfigs: { paths: [/etc/kubernetes/kubelet.conf] }
