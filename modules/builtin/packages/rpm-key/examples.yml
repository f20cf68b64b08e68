- name: Add the key of the Kubernetes packages
  rpm_key:
    key: https://pkgs.k8s.io/core:/stable:/v1.34/rpm/repodata/repomd.xml.key
