- name: Keep kubelet at its version
  dpkg_selections:
    name: kubelet
    selection: hold
