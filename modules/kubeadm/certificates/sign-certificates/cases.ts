export default [
  { live: 'It needs the random result of an earlier step; test/controller/repairs/certificates.ts covers it.' },
]
