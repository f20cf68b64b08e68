export default [{ live: 'It needs an upgraded node; test/cluster/upgrade.test.ts covers it.' }]
