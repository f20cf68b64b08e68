export default [{ live: 'It names its folders after the run; test/controller/repairs/restore-etcd.ts covers it.' }]
