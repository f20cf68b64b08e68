- name: Install the CNI plugins from an archive on the controller
  unarchive:
    src: cni-plugins-linux-amd64-v1.6.1.tgz
    dest: /opt/cni/bin
