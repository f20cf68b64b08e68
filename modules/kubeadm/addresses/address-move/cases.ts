export default [{ live: 'It needs a network manager; test/cluster/set-address.test.ts covers it.' }]
