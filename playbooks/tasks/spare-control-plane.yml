- name: Check that etcd can spare this member
  etcd_quorum:
    without_this_member: true
    allow_downtime: '{{ allow_downtime | default(omit) }}'

- name: Check that the API endpoint leads to others too
  check_endpoint:
    allow_downtime: '{{ allow_downtime | default(omit) }}'
