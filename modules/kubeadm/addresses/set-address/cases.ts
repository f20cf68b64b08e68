export default [
  {
    module: 'keep_cloud_init_out',
    args: {},
    files: { '/etc/cloud/cloud.cfg.d/50-curtin-networking.cfg': 'network:\n  version: 2\n' },
    changes: ['write /etc/cloud/cloud.cfg.d/99-nodemend-network.cfg'],
  },
  {
    module: [
      'try_new_address',
      'try_without_old_address',
      'confirm_trial',
      'end_trial',
      'reconnect_kubelet',
      'reconnect_network_pods',
    ],
    live: 'It needs a network manager; test/cluster/set-address.test.ts covers it.',
  },
]
