import t from 'tap'
import { findEtcd } from '../../../agent/cluster/local-etcd.ts'
import { CHECK_IDS } from '../../../controller/doctor/finding.ts'
import { judge } from '../../../controller/doctor/judge.ts'
import { hostWith } from '../../agent/cluster/fake-cluster.ts'
import { startAgent } from '../../support/agent.ts'
import * as layouts from '../../support/sample-layouts.ts'
import { ETCD_HOSTS, ETCD_SSL, PLANES, VIP } from '../../support/sample-layouts.ts'

const ADDRESSES = { ...PLANES, ...ETCD_HOSTS, w1: '192.0.2.21', lb: '192.0.2.41' }
const ALL_SECTIONS = ['addresses', 'pki', 'manifests', 'etcd', 'storage', 'services', 'system', 'pods']
const set = Object.assign

async function read(host, files) {
  const machine = await hostWith(t, files)
  const agent = startAgent({ root: machine.root })
  const { result } = await agent.task('node_health', { sections: ALL_SECTIONS }, { check: true })
  const { runs, flags, peerUrls, dataDir } = findEtcd(machine) ?? {}
  const member = runs && { runs, name: flags.name, peerUrls, dataDir }
  await agent.close()
  return { ...result, host, member, wanted: [], clockAhead: 0, held: ['127.0.0.1', ADDRESSES[host]] }
}

/** What the agent reads from the files, and a sound answer for each section that it wanted a running host for. */
async function running(trees) {
  const hosts = await Promise.all(Object.entries(trees).map(([host, files]) => read(host, files)))
  const members = hosts.flatMap(({ host, member: etcd }, index) => {
    const clientUrls = [`https://${ADDRESSES[host]}:2379`]
    return etcd
      ? { id: `${index + 10}`, name: etcd.name, peerUrls: etcd.peerUrls, clientUrls, health: true, answers: true }
      : []
  })
  const nodes = hosts
    .filter(({ role }) => /plane|worker/.test(role))
    .map(({ name }) => ({ name, addresses: [ADDRESSES[name]], podRanges: [] }))
  return hosts.map(({ member: etcd, missing, ...node }, index) => {
    for (const server of [node.addresses.servers, node.addresses.backends, node.addresses.etcdServers].flat(2))
      server.answers = true
    const isUnit = etcd?.runs === 'unit'
    const status = { memberId: `${index + 10}`, clusterId: '7', leader: '10' }
    const sound = {
      etcd: {
        ...etcd,
        health: true,
        milliseconds: 9,
        service: isUnit ? 'etcd' : undefined,
        status,
        members,
        alarms: [],
      },
      storage:
        node.addresses.etcdServers.length === 0
          ? []
          : [{ urls: members.flatMap(({ clientUrls }) => clientUrls), override: false, members, alarms: [] }],
      services: [{ name: isUnit ? 'etcd' : 'haproxy', isEtcd: isUnit, state: 'active (running)', disks: [] }],
      pods: [],
      // A host of etcd has no pods to forward for.
      system: {
        kubelet: 'active',
        runtime: { service: 'containerd', health: true },
        swap: [],
        forwarding: node.role !== 'etcd',
        cgroupDrivers: {},
        disks: [],
      },
    }
    const ofPlane = node.role === 'control-plane' && {
      api: { health: true, milliseconds: 9 },
      cluster: { nodes, servers: [], caKeyIds: [], cnis: [], leases: [] },
    }
    return {
      ...node,
      ...Object.fromEntries(Object.keys(missing).map((name) => [name, sound[name]])),
      ...ofPlane,
      missing: {},
    }
  })
}

const oneOfEach = ({ cp2: _, cp3: __, ...others }) => others
const trees = {
  spray: layouts.kubespray(),
  apart: layouts.kubespray({ members: ETCD_HOSTS }),
  vip: layouts.behindVip(),
}
const CLUSTERS = {
  spray: await running(trees.spray),
  apart: await running(trees.apart),
  vip: await running(trees.vip),
  external: await running(layouts.externalEtcd()),
  balanced: await running(oneOfEach(layouts.behindVip({ apart: true }))),
  kubeKey: await running(oneOfEach(layouts.kubeKey(4))),
  sealos: await running(oneOfEach(layouts.sealos())),
}

function diagnose(kind, plant) {
  const hosts = Object.fromEntries(structuredClone(CLUSTERS[kind]).map((node) => [node.host, node]))
  plant(hosts)
  const { findings, unchecked } = judge(Object.values(hosts), () => [...CHECK_IDS], { flags: [] })
  const roots = findings.filter(({ causedBy }) => !causedBy)
  const causes = roots.map(
    ({ severity, host, message, fix }) => `${severity} ${host}: ${message}${fix ? ` → ${fix.slice(9)}` : ''}`,
  )
  return { roots, causes, unchecked }
}

