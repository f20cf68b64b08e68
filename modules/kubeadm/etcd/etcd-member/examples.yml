- name: Remove a member whose host is gone
  etcd_member: { state: absent, name: cp3 }

- name: Add a learner, to be started with added.initial_cluster
  etcd_member: { state: present, name: cp4, peer_urls: ['https://10.0.0.14:2380'] }
  register: added

- name: Promote it once it has caught up
  etcd_member: { state: present, name: cp4, peer_urls: ['https://10.0.0.14:2380'], learner: false }
