export default [{ live: 'It needs an API; test/catalogue/faults/apiserver-removed-flags.yml covers it.' }]
