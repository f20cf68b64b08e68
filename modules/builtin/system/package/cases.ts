export default [{ live: 'It needs a package manager; test/agent/modules/system.ts covers it.' }]
