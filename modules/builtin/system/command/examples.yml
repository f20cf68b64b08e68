- name: Turn swap off
  command: swapoff -a
  when: ansible_swaptotal_mb > 0

- name: Write containerd's default configuration, unless there is one
  shell: containerd config default > /etc/containerd/config.toml
  args:
    creates: /etc/containerd/config.toml
