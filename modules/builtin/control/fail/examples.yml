- name: Stop on a control plane
  fail:
    msg: This playbook is for workers only.
  when: kubeadm_node.control_plane
