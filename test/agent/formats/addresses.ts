import { createPrivateKey, X509Certificate } from 'node:crypto'
import t from 'tap'
import {
  editBalancerManifest,
  editClusterConfiguration,
  editClusterStatus,
  editManifest,
  serverFields,
  yamlEditor,
} from '#agent/formats/address-fields.ts'
import { editHostsFile, editServiceFile, replaceAddresses } from '#agent/formats/address-text.ts'
import { namesOf } from '#agent/formats/certificate.ts'
import { readable } from '#agent/formats/readable.ts'
import { reissue } from '#agent/formats/reissue.ts'
import { issue } from '../../support/sample-pki.ts'

const MOVES = { '10.0.0.11': '10.0.0.12', '10.0.0.12': '10.0.0.11', '2001:db8::1': '2001:db8::2' }
const replace = (address) => MOVES[address] ?? address
const pod = (...lines) => `spec:\n  containers:\n  - ${lines.join('\n    ')}\n`
const cluster = (ca, server) =>
  `- cluster:\n    certificate-authority-data: ${btoa(ca)}\n    server: https://${server}:6443\n`

// Editor, text, and what it becomes. Without the last, it must stay as it is.
const EDITS = [
  [
    replaceAddresses,
    'a=https://10.0.0.11:2380,b=https://10.0.0.12:2380',
    'a=https://10.0.0.12:2380,b=https://10.0.0.11:2380',
  ],
  [replaceAddresses, '10.0.0.112 110.0.0.11 1.10.0.0.11 10.0.0.11.nip.io ip-10.0.0.11 10.0.0.11/24'],
  [replaceAddresses, '10.0.0.11/32 http://10.0.0.11/healthz', '10.0.0.12/32 http://10.0.0.12/healthz'],
  [replaceAddresses, 'https://[2001:0DB8:0:0:0:0:0:1]:6443,2001:db8::0:1', 'https://[2001:db8::2]:6443,2001:db8::2'],
  [replaceAddresses, '2001:db8::11 2001:DB8::1:1 2001:db8::1/64 12:30:45'],
  [replaceAddresses, '--node-ip=10.0.0.11,2001:DB8::7', '--node-ip=10.0.0.12,2001:DB8::7'],
  [
    editHostsFile,
    '10.0.0.11\ta # was 10.0.0.12\r\n# 10.0.0.11 b\r\n',
    '10.0.0.12\ta # was 10.0.0.12\r\n# 10.0.0.11 b\r\n',
  ],
  [
    editServiceFile,
    'A="--node-ip 10.0.0.11 --cluster-dns=10.0.0.12"',
    'A="--node-ip 10.0.0.12 --cluster-dns=10.0.0.12"',
  ],
  [
    editServiceFile,
    'Environment="HTTP_PROXY=http://10.0.0.11:3128" "NO_PROXY=a, 10.0.0.11"\nexport no_proxy=\'10.0.0.12\'',
    'Environment="HTTP_PROXY=http://10.0.0.11:3128" "NO_PROXY=a, 10.0.0.12"\nexport no_proxy=\'10.0.0.11\'',
  ],
  [editServiceFile, '# no_proxy=10.0.0.11\n'],
  [
    editManifest,
    pod('command:', '- --etcd-servers=https://10.0.0.11:2379,https://10.0.0.9:2379', 'image: 10.0.0.11/etcd'),
    pod('command:', '- --etcd-servers=https://10.0.0.12:2379,https://10.0.0.9:2379', 'image: 10.0.0.11/etcd'),
  ],
  [
    editBalancerManifest,
    pod('args: [--rs, "10.0.0.11:6443"]', 'env: [{ name: bgp_routerid, value: 10.0.0.11 }]', 'image: 10.0.0.11/lb'),
    pod('args: [--rs, "10.0.0.12:6443"]', 'env: [{ name: bgp_routerid, value: 10.0.0.12 }]', 'image: 10.0.0.11/lb'),
  ],
  [
    editManifest,
    pod('env:', '- { name: no_proxy, value: 10.0.0.11 }', '- { name: http_proxy, value: "10.0.0.11:1" }'),
    pod('env:', '- { name: no_proxy, value: 10.0.0.12 }', '- { name: http_proxy, value: "10.0.0.11:1" }'),
  ],
  [
    yamlEditor(serverFields('our CA')),
    `clusters:\n${cluster('our CA', '10.0.0.11')}${cluster('another', '10.0.0.11')}`,
    `clusters:\n${cluster('our CA', '10.0.0.12')}${cluster('another', '10.0.0.11')}`,
  ],
  [
    editClusterConfiguration,
    'apiServer:\n  certSANs: [10.0.0.11]\n  extraArgs:\n    advertise-address: 10.0.0.11\netcd:\n  external:\n    endpoints: [10.0.0.11]\n',
    'apiServer:\n  certSANs: [10.0.0.12]\n  extraArgs:\n    advertise-address: 10.0.0.12\netcd:\n  external:\n    endpoints: [10.0.0.12]\n',
  ],
  [
    editClusterStatus,
    'apiEndpoints:\n  cp1:\n    advertiseAddress: 10.0.0.11\n',
    'apiEndpoints:\n  cp1:\n    advertiseAddress: 10.0.0.12\n',
  ],
]

t.test('addresses are mapped at once, whole, and only in known fields', async (t) => {
  for (const [editor, text, expected = text] of EDITS) t.equal(editor(text, replace), expected, text.slice(0, 60))
})

for (const [caKeys, keys] of [
  ['rsa', 'ecdsa'],
  ['ecdsa', 'rsa'],
  ['ecdsa', 'ecdsa'],
  ['rsa', 'rsa'],
]) {
  t.test(`an ${keys} certificate is reissued by an ${caKeys} CA`, async (t) => {
    const ca = issue({ name: 'ca', keys: caKeys })
    const leaf = issue(
      { name: 'etcd', organization: 'o', keys, usages: ['server', 'client'], sans: ['a', '10.0.0.11', '::1'] },
      ca,
    )
    const [old, authority] = [leaf, ca].map(({ cert }) => new X509Certificate(cert))
    const fresh = new X509Certificate(
      reissue(old, { certificate: authority, key: createPrivateKey(ca.key) }, { names: ['a', '2001:db8::2'] }),
    )
    t.same(namesOf(old), ['a', '10.0.0.11', '::1'])
    t.equal(fresh.subjectAltName, 'DNS:a, IP Address:2001:DB8:0:0:0:0:0:2')
    t.ok(fresh.verify(authority.publicKey) && fresh.checkIssued(authority), 'the CA signed it')
    t.ok(fresh.checkPrivateKey(leaf.privateKey), 'the key is the same')
    t.same([fresh.subject, fresh.keyUsage], [old.subject, old.keyUsage])
    t.not(fresh.serialNumber, old.serialNumber)
  })
}

t.test('a diff has certificates in words, and no key', async (t) => {
  const { cert, key } = issue({ name: 'admin', sans: ['10.0.0.11'] }, issue({ name: 'ca' }))
  const shown = readable(`${cert}${key}client-certificate-data: ${btoa(cert)}\nclient-key-data: ${btoa(key)}\n`)
  t.match(shown, /^certificate of CN=admin\n[^]*  for 10\.0\.0\.11\n\(a private key\)\n/)
  t.match(shown, /client-certificate-data: \(certificate of CN=admin, .*\)\nclient-key-data: \(hidden\)\n$/)
})
