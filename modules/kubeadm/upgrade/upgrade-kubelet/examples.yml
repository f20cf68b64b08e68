- name: Start the new kubelet
  upgrade_kubelet: { version: 1.34.3 }
