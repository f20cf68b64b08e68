argument_specs:
  fix-manifest:
    options:
      etcd_data_dir:
        type: str
        description: The folder of etcd's data, if etcd's manifest is lost and that is not /var/lib/etcd.
