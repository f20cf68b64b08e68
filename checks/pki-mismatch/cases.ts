import t from 'tap'
import { certificate, set } from '../../test/support/sample-facts.ts'
import { diagnose, read, trees } from '../../test/support/sample-layout-facts.ts'
import { lostCredential } from '../../test/support/sample-plane-facts.ts'
import { ETCD_SSL } from '../../test/support/sample-layouts.ts'

export const cases = {
  'a worker trusts another CA': [({ w1 }) => (w1.pki.trust[0].keyIds = ['other']), 'error pki-mismatch w1'],
  'a CA that is being rotated': [({ w1 }) => w1.pki.trust[0].keyIds.unshift('new')],
  "the odd etcd CA is the first host's": [({ cp1 }) => (cp1.pki.trust[1].keyIds = ['other']), 'error pki-mismatch cp1'],
  'a wrong key must not be loaded by a restart': [
    ({ cp1 }) => ((certificate(cp1, 'apiserver.crt').wrongKey = 'key'), (cp1.pods[1].difference = 'is older')),
    'error pki-mismatch cp1',
  ],
  'a leaf that the host can issue again': [
    ({ cp1 }) => {
      const leaf = set(certificate(cp1, 'apiserver.crt'), { notFrom: 'ca.crt' })
      cp1.credentials = [lostCredential({ path: leaf.path, isMisfit: true })]
    },
    'error pki-mismatch cp1 run fix-pki --limit cp1',
  ],
  'an odd service-account key explains the tokens': [
    ({ cp3, w1 }) => {
      cp3.pki.serviceAccount = { accepted: ['odd'], signing: [{ path: 'sa.key', keyId: 'odd' }] }
      w1.mountedTokens = [{ pod: 'a/b', keyId: 'old' }]
    },
    'error pki-mismatch cp3',
  ],
}

t.test("a unit's files from another CA", async (t) => {
  const swapped = async (...names) => {
    const others = names.map((name) => [
      `${ETCD_SSL}/${name}`,
      trees.spray.cp1[`${ETCD_SSL}/${name.replace('e1', 'cp1')}`],
    ])
    const { pki } = await read('e1', { ...trees.apart.e1, ...Object.fromEntries(others) })
    return diagnose('apart', ({ e1 }) => set(e1, { pki })).causes.filter((cause) => !cause.includes('lacks'))
  }
  t.same(await swapped('member-e1-key.pem'), ['error e1: A private key does not fit its certificate'])
  t.same(await swapped('member-e1.pem', 'member-e1-key.pem'), ['error e1: A certificate is from another CA'])
  t.same(await swapped('ca.pem'), ["error e1: The CA of etcd's peers is not the one that the rest of the cluster has"])
})
