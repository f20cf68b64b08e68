- name: Bring etcd back, with its old addresses forwarded until the block ends
  block:
    - name: Forward the old addresses of the other members
      etcd_bridge: { mapping: '{{ move.mapping }}', from: old-address }
    - name: Wait for etcd's quorum
      static_pods: { components: [etcd] }
    - name: Update etcd's member list
      etcd_peer_url:
      throttle: 1
