# Checks that the cluster stays available without this host.

- name: Check that etcd keeps its quorum without this member
  etcd_quorum:
    without_this_member: true
    allow_downtime: '{{ allow_downtime }}'

- name: Check that the API endpoint leads to others too
  check_endpoint:
    allow_downtime: '{{ allow_downtime }}'
