// The scenarios of recover-etcd-quorum and replace-etcd-member, on three control planes.
import { inventory, move, on, spoilLab, until } from '../lab/lab.ts'
import { doctor } from './doctoring.ts'
import {
  assertWhole,
  callEtcd,
  cutPower,
  DAMAGE,
  DATA,
  destroy,
  etcdctl,
  isOnDisk,
  letStart,
  run,
  startWriter,
  succeed,
  votersOn,
  write,
  written,
} from './recovering.ts'
import { faultyRuntime, strikeUntilDone } from './striking.ts'

export const PLANES = ['cp1', 'cp2', 'cp3']

async function assertKept(t, prefix: string, acknowledged: string[]) {
  const found = await written(prefix)
  t.same(
    acknowledged.filter((name) => !found.includes(name)),
    [],
    `none of ${acknowledged.length} acknowledged writes is lost`,
  )
}

/** A member has to start, and to fail, before its log tells why. */
async function assertAdvice(t, message: RegExp, command: RegExp) {
  const finding = await until(
    async () => (await doctor('--only', 'etcd-data,etcd-members')).findings.find((each) => message.test(each.message)),
    60,
  )
  t.match(finding.fix, command, `doctor says: ${finding.message}`)
}

/** cp1 falls behind first, so that every write needs cp3. Then cp2 and cp3 lose power in the middle of writing. */
async function loseQuorum(prefix: string): Promise<string[]> {
  await cutPower('cp1')
  const writer = await startWriter('cp2', prefix)
  await writer.write(30)
  await Promise.all(['cp2', 'cp3'].map(cutPower))
  return writer.stop()
}

async function destroyTwo(): Promise<void> {
  await Promise.all([on('cp1', DAMAGE.wiped), on('cp2', DAMAGE.log)])
  // cp1 stays down, or cp3 might fill it again and have a quorum.
  await Promise.all(['cp2', 'cp3'].map(letStart))
}

/** Gives the id of cp3's member. Only the present leader obeys. */
async function letThirdLead(): Promise<string> {
  const [, id] = (await votersOn('cp3'))[2].split(' ')
  await Promise.allSettled(['cp1', 'cp2'].map((host) => etcdctl(host, `move-leader ${id}`)))
  return id
}

export async function revives(t) {
  const acknowledged = await loseQuorum('revived')
  await on('cp2', DAMAGE.database)
  const text = await succeed(t, 'recover-etcd-quorum')
  t.match(text, /The members on cp1, cp3 have sound data/)
  t.notMatch(text, /set force-new-cluster/)
  await assertKept(t, 'revived', acknowledged)
  await assertWhole(t, PLANES)
}

export async function forces(t) {
  const acknowledged = await loseQuorum('forced')
  await destroyTwo()
  await assertAdvice(t, /log is damaged/, /run recover-etcd-quorum -i \S+$/)
  t.match(await succeed(t, 'recover-etcd-quorum'), /The freshest is on cp3/)
  await assertKept(t, 'forced', acknowledged)
  await assertWhole(t, PLANES)
  t.match(await succeed(t, 'recover-etcd-quorum'), /Plan: nothing to change/)
}

export async function replaces(t) {
  const [before, writer] = [await votersOn('cp3'), await startWriter('cp3', 'replaced')]
  await destroy('cp2', 'database')
  await assertAdvice(t, /database is damaged/, /run replace-etcd-member .*--limit cp2$/)
  t.match(await run('replace-etcd-member', '--limit', 'cp1'), { status: 1, text: /etcd adds no member until/ })
  t.match(await succeed(t, 'replace-etcd-member', '--limit', 'cp2'), /since its database is damaged/)
  await writer.write(5)
  await assertKept(t, 'replaced', await writer.stop())
  t.same(
    (await votersOn('cp3')).map((member, at) => member === before[at]),
    [true, false, true],
    'only that member is new',
  )
  await assertWhole(t, PLANES)
  t.match(await on('cp2', `ls ${DATA}`), /member\.before-/, 'its old data is set aside')
  t.match(await succeed(t, 'replace-etcd-member', '--limit', 'cp2'), /Plan: nothing to change/)

  await until(() => etcdctl('cp3', 'member add stuck --learner --peer-urls=https://10.213.0.77:2380'))
  t.match(await run('replace-etcd-member', '-e', 'remove_members=cp1'), { status: 1, text: /is a healthy voter/ })
  await succeed(t, 'replace-etcd-member', '-e', 'remove_members=10.213.0.77')
  await assertWhole(t, PLANES)
}

export async function replacesCorruptMember(t) {
  const id = await letThirdLead()
  await callEtcd('cp1', 'maintenance/alarm', {
    action: 'ACTIVATE',
    alarm: 'CORRUPT',
    memberID: String(BigInt(`0x${id}`)),
  })
  await assertAdvice(t, /alarm CORRUPT/, /run replace-etcd-member .*--limit cp3$/)
  await succeed(t, 'replace-etcd-member', '--limit', 'cp3')
  t.equal(await etcdctl('cp1', 'alarm list'), '')
  await assertWhole(t, PLANES)
}

/** kubeadm's first member names only itself, so without its data it founds a cluster of its own. */
export async function replacesWipedFirstMember(t) {
  const kept = await write('cp3', 'wiped')
  // A new leader would not know how far it had come, and would quietly send it all the data again.
  await letThirdLead()
  await destroy('cp1', 'wiped')
  await assertAdvice(t, /has lost its data/, /run replace-etcd-member .*--limit cp1$/)
  await succeed(t, 'replace-etcd-member', '--limit', 'cp1')
  t.same(await written('wiped'), kept)
  await assertWhole(t, PLANES)
}

export async function convergesAfterStrikes(t) {
  const runtime = await faultyRuntime([...PLANES, 'w1'])
  const command = (...words) => ['run', ...words, '-i', inventory, '--yes', '--json', ...runtime]
  const acknowledged = await loseQuorum('struck')
  await destroyTwo()
  const afterStrike = async () => t.ok(await isOnDisk(['cp3'], acknowledged.at(-1)), 'the survivor has its data')
  await strikeUntilDone(t, command('recover-etcd-quorum'), {
    hosts: PLANES,
    strikes: 7,
    stride: 7,
    fatal: true,
    afterStrike,
  })
  await assertKept(t, 'struck', acknowledged)
  await assertWhole(t, PLANES)

  await destroy('cp2', 'log')
  await strikeUntilDone(t, command('replace-etcd-member', '--limit', 'cp2'), {
    hosts: PLANES,
    strikes: 4,
    stride: 5,
    fatal: true,
    afterStrike,
  })
  await assertKept(t, 'struck', acknowledged)
  await assertWhole(t, PLANES)
}

/** It spoils the lab. */
export async function goesOnWithoutLostHosts(t) {
  spoilLab()
  const acknowledged = await loseQuorum('alone')
  await move('cp2', '10.213.0.202')
  await on('cp1', DAMAGE.log)
  t.match(await run('recover-etcd-quorum'), { status: 1, text: /is out of reach[^]*-e lost_members=cp2/ })
  await succeed(t, 'recover-etcd-quorum', '-e', 'lost_members=cp2')
  await assertKept(t, 'alone', acknowledged)
  await assertWhole(t, ['cp1', 'cp3'])
}