/** Every view shares its members. */
const memberOf = ({ cp1 }, name) => (cp1.etcd ?? cp1.storage[0]).members.find((each) => each.name === name)
const certificate = (node, ending) => node.pki.certificates.find(({ path }) => path.endsWith(ending))
const leaveOut = (hosts, names) => Object.keys(names).forEach((name) => delete hosts[name])
function stopUnit(node) {
  set(node.etcd, { status: undefined, health: 'refused', members: [] })
  node.services[0].state = 'failed (failed)'
}
function raise(hosts, alarm) {
  for (const { etcd, storage = [], api = {} } of Object.values(hosts)) {
    for (const view of [etcd ?? [], storage].flat()) {
      view.alarms = [alarm]
      for (const each of [view, api, ...view.members]) each.health = 'ALARM'
    }
  }
}

for (const kind of Object.keys(CLUSTERS))
  t.same(
    diagnose(kind, () => {}),
    { roots: [], causes: [], unchecked: [] },
    `a healthy ${kind}`,
  )

t.test('a host is asked only about what it runs', async (t) => {
  const sections = (kind, host) =>
    ALL_SECTIONS.filter((name) => CLUSTERS[kind].find((each) => each.host === host)[name])
  t.same(sections('apart', 'e1'), ['addresses', 'pki', 'etcd', 'services'])
  t.same(sections('external', 'e1'), ['addresses', 'pki', 'manifests', 'etcd', 'services', 'system', 'pods'])
  t.same(sections('balanced', 'lb'), ['addresses', 'services'])
})

// The cluster, the fault, and each cause that doctor is to name.
const CASES = {
  'a unit has failed': [
    'spray',
    (hosts) => (stopUnit(hosts.cp3), set(memberOf(hosts, 'etcd3'), { health: 'refused', answers: false })),
    "error cp3: An etcd member is down → exec cp3 -b -m systemd -a 'name=etcd state=started'",
  ],
  'a member outside the inventory is dead': [
    'apart',
    (hosts) => (leaveOut(hosts, ETCD_HOSTS), set(memberOf(hosts, 'etcd2'), { health: 'refused', answers: false })),
    'error cp1: The etcd member etcd2 is dead',
  ],
  'two of them explain the third, and every API server': [
    'apart',
    (hosts) => {
      leaveOut(hosts, ETCD_HOSTS)
      for (const name of ['etcd1', 'etcd2', 'etcd3'])
        set(memberOf(hosts, name), { health: 'no', answers: name === 'etcd1' })
      hosts.cp1.api.health = hosts.cp2.api.health = '500'
    },
    'error cp1: The etcd member etcd2 is dead',
    'error cp1: The etcd member etcd3 is dead',
  ],
  'an API server is cut off from etcd': [
    'external',
    ({ cp2 }) => (set(cp2.storage[0], { members: [], fault: 'timed out' }), (cp2.api.health = '500')),
    'error cp2: The API server reaches no member of etcd',
  ],
  'a cluster for events is no split': [
    'apart',
    ({ cp1, e3 }) => {
      const members = [{ id: '99', name: 'events', peerUrls: e3.etcd.peerUrls, health: true }]
      set(e3.etcd, { members, status: { memberId: '99', clusterId: '8', leader: '99' } })
      cp1.storage.push({ override: true, members, alarms: [] })
    },
  ],
  'a learner was never promoted, and no API server uses it': [
    'apart',
    (hosts) => (set(memberOf(hosts, 'etcd3'), { learner: true, clientUrls: [] }), (hosts.e3.etcd.members = [])),
    'warning e3: The etcd member etcd3 is still a learner',
  ],
  'in --etcd-servers, it explains any API server': [
    'spray',
    (hosts) => ((memberOf(hosts, 'etcd3').learner = true), (hosts.cp1.api.health = '500')),
    'error cp3: The etcd member etcd3 is still a learner',
  ],
  'it explains the API server that has no other member': [
    'vip',
    (hosts) => ((memberOf(hosts, 'cp3').learner = true), (hosts.cp3.api.health = '500')),
    'error cp3: The etcd member cp3 is still a learner',
  ],
  'it is no voter, so two of the three are needed': [
    'apart',
    (hosts) => (
      (memberOf(hosts, 'etcd3').learner = true),
      delete hosts.e3,
      (hosts.e2.kernel = { running: '6.1', newest: '6.2' })
    ),
    'error e1: The etcd member etcd3 is still a learner',
    'warning e2: A newer kernel waits for a reboot → run reboot-for-kernel --limit e2 -e allow_downtime=true',
  ],
  "the disk under a unit's data is full": [
    'apart',
    ({ e1 }) => (stopUnit(e1), e1.services[0].disks.push({ path: '/var/lib/etcd', freeSpace: 0, freeInodes: 1 })),
    'error e1: A disk is full',
  ],
  "a unit's certificate has expired": [
    'apart',
    ({ e2 }) => (stopUnit(e2), (certificate(e2, 'member-e2.pem').notAfter = 0)),
    'error e2: Certificates have expired → run renew-certs',
  ],
  "so has the API server's for it": [
    'apart',
    ({ cp1 }) => (certificate(cp1, 'node-cp1.pem').notAfter = 0),
    'error cp1: Certificates have expired → run renew-certs',
  ],
  "a unit's certificate lacks its address": [
    'spray',
    ({ cp2 }) => (certificate(cp2, 'member-cp2.pem').names = ['localhost']),
    'error cp2: The certificate of etcd lacks 192.0.2.12 → run change-node-ip',
  ],
  'a host of etcd has moved': [
    'apart',
    ({ e1 }) => stopUnit(set(e1, { held: ['192.0.2.50'] })),
    'error e1: e1 no longer holds 192.0.2.31 → run change-node-ip',
  ],
  '--etcd-servers names a former member': [
    'apart',
    ({ cp1 }) => set(cp1.addresses.etcdServers[0], { address: '192.0.2.99', answers: false }),
    'warning cp1: etcd is sought at 192.0.2.99, where no member is',
  ],
  'one backend is stale': [
    'spray',
    ({ w1 }) => set(w1.addresses.backends[0][0], { address: '192.0.2.99', answers: false }),
    'warning w1: A balancer leads to 192.0.2.99, which no control plane holds',
  ],
  'all are, which explains the Node': [
    'spray',
    ({ w1, cp1 }) => {
      for (const each of w1.addresses.backends[0]) set(each, { address: '192.0.2.99', answers: false })
      cp1.cluster.nodes.at(-1).notReady = 'silent'
    },
    'error w1: A balancer leads to 192.0.2.99, which no control plane holds',
  ],
  'a backend that is only down, and left out of the run, is not stale': [
    'spray',
    (hosts) => (delete hosts.cp3, (hosts.w1.addresses.backends[0][2].answers = false)),
  ],
  'a balancer that is down explains the silent VIP': [
    'balanced',
    ({ lb, w1 }) => ((lb.services[0].state = 'failed (failed)'), (w1.addresses.servers[0].answers = false)),
    "error lb: haproxy is down → exec lb -b -m systemd -a 'name=haproxy state=restarted'",
  ],
  'the holder of the VIP needs it in its certificate too': [
    'vip',
    ({ cp1 }) => (cp1.held.push(VIP), (certificate(cp1, 'apiserver.crt').names = [PLANES.cp1])),
    `error cp1: The certificate of kube-apiserver lacks ${VIP} → run add-cert-sans -e sans=${VIP}`,
  ],
  'a Node that has the VIP for an address has lost nothing': [
    'vip',
    ({ cp1 }) => cp1.cluster.nodes[1].addresses.push(VIP),
  ],
  'two hosts hold the VIP': [
    'vip',
    ({ cp1, cp2 }) => [cp1, cp2].forEach(({ held }) => held.push(VIP)),
    `warning cp1: Several hosts hold the VIP ${VIP}`,
    `warning cp2: Several hosts hold the VIP ${VIP}`,
  ],
}

