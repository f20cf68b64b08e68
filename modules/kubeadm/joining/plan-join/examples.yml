- name: Check that the host can become a control plane
  plan_join: { role: control-plane }
  register: joining
