- name: Stop unless etcd keeps its quorum without this host
  etcd_quorum:
    without_this_member: true

- name: Wait until every member is healthy again
  etcd_quorum:
    timeout: 300
