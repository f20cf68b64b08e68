export default [{ live: 'It needs a running node; test/cluster/reboot-for-kernel.test.ts covers it.' }]
