import { copyFileSync, statSync, truncateSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { add, ensureLab, kubectl, on, scratch, spoilLab, until, writeInventory } from '../lab/lab.ts'
import { LONG } from './long.ts'
import { deleteHost } from './rebuilding.ts'
import { assertWhole, backUp, DATA, destroy, etcdctl, run, succeed, write, written } from './recovering.ts'
import { restoresAndRollsBack, restoresDespiteStrikes } from './restoring.ts'

const MANIFEST = '/etc/kubernetes/manifests/kube-apiserver.yaml'
const KEYS = '/etc/kubernetes/pki/encryption.yaml'
const processes = () => on('cp1', 'pidof etcd kube-apiserver')

function keysFile(secret: string): string {
  const providers = [
    { aescbc: { keys: [{ name: 'key1', secret: Buffer.from(secret.repeat(32)).toString('base64') }] } },
    { identity: {} },
  ]
  return JSON.stringify({
    apiVersion: 'apiserver.config.k8s.io/v1',
    kind: 'EncryptionConfiguration',
    resources: [{ resources: ['secrets'], providers }],
  })
}

await ensureLab('single')

await t.test('a restore, and its rollback', (t) => restoresAndRollsBack(t, ['cp1']))

await t.test('what is refused before anything stops', async (t) => {
  const [whole, before] = [await backUp(t), await processes()]
  const [cut, altered] = [join(scratch, 'cut.tar'), join(scratch, 'altered.tar')]
  copyFileSync(whole, cut)
  truncateSync(cut, statSync(cut).size - 4096)
  const bytes = readFileSync(whole)
  bytes[100_000] ^= 1
  writeFileSync(altered, bytes)
  for (const path of [cut, altered])
    t.match(await run('restore-etcd', '-e', `backup=${path}`), { status: 1, text: /is cut off or altered/ })

  // A small file system of its own. The member goes on with the folder below it.
  await on('cp1', `mount -t tmpfs -o size=64m tmpfs ${DATA}`)
  const full = await run('restore-etcd', '-e', 'backup=last').finally(() => on('cp1', `umount ${DATA}`))
  t.match(full, { status: 1, text: /cp1: The restored data needs \d+ MiB free in \/var\/lib\/etcd/ })
  t.equal(await processes(), before, 'nothing was stopped')
})

await t.test(
  'a plain snapshot, a copy on the host, and the database of a member whose log is damaged',
  LONG,
  async (t) => {
    const saved = await write('cp1', 'saved')
    await etcdctl('cp1', 'snapshot save /root/plain.db')
    const plain = join(scratch, 'plain.db')
    writeFileSync(plain, Buffer.from(await on('cp1', 'base64 -w0 /root/plain.db'), 'base64'))
    for (const backup of [plain, 'cp1:/root/plain.db']) {
      await write('cp1', 'unsaved')
      t.match(await succeed(t, 'restore-etcd', '-e', `backup=${backup}`), /plain\.db is .* old: from 2/)
      t.same([await written('saved'), await written('unsaved')], [saved, []])
    }

    const last = await write('cp1', 'last')
    await until(() =>
      on('cp1', `grep -c /default/${last.toSorted((a, b) => a.length - b.length).at(-1)} ${DATA}/member/snap/db`),
    )
    await destroy('cp1', 'log')
    const { text } = await run('recover-etcd-quorum')
    const [, own] = /`-e (backup=\S+\/db)` loses less/.exec(text.replace(/\s+/g, ' '))
    await succeed(t, 'restore-etcd', '-e', own)
    t.same(await written('last'), last)
  },
)

await t.test('killed at seeded points', LONG, (t) => restoresDespiteStrikes(t, ['cp1']))

await t.test('a control plane is deleted, and rebuilt on a spare host', LONG, async (t) => {
  spoilLab()
  await on('cp1', `cat > ${KEYS}`, { input: keysFile('a') })
  await on('cp1', `sed -i '/- kube-apiserver$/a\\    - --encryption-provider-config=${KEYS}' ${MANIFEST}`)
  await until(() => on('cp1', 'pgrep -f [e]ncryption-provider-config && curl -fsk https://127.0.0.1:6443/readyz'))
  await kubectl('create', 'secret', 'generic', 'vital', '--from-literal=word=swordfish')
  t.match(
    await etcdctl('cp1', 'get /registry/secrets/default/vital | grep -ao k8s:enc:[a-z0-9:]*'),
    /k8s:enc:aescbc:v1:key1/,
  )
  const identity = join(scratch, 'identity')
  const age = await import('age-encryption')
  writeFileSync(identity, await age.generateIdentity())
  await backUp(t, '-e', `backup_recipient=${await age.identityToRecipient(readFileSync(identity, 'utf8'))}`)
  const restore = ['-e', 'backup=last', '-e', `backup_identity=${identity}`]

  await on('cp1', `cat > ${KEYS}`, { input: keysFile('b') })
  t.match(await run('restore-etcd', ...restore), { status: 1, text: /encrypted with the aescbc key key1/ })

  const workerPods = () =>
    on('w1', 'cat /proc/sys/kernel/random/boot_id; sha256sum /var/lib/kubelet/pki/kubelet-client-current.pem')
  const before = await workerPods()
  let lost = 'cp1'
  for (const [spare, address] of [
    ['cp8', '10.213.0.11'],
    ['cp9', '10.213.0.19'],
  ]) {
    await deleteHost(lost)
    await add(spare, address)
    const hosts = await writeInventory([spare, 'w1', 'w2'])
    t.match(
      await succeed(t, 'restore-etcd', '-i', hosts, ...restore),
      new RegExp(`${spare} becomes the control plane cp1`),
    )
    t.equal(await kubectl('get', 'secret', 'vital', '-o', 'go-template={{.data.word | base64decode}}'), 'swordfish')
    t.match(
      await kubectl('get', 'nodes', '-o', 'wide'),
      new RegExp(`cp1 +Ready .* ${address} .*\\nw1 +Ready .*\\nw2 +Ready`),
    )
    t.match(await kubectl('-n', 'kube-system', 'logs', '--tail=1', '-l', 'k8s-app=kube-proxy'), /./)
    await assertWhole(t, [spare])
    lost = spare
  }
  t.equal(await workerPods(), before, 'the workers were not reset')
})
