export default [{ live: 'It needs a runtime; test/catalogue/faults/resolv-conf-loop.yml covers it.' }]
