argument_specs:
  fix-pki:
    options:
      node_name:
        type: str
        description: The name of the host's Node. It is needed only if kubelet's certificate is lost and neither the inventory nor the API shows that name.