for (const [name, [kind, plant, ...expected]] of Object.entries(CASES)) {
  const { causes, unchecked } = diagnose(kind, plant)
  t.same([causes, unchecked], [expected, []], name)
}

t.test('a move names every place that has the old address', async (t) => {
  const [{ evidence }] = diagnose('spray', ({ cp2 }) => (cp2.held = ['192.0.2.50'])).roots
  for (const place of [
    '/etc/etcd.env',
    '/etc/nginx/nginx.conf on w1',
    "kube-apiserver's --etcd-servers on cp1, cp2, cp3",
  ])
    t.ok(evidence.includes(`${place} names ${PLANES.cp2}`), place)
})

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

t.test('the advice for a CORRUPT alarm fits the member', async (t) => {
  const adviceFor = (kind, memberId, without = {}) => {
    const { roots, causes } = diagnose(
      kind,
      (hosts) => (leaveOut(hosts, without), raise(hosts, { memberId, alarm: 'CORRUPT' })),
    )
    t.match([causes.length, causes[0]], [1, /etcd has raised the alarm CORRUPT$/], 'it is the only cause')
    return roots[0].advice
  }
  t.match(adviceFor('vip', '11'), 'run reset-and-rejoin with `--limit cp2`')
  t.match(
    adviceFor('spray', '11'),
    /by hand.*member remove b`.*alarm disarm.*On cp2, stop the unit etcd.*\/var\/lib\/etcd\/member.*add etcd2 --peer-urls=https:\/\/192.0.2.12:2380`/,
  )
  t.match(adviceFor('external', '13', ETCD_HOSTS), /by hand.*On its host/)
  t.match(adviceFor('vip', '99'), /^That member has left.*alarm disarm/)
  t.match(adviceFor('vip', undefined), /hashkv.*member remove ID.*alarm disarm.*reset-and-rejoin/)
  t.match(adviceFor('spray', undefined), /hashkv.*member remove ID.*alarm disarm.*member add NAME/)
  t.match(adviceFor('sealos', '10'), /from a snapshot/, 'the only member')
})
