export default [
  { live: 'It needs an API server; test/agent/modules/proxy.ts and test/cluster/purge-proxy-env.test.ts cover it.' },
]
