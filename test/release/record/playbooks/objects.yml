- name: Changes that are undone through the API and etcd
  hosts: cp3
  become: true
  gather_facts: false
  tasks:
    - kubeadm_config_sans: { sans: api.example }
    - etcd_peer_url: { spare_port: true }
    - etcd_peer_url:
