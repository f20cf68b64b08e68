- name: Update etcd's member list, one member at a time
  etcd_peer_url:
  throttle: 1
