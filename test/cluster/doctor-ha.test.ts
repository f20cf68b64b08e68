import t from 'tap'
import { ensureLab, inventory, nodemend, on, spoilLab, until } from '../lab/lab.ts'
import { becomesClean, doctor, ETCDCTL, NEW_TOKEN_KEY, PKI, runFix, setPeerUrl, showDoctor } from './doctoring.ts'

await ensureLab('ha')
spoilLab()

const processes = (name) => Promise.all(['cp1', 'cp2', 'cp3'].map((host) => on(host, `pidof ${name}`)))
const restart = (...args) => nodemend(['run', 'restart-control-plane', '-i', inventory, '--yes', ...args])

t.test('a healthy cluster is clean', (t) => becomesClean(t))

t.test('a control plane with keys of its own, an orphaned member and an old peer URL', async (t) => {
  await on(
    'cp3',
    `cp -a ${PKI} /root/pki; ${NEW_TOKEN_KEY}; rm front-proxy-*
     kubeadm init phase certs front-proxy-ca --kubernetes-version $(kubeadm version -o short)`,
  )
  await setPeerUrl('cp2', 'https://10.213.0.98:2380')
  const added = await on('cp1', `${ETCDCTL} member add gone --learner --peer-urls https://10.213.0.97:2380`)
  const [, id] = /Member +(\w+) added/.exec(added)

  const seen = await showDoctor(t)
  t.same(seen.causes, ['etcd-members cp1', 'etcd-members cp2', 'pki-mismatch cp3', 'pki-missing cp3'])
  t.notOk(seen.find('pki-missing').fix, 'nothing is to be signed with the wrong CA')
  t.ok(seen.find('pki-mismatch', /service-account key differs/))
  t.ok(seen.find('pki-mismatch', /front-proxy-ca.crt/))
  t.match(seen.find('etcd-members', /is dead/).fix, new RegExp(`run replace-etcd-member .* -e remove_members=${id}$`))

  const before = await processes('etcd')
  t.match(await restart('-e', 'components=etcd'), { status: 1, stdout: /cannot safely lose this member/ })
  t.same(await processes('etcd'), before, 'nothing is restarted while a member is dead')

  await on('cp1', `${ETCDCTL} member remove ${id}`)
  await on('cp3', `cp -a /root/pki/. ${PKI}`)
  await runFix(t, seen.find('etcd-members', /peer URL/))
  await becomesClean(t)
})

t.test('restart-control-plane restarts the named components, and no other', async (t) => {
  const names = ['etcd', 'kube-apiserver', 'kube-proxy']
  const before = await Promise.all(names.map(processes))
  const { status, stdout, stderr } = await restart('-e', 'components=apiserver,etcd', '--limit', 'cp2,cp3')
  if (!t.equal(status, 0)) t.comment(stdout + stderr)
  const after = await Promise.all(names.map(processes))
  t.same(
    after.map((pids, row) => pids.map((pid, column) => pid !== before[row][column])),
    [
      [false, true, true],
      [false, true, true],
      [false, false, false],
    ],
  )
  await becomesClean(t)
})

t.test('no quorum', async (t) => {
  const signal = (name) => Promise.all(['cp2', 'cp3'].map((host) => on(host, `kill -${name} $(pidof etcd)`)))
  await signal('STOP')
  t.teardown(() => signal('CONT'))
  await until(async () => (await doctor('--only', 'etcd-members')).find('etcd-members', /no quorum/), 30)
  t.same((await showDoctor(t)).causes, ['etcd-members cp2', 'etcd-members cp3'], 'the silent members are the cause')
})
