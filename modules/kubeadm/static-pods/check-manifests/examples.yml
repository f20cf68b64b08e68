- name: Stop if two files define the same static pod
  check_manifests:
