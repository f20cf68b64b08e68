- name: Check the settings before anything uses them
  validate_argument_spec:
    argument_spec:
      max_pods: { type: int, required: true }
      proxy_mode: { choices: [iptables, ipvs, nftables] }
