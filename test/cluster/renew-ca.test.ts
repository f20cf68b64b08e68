// A cluster whose CAs have expired, together with all that those had issued to the kubelets.
import t from 'tap'
import { ensureLab, inventory, kubectl, nodemend, on, spoilLab, tryOn, until } from '../lab/lab.ts'
import { becomesClean } from './doctoring.ts'
import { assertRenewed, copiesOf, expireCas, fixture, PKI, restartAll, systemPods } from './expired-cas.ts'
import { LONG } from './long.ts'
import { moveHosts, plantWitnesses, reboot, repair, witnesses } from './moving.ts'
import { faultyRuntime, strikeUntilDone } from './striking.ts'

const CAS = [`${PKI}/ca.crt`, `${PKI}/front-proxy-ca.crt`, `${PKI}/etcd/ca.crt`]
const HOSTS = ['cp1', 'w1', 'w2']
const RUN = ['run', 'renew-ca', '-i', inventory, '--yes', '--json']

await ensureLab('single')
spoilLab()
await moveHosts({})

await t.test('doctor names the expired CAs, and its command brings the cluster back', async (t) => {
  const uids = await plantWitnesses()
  const [keys, pods] = [await keyHashes(), await systemPods()]
  await expireCas(HOSTS, CAS)
  await on('cp1', 'bash', {
    input: `CA_KEY='${await on('cp1', `cat ${PKI}/ca.key`)}'\n${fixture('expire-certificates.sh')}`,
  })
  await Promise.all(['cp1', 'w1'].map(reboot))
  t.not((await tryOn('cp1', 'kubectl --request-timeout=3s get nodes')).status, 0, 'the cluster is dead')

  const { stdout: report } = await nodemend(['doctor', '-i', inventory])
  t.match(report, /A CA has expired[^]*nodemend run renew-ca /)
  t.notMatch(report, 'run renew-certs')

  const { stdout } = await repair(t, 'renew-ca', '--diff')
  t.notMatch(stdout, 'PRIVATE KEY')
  t.match(stdout, /still be in the memory of 1 other pod: default\/witness/, 'what is left is named')
  t.same([await keyHashes(), await witnesses()], [keys, uids], 'the keys and the workloads are the same')
  await assertRenewed(t, HOSTS, CAS, pods)
  await becomesClean(t)
})

await t.test('valid CAs are renewed, and a rollback restores them', async (t) => {
  const before = await copiesOf(HOSTS, CAS)
  t.match(await nodemend([...RUN, '-e', 'ca_valid_days=5000']), { status: 0 })
  t.notSame(await copiesOf(HOSTS, CAS), before)
  t.match(await nodemend(['rollback', 'last', '--yes']), { status: 0 })
  t.same(await copiesOf(HOSTS, CAS), before)
  await until(() => kubectl('-n', 'kube-system', 'logs', '--tail=1', '-l', 'k8s-app=kube-proxy'))
})

await t.test('killed at seeded points and run again, it converges', LONG, async (t) => {
  const runtime = await faultyRuntime(HOSTS)
  const pods = await systemPods()
  await expireCas(HOSTS, CAS)
  await restartAll(HOSTS)

  await strikeUntilDone(t, [...RUN, ...runtime], { hosts: HOSTS, strikes: 3, stride: 12, fatal: true })
  await assertRenewed(t, HOSTS, CAS, pods)
})

function keyHashes() {
  return on('cp1', `cd ${PKI} && sha256sum ca.key front-proxy-ca.key etcd/ca.key sa.key`)
}
