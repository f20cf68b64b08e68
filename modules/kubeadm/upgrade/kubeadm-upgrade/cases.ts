export default [{ live: 'It needs kubeadm; test/cluster/upgrade.test.ts covers it.' }]
