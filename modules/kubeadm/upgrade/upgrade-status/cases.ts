export default [{ live: 'It needs a running kubelet; test/cluster/upgrade.test.ts covers it.' }]
