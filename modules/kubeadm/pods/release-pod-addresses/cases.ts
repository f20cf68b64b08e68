export default [{ live: 'It needs a container runtime; test/agent/cluster/pod-addresses.ts covers it.' }]
