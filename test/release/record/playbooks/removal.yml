- name: A reset that stops short of finish_reset
  hosts: cp3
  become: true
  gather_facts: false
  tasks:
    - save_node:
    - leave_etcd:
    - kubeadm_reset:
    - delete_node: { node: cp3 }
