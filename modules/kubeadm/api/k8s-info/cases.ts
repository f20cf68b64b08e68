export default [
  { live: 'It needs an API server; test/agent/cluster/k8s.ts and test/cluster/own-repairs.test.ts cover it.' },
]
