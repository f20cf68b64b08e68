export default [{ live: 'It needs a node; test/catalogue/faults/pause-image-missing.yml covers it.' }]
