- name: Pull the control plane's images before the node is reset
  pull_images:
