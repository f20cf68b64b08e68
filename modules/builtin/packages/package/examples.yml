- name: Install the tools that kubeadm's preflight looks for
  package:
    name: [socat, ethtool]
