- name: Switch swap off for good
  prepare_swap:

- name: Load the modules that the runtime and the CNI need
  prepare_modules:

- name: Set the sysctls
  prepare_sysctls:

- name: Install the peer's container runtime
  install_runtime: { join: '{{ joining }}' }

- name: Install the cluster's kubeadm, kubelet and kubectl
  install_release:
    version: '{{ joining.version }}'
    package_repository: '{{ package_repository | default(joining.peer.repository) | default(omit) }}'
    binaries_dir: '{{ binaries_dir | default(omit) }}'

- name: Copy the peer's settings of the runtime
  copy_runtime_settings: { join: '{{ joining }}' }

- name: Enable the runtime and kubelet
  prepare_units:
