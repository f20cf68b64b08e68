argument_specs:
  renew-ca:
    options:
      cas:
        type: list
        choices: [cluster, front-proxy, etcd]
        default: [cluster, front-proxy, etcd]
        description: The CAs to renew.
      ca_valid_days:
        type: int
        default: 3653
        description: For how many days from now the CAs are to be valid, from 90 to 36525. The default is ten years.
      renew_within_days:
        type: float
        default: 30
        description: Also renew the other certificates that expire within so many days.
      delete_emptydir_data:
        type: bool
        default: false
        description: Also recreate the pods of DNS and the CNI's controllers that have an emptyDir volume, whose data is lost.
      ready_timeout:
        type: int
        default: 120
        description: Seconds in which a node must work again.
