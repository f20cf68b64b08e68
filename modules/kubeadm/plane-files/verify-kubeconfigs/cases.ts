export default [{ live: 'It needs an API; test/catalogue/faults/admin-conf-deleted.yml covers it.' }]
