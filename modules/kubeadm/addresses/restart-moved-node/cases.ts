export default [{ live: 'It needs kubelet; test/cluster/change-node-ip.test.ts covers it.' }]
