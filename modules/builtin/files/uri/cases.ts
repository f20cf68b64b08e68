export default [{ live: 'It needs the network; test/agent/modules/files.ts and test/ansible/cases/uri.yml cover it.' }]
