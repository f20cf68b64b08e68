// What doctor and topology must say about the labs spray and vip. Each check needs a healthy lab, and leaves one.
import { inventory, nodemend, on, until } from '../lab/lab.ts'
import { becomesClean, doctor, runFix, showDoctor } from './doctoring.ts'

const PLANES = { cp1: '10.213.0.11', cp2: '10.213.0.12', cp3: '10.213.0.13' }
const ADDRESSES = Object.values(PLANES)
const VIP = '10.213.0.100'
const ETCD_MANIFEST = '/etc/kubernetes/manifests/etcd.yaml'

export async function doctorIsSilent(t): Promise<void> {
  t.same((await becomesClean(t)).findings, [], 'nor is there a note')
}

export async function sprayTopologyIsRight(t): Promise<void> {
  const { text, hosts, etcd } = await topology(t, ['etcd1', 'etcd2', 'etcd3'])
  t.equal(etcd.layout, 'units')
  t.has(hosts.cp2, { etcd: { runs: 'unit' }, routes: [{ way: 'loopback' }], installers: [{ name: 'kubespray' }] })
  t.same(
    [hosts.cp2.roles, hosts.w1.roles],
    [
      ['control-plane', 'etcd'],
      ['worker', 'balancer'],
    ],
  )
  t.has(hosts.w1.routes, [{ endpoint: 'localhost:6443', way: 'local-balancer', leadsTo: ADDRESSES }])
  t.match(text, /^etcd · systemd units · 3 voters$/m)
  t.match(text, /localhost:6443 in kubelet.conf: nginx on the host itself$/m)
}

export async function vipTopologyIsRight(t): Promise<void> {
  const { text, hosts, etcd } = await topology(t, Object.keys(PLANES))
  t.equal(etcd.layout, 'stacked')
  t.same([hosts.cp1.roles, hosts.w1.roles], [['control-plane', 'etcd', 'balancer'], ['worker']])
  const route = { endpoint: `${VIP}:8443`, way: 'vip', vip: { program: 'keepalived' }, leadsTo: ADDRESSES }
  // A control plane's kubelet may use its own API server, so admin.conf's route comes last.
  for (const host of ['cp1', 'w1']) t.has(hosts[host].routes.at(-1), route, host)
  t.match(text, /^etcd · static pods on the control planes · 3 voters$/m)
  t.match(text, /8443 in \w+\.conf: a VIP of keepalived, then haproxy$/m)
}

/** For spray. */
export async function doctorNamesStoppedUnit(t): Promise<void> {
  await on('cp3', 'systemctl stop etcd')
  const finding = await findsMemberDown(t)
  t.match(finding.evidence, ['it is the member etcd3', /^its unit is (?:inactive|failed)/])
  t.ok((await doctor('--limit', 'cp1')).find('etcd-members', /member etcd3 is dead$/), 'also from another host')
  await runFix(t, finding)
  await becomesClean(t)
}

/** For vip. */
export async function doctorNamesStoppedPod(t): Promise<void> {
  await on(
    'cp3',
    `cp -p ${ETCD_MANIFEST} /root/etcd.yaml; sed -i 's/^    - etcd$/&\\n    - --no-such-flag/' ${ETCD_MANIFEST}`,
  )
  await findsMemberDown(t)
  await on('cp3', `cp /root/etcd.yaml ${ETCD_MANIFEST}`)
  await until(async () => (await doctor()).status === 0, 240)
}

/** For vip. */
export async function doctorNamesStoppedBalancer(t): Promise<void> {
  await on('cp2', 'systemctl stop haproxy')
  const seen = await showDoctor(t)
  t.same(seen.causes, ['node-prereqs cp2'])
  await runFix(t, seen.find('node-prereqs', /^haproxy is down/))
  await becomesClean(t)
}

async function findsMemberDown(t) {
  const isSettled = async () => {
    const seen = await doctor()
    return seen.find('etcd-members', /is down/) && seen.causes.length === 1
  }
  await until(isSettled, 90).catch(() => undefined)
  const seen = await showDoctor(t)
  t.same([seen.status, seen.causes], [2, ['etcd-members cp3']])
  return seen.find('etcd-members', /is down/)
}

async function topology(t, memberNames: string[]) {
  const printed = await nodemend(['topology', '-i', inventory])
  t.comment(printed.stdout)
  const { status, stdout } = await nodemend(['topology', '-i', inventory, '--json'])
  const found = JSON.parse(stdout)
  t.same([printed.status, status, found.format, found.unverified, found.etcd.length], [0, 0, 1, [], 1])
  t.same(
    found.hosts.map(({ host, addresses }) => [host, addresses]),
    Object.entries({ ...PLANES, w1: '10.213.0.21' }).map(([host, address]) => [host, [address]]),
  )
  t.same(
    found.etcd[0].members.map(({ name, host, learner, health }) => [name, host, learner, health]),
    Object.keys(PLANES).map((host, index) => [memberNames[index], host, false, true]),
  )
  const hosts = Object.fromEntries(found.hosts.map((each) => [each.host, each]))
  return { text: printed.stdout, hosts, etcd: found.etcd[0] }
}
