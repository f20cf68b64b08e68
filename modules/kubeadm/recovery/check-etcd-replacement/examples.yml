- name: Check that the other members keep their quorum
  check_etcd_replacement:
    targets: [cp2]
  register: etcd
