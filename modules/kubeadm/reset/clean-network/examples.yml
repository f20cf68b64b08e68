- name: Remove what the pod network left on the reset node
  clean_network:
    cni_files: [10-own.conflist]
