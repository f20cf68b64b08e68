export default [
  {
    module: ['kube_proxy_settings', 'restart_kube_proxy'],
    live: 'It needs an API server; test/cluster/reconfigure.test.ts covers it.',
  },
]
