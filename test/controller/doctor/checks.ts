import t from 'tap'
import { CHECKS } from '../../../controller/doctor/checks/index.ts'
import { causesOf, KNOWN_ERRORS, recognise } from '../../../controller/doctor/explain.ts'
import { CHECK_IDS } from '../../../controller/doctor/finding.ts'
import { judge } from '../../../controller/doctor/judge.ts'
import { NO_RUNS } from '../../../controller/doctor/own-runs.ts'
import { planTreatment } from '../../../controller/doctor/treatment.ts'
import { startAgent } from '../../support/agent.ts'
import { writeSampleCluster } from '../../support/sample-cluster.ts'
import { scratch } from '../../support/tree.ts'

const DAY = 86_400_000
const PLANES = { cp1: '192.0.2.11', cp2: '192.0.2.12', cp3: '192.0.2.13' }
const ADDRESSES = { ...PLANES, w1: '192.0.2.21' }
const COMPONENTS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler']
const peerUrls = (address) => [`https://${address}:2380`]
const bridged = (name, network, subnet) => ({ name, network, plugin: 'bridge', bridge: 'cni0', subnets: [subnet] })

/** What the agent reads from a sample node's files, and what a sound running node would add. */
async function healthOf([host, root], index) {
  const agent = startAgent({ root })
  const sections = ['addresses', 'pki', 'manifests', 'mountedTokens', 'proxies']
  const { result } = await agent.task('node_health', { sections }, { check: true })
  await agent.close()
  for (const server of result.addresses.servers) server.answers = true
  const node = {
    ...result,
    host,
    wanted: [],
    clockAhead: 0,
    held: ['127.0.0.1', ADDRESSES[host]],
    kubeletChanges: [],
    kernel: { running: '6.1.0-9', cgroupNamespaces: true },
    cni: { files: [bridged('20-own.conf', 'own', `10.244.${index}.0/24`)], bridges: [], pods: [], flannelRanges: [] },
    system: {
      kubelet: 'active (running)',
      runtime: { service: 'containerd', health: true },
      swap: [],
      forwarding: true,
      bridgeFiltering: true,
      cgroupDrivers: { kubelet: 'systemd', runtime: 'systemd' },
      disks: [{ path: '/var/lib/kubelet', freeSpace: 0.5, freeInodes: 0.9 }],
    },
  }
  if (!PLANES[host]) return node
  const members = Object.entries(PLANES).map(([name, at], id) => ({
    id: `${id}`,
    name,
    peerUrls: peerUrls(at),
    health: true,
  }))
  const status = { memberId: `${index}`, clusterId: '7', leader: '0' }
  const nodes = Object.entries(ADDRESSES).map(([name, at], n) => ({
    name,
    addresses: [at],
    podRanges: [`10.244.${n}.0/24`],
  }))
  return {
    ...node,
    pods: COMPONENTS.map((name) => ({ name, running: true, started: node.now - DAY, restarts: 0 })),
    api: { health: true, milliseconds: 9 },
    etcd: { health: true, milliseconds: 9, peerUrls: peerUrls(PLANES[host]), status, members, alarms: [] },
    cluster: { nodes, servers: [], caKeyIds: node.pki.trust[0].keyIds, cnis: [], leases: [] },
    webhooks: [],
  }
}

const roots = writeSampleCluster(scratch(t), { controlPlanes: PLANES, endpoint: 'api.example:6443' })
const healthy = await Promise.all(Object.entries(roots).map(healthOf))

function findingsAfter(plant, { lost = [], runs = NO_RUNS } = {}) {
  const nodes = Object.fromEntries(structuredClone(healthy).map((node) => [node.host, node]))
  plant(nodes)
  return judge(Object.values(nodes), () => [...CHECK_IDS], { flags: ['-i', 'hosts.ini'] }, { lost, runs })
}

const set = Object.assign
const certificate = (node, name) => node.pki.certificates.find(({ path }) => path.endsWith(`/${name}`))
const withoutName = (each, name) => (each.names = each.names.filter((other) => other !== name))
const hook = (fault, more) => ({ configuration: 'nginx', name: 'a.b.c', where: 'a.b.svc:443', fault, ...more })
const proxy = (answers, ...kinds) => {
  const proxied = kinds.map((what) => ({ what, where: 'there' }))
  return [{ component: 'kube-apiserver', variables: ['https_proxy'], proxy: 'p:3128', answers, proxied }]
}
const server = (address, answers) => ({ place: 'ConfigMap kube-system/kube-proxy', address, port: 6443, answers })
function takeDown(node) {
  set(node, { cluster: undefined, api: { health: 'refused' } })
  set(node.etcd, { health: 'refused', status: undefined, members: [] })
  for (const pod of node.pods.slice(0, 2)) set(pod, { running: false, difference: 'has exited with status 1' })
}
const loseLease = (node, restarts) => set(node.pods[3], { restarts, lostLease: node.now - 60_000 })
const CONTAINERD = bridged('10-containerd-net.conflist', 'containerd-net', '10.88.0.0/16')

const lockOf = (more) => ({ run: 'r1', processes: [{ pid: 7, isAgent: true }], ...more })
const lease = (expires) => [{ place: 'the Lease', holder: 'nodemend 7 on laptop for run r1', expires }]
function leaveBehind({ cp1 }, lock) {
  cp1.holdings = { lock, temporary: [{ run: 'r1', changes: ['edit node w1: cordon'] }] }
  cp1.cluster.nodes[3].cordon = { run: 'r1', onPurpose: false }
  cp1.cluster.locks = lease(cp1.now - 1)
}

// The fault, and each cause that doctor is to name: its severity, check, host and the start of its command.
const CASES = {
  'no fault': [() => {}],
  'a control plane moved, with all that follows': [
    ({ cp2 }) => takeDown(set(cp2, { held: ['192.0.2.50'] })),
    'error stale-address cp2 run change-node-ip',
  ],
  'a worker moved, and only /etc/hosts has not heard': [
    ({ w1, cp1 }) => (w1.held = cp1.cluster.nodes[3].addresses = ['192.0.2.50']),
    'warning stale-address w1 run change-node-ip',
  ],
  'a healthy API server advertises a VIP': [
    ({ cp1 }) => cp1.addresses.own.push({ place: '/m/kube-apiserver.yaml', address: '192.0.2.100' }),
  ],
  'a dead endpoint among several control planes may be a VIP': [
    ({ cp1 }) => cp1.cluster.servers.push(server('192.0.2.99', false)),
    'error stale-address cp1',
  ],
  'a worker is cut off': [({ w1 }) => (w1.addresses.servers[0].answers = false), 'error control-plane-health w1'],
  'a certificate lacks the endpoint': [
    ({ cp3 }) => withoutName(certificate(cp3, 'apiserver.crt'), 'api.example'),
    'error cert-san cp3 run add-cert-sans -e sans=api.example',
  ],
  'a wildcard covers the endpoint': [
    ({ cp3 }) => withoutName(certificate(cp3, 'apiserver.crt'), 'api.example').push('*.example'),
  ],
  "a certificate need not name another control plane's address": [
    ({ cp1 }) => cp1.cluster.servers.push(server('192.0.2.11', true)),
  ],
  'a peer certificate lacks its address': [
    ({ cp2 }) => withoutName(certificate(cp2, 'peer.crt'), '192.0.2.12'),
    'error cert-san cp2 run change-node-ip',
  ],
  'an expired certificate explains the outage': [
    ({ cp1 }) => (takeDown(cp1), (certificate(cp1, 'server.crt').notAfter = cp1.now - 1)),
    'error cert-expiry cp1 run renew-certs',
  ],
  'one that is only due does not': [
    ({ cp1 }) => (takeDown(cp1), (certificate(cp1, 'server.crt').notAfter = cp1.now + 29 * DAY)),
    'error etcd-members cp1',
    'warning cert-expiry cp1 run renew-certs',
  ],
  '31 days are enough': [({ w1 }) => (certificate(w1, 'kubelet.conf').notAfter = w1.now + 31 * DAY)],
  'a CA is never renewed': [({ w1 }) => (certificate(w1, 'ca.crt').notAfter = w1.now + DAY), 'warning cert-expiry w1'],
  "nothing checks kubelet's own certificate": [
    ({ w1 }) => (certificate(w1, 'kubelet.crt').notAfter = 0),
    'note cert-expiry w1',
  ],
  'a worker trusts another CA': [({ w1 }) => (w1.pki.trust[0].keyIds = ['other']), 'error pki-mismatch w1'],
  'a CA that is being rotated': [({ w1 }) => w1.pki.trust[0].keyIds.unshift('new')],
  "the odd etcd CA is the first host's": [({ cp1 }) => (cp1.pki.trust[1].keyIds = ['other']), 'error pki-mismatch cp1'],
  'a wrong key must not be loaded by a restart': [
    ({ cp1 }) => ((certificate(cp1, 'apiserver.crt').wrongKey = 'key'), (cp1.pods[1].difference = 'is older')),
    'error pki-mismatch cp1',
  ],
  'an odd service-account key explains the tokens': [
    ({ cp3, w1 }) => {
      cp3.pki.serviceAccount = { accepted: ['odd'], signing: [{ path: 'sa.key', keyId: 'odd' }] }
      w1.mountedTokens = [{ pod: 'a/b', keyId: 'old' }]
    },
    'error pki-mismatch cp3',
  ],
  'a stale token': [
    ({ w1 }) => (w1.mountedTokens = [{ pod: 'a/b', keyId: 'old' }]),
    'error stale-token w1 run refresh-sa-tokens',
  ],
  'a dead proxy explains the webhook': [
    ({ cp1 }) => set(cp1, { proxies: proxy(false, 'webhooks'), webhooks: [hook('proxy')] }),
    'error proxy-env cp1 run purge-proxy-env',
  ],
  'a working proxy is kept': [
    ({ cp1 }) => (cp1.proxies = proxy(true, 'kubelets')),
    'error proxy-env cp1 run purge-proxy-env -e proxy_mode=repair',
  ],
  'a working proxy with complete exemptions': [({ cp1 }) => (cp1.proxies = proxy(true)), 'note proxy-env cp1'],
  'a dead one': [({ cp1 }) => (cp1.proxies = proxy(false)), 'warning proxy-env cp1 run purge-proxy-env'],
  'hosts with one fault share a command': [
    ({ cp1, w1 }) => [cp1, w1].forEach(({ cni }) => cni.files.unshift(CONTAINERD)),
    'error cni-conflict cp1 run fix-cni-conflict --limit cp1,w1',
    'error cni-conflict w1 run fix-cni-conflict --limit cp1,w1',
  ],
  "without the API, containerd's default is not taken for the cluster's": [
    ({ w1, cp1, cp2, cp3 }) => (
      w1.cni.files.unshift(CONTAINERD),
      [cp1, cp2, cp3].forEach((each) => delete each.cluster)
    ),
    'warning cni-conflict w1',
  ],
  'a file that loses, and a bridge of Docker': [
    ({ w1 }) => (
      w1.cni.files.push({ ...CONTAINERD, name: '99.conf' }),
      w1.cni.bridges.push({ name: 'docker0', address: '172.17.0.1/16' })
    ),
  ],
  'a bridge from an earlier range': [
    ({ w1 }) => w1.cni.bridges.push({ name: 'cni0', address: '10.244.9.1/24' }),
    'error cni-conflict w1 run fix-cni-conflict --limit w1',
  ],
  'a newer kernel': [
    ({ cp2 }) => (cp2.kernel.newest = '6.2'),
    'warning kernel-pending cp2 run reboot-for-kernel --limit cp2',
  ],
  'that the boot loader passes over': [
    ({ w1 }) => set(w1.kernel, { newest: '6.2', boots: '6.1' }),
    'warning kernel-pending w1',
  ],
  'Cilium without cgroup namespaces': [
    ({ w1, cp1 }) => (cp1.cluster.cnis.push('cilium'), set(w1.kernel, { newest: '6.2', cgroupNamespaces: false })),
    'error kernel-pending w1 run reboot-for-kernel --limit w1',
  ],
  'swap explains kubelet, and the Node': [
    ({ w1, cp1 }) => (
      set(w1.system, { swap: ['/swap'], kubelet: 'failed' }),
      (cp1.cluster.nodes[3].notReady = 'silent')
    ),
    "error node-prereqs w1 exec w1 -b -m command -a 'swapoff -a'",
  ],
  'the runtime explains kubelet': [
    ({ w1 }) => set(w1.system, { runtime: { service: 'crio', health: 'refused' }, kubelet: 'failed' }),
    "error node-prereqs w1 exec w1 -b -m systemd -a 'name=crio state=restarted'",
  ],
  'no br_netfilter': [
    ({ w1 }) => delete w1.system.bridgeFiltering,
    "error node-prereqs w1 exec w1 -b -m modprobe -a 'name=br_netfilter persistent=present'",
  ],
  'which a routing CNI does not need': [({ w1 }) => (delete w1.system.bridgeFiltering, delete w1.cni.files[0].bridge)],
  'cgroup drivers': [({ w1 }) => (w1.system.cgroupDrivers.runtime = 'cgroupfs'), 'error node-prereqs w1'],
  'few inodes': [({ w1 }) => (w1.system.disks[0].freeInodes = 0.05), 'warning node-prereqs w1'],
  'one clock is off': [({ cp1 }) => (cp1.clockAhead = -60_000), 'warning node-prereqs cp1'],
  "the controller's clock is off": [(nodes) => Object.values(nodes).forEach((node) => (node.clockAhead = 60_000))],
  'a pending restart': [
    ({ cp2 }) => (cp2.pods[0].difference = cp2.pods[1].difference = 'is older'),
    'warning pending-restart cp2 run restart-control-plane --limit cp2 -e components=etcd,apiserver',
  ],
  'kube-vip after a renewal': [
    ({ cp2 }) => (cp2.stalePods = { 'kube-vip': 'was started before /etc/kubernetes/admin.conf last changed' }),
    'warning pending-restart cp2 exec cp2 -b -m static_pods -a components=kube-vip',
  ],
  'a stray manifest explains it': [
    ({ cp2 }) => (
      cp2.manifests.push({ path: 'etcd.bak', pod: 'etcd', original: 'etcd.yaml' }),
      (cp2.pods[0].difference = 'differs')
    ),
    'error stray-manifest cp2 run quarantine-stray-manifests --limit cp2',
  ],
  'two dead members explain the quorum': [
    ({ cp1, cp2, cp3 }) => {
      for (const node of [cp2, cp3]) takeDown(node)
      delete cp1.etcd.status.leader
      cp1.etcd.health = cp1.api.health = 'no leader'
    },
    'error etcd-members cp2',
    'error etcd-members cp3',
  ],
  'members that only miss each other': [
    ({ cp1, cp2 }) => [cp1, cp2].forEach(({ etcd }) => delete etcd.status.leader),
    'error etcd-members cp1',
    'error etcd-members cp2',
  ],
  'an alarm explains every API server': [
    ({ cp1, cp2 }) => (
      cp1.etcd.alarms.push({ memberId: '1', alarm: 'NOSPACE' }),
      (cp2.api.health = cp2.etcd.health = '503')
    ),
    'error etcd-members cp1',
  ],
  'an etcd of its own': [({ cp1 }) => (cp1.etcd.status.clusterId = '8'), 'error etcd-members cp1'],
  'a slow etcd explains a slow API': [
    ({ cp1 }) => (cp1.etcd.milliseconds = cp1.api.milliseconds = 2000),
    'warning control-plane-health cp1',
  ],
  'one lost lease': [({ cp1 }) => loseLease(cp1, 1), 'note control-plane-health cp1'],
  'leases that keep timing out': [({ cp1 }) => loseLease(cp1, 30), 'warning control-plane-health cp1'],
  'one lost for a restart of the API': [({ cp1 }) => (loseLease(cp1, 30), (cp1.pods[1].started = cp1.now - 50_000))],
  'no leader': [
    ({ cp1 }) => cp1.cluster.leases.push({ name: 'kube-scheduler', renewed: cp1.now - DAY }),
    'error control-plane-health cp1',
  ],
  'a webhook': [
    ({ cp1 }) => (cp1.webhooks = [hook('no-service')]),
    'error webhook cp1 run bypass-webhook -e webhook=nginx',
  ],
  'that blocks nothing': [({ cp1 }) => (cp1.webhooks = [hook('no-answer', { ignored: true })]), 'note webhook cp1'],
  'a run that lives has left nothing behind': [(nodes) => leaveBehind(nodes, lockOf())],
  'a run that was killed has': [
    (nodes) => leaveBehind(nodes),
    'warning left-behind cp1 abort r1',
    'warning left-behind cp1 abort r1',
    'warning left-behind w1 abort r1',
  ],
  'a lock that is still renewed': [({ cp1 }) => (cp1.cluster.locks = lease(cp1.now + 1000))],
  'an agent whose controller has gone': [
    ({ w1 }) => (w1.holdings = { lock: lockOf({ leaving: true }) }),
    'warning left-behind w1 abort r1',
  ],
  'a command that has outlived its agent': [
    ({ w1 }) => (w1.holdings = { lock: lockOf({ processes: [{ pid: 8, isAgent: false }] }) }),
    'warning left-behind w1 abort r1',
  ],
  'the cordon of a node that is not examined': [
    ({ cp1 }) => cp1.cluster.nodes.push({ name: 'w9', addresses: [], podRanges: [], cordon: { run: 'r1' } }),
    'warning left-behind cp1 abort r1',
  ],
}

for (const [name, [plant, ...expected]] of Object.entries(CASES)) {
  const { findings, unchecked } = findingsAfter(plant)
  const causes = findings
    .filter(({ causedBy }) => !causedBy)
    .map(
      ({ severity, check, host, fix = '' }) =>
        `${severity} ${check} ${host}${fix.replace(/^nodemend| -i hosts.ini/g, '')}`,
    )
  const undeclared = findings.filter(({ check, repair }) => repair && !CHECKS[check].repairs.includes(repair.playbook))
  t.same([causes, unchecked, undeclared], [expected, [], []], name)
}

t.test("a host's words never become a template, nor cost the other findings", async (t) => {
  const { findings, unchecked } = findingsAfter(({ cp1, cp2, w1 }) => {
    cp1.webhooks = [hook('no-service', { configuration: '{{ 6 * 7 }}' })]
    cp2.webhooks = 'nonsense'
    w1.system.forwarding = false
  })
  t.same(
    findings.map(({ host }) => host),
    ['w1'],
  )
  t.match(unchecked, [
    { host: 'cp1', why: /is not a name/ },
    { host: 'cp2', check: 'webhook', incomplete: true },
  ])
})

t.test('a reading that failed makes each check incomplete that it serves', async (t) => {
  const gaps = (plant) => findingsAfter(plant).unchecked.map(({ check, incomplete }) => [check, incomplete])
  t.same(
    gaps(({ w1 }) => (w1.missing = { cni: 'the runtime is down' })),
    [['cni-conflict', undefined]],
  )
  t.same(
    gaps(({ w1 }) => set(w1, { missing: { cni: 'late' }, failed: ['cni'] })),
    ['cni-conflict', 'node-prereqs', 'kernel-pending'].map((check) => [check, true]),
    'also those that it only sharpens',
  )
  t.same(
    gaps(({ cp2 }) => set(cp2, { missing: { cluster: 'late' }, failed: ['cluster'] })),
    [],
    'cp1 has seen that',
  )
})

t.test('what this machine knows of a run counts before what the hosts say', async (t) => {
  const fixes = (lock, runs) =>
    findingsAfter((nodes) => leaveBehind(nodes, lock), { runs }).findings.map(({ fix }) => fix)
  const killed = { isAlive: () => false }
  t.same(fixes(lockOf(), killed), Array(4).fill('nodemend abort r1'))
  t.same(fixes(lockOf({ leaving: true }), { ...NO_RUNS, isAlive: () => true }), [], 'it is connecting again')
})

t.test('a node that failed verification', async (t) => {
  const { findings } = findingsAfter(({ cp1 }) => (cp1.cluster.nodes[3].cordon = { run: 'r1', onPurpose: true }))
  const message = 'Run r1 left the Node w1 cordoned, because it failed verification'
  t.match(findings, [{ host: 'w1', message, advice: /`kubectl uncordon w1`/, fix: undefined }])
})

t.test('what the API knows of a host that cannot be reached', async (t) => {
  const said = (status, more) => {
    const ready = { status, message: 'as kubelet says', lastTransitionTime: '2025-01-02T03:04:05Z' }
    const lost = [{ host: 'far', aliases: ['far', ADDRESSES.w1], silent: true, ...more }]
    return findingsAfter((nodes) => delete nodes.w1 && set(nodes.cp1.cluster.nodes[3], { ready }), { lost }).findings
  }
  const fix = 'nodemend run reset-and-rejoin -i hosts.ini --limit far -e rejoin=false -e host_is_gone=true'
  const evidence = ['the Node w1 is a worker at 192.0.2.21', 'Unknown since 2025-01-02T03:04:05Z: as kubelet says']
  t.match(said('Unknown'), [{ host: 'far', severity: 'error', evidence, fix }])
  t.same(planTreatment(said('Unknown')).steps, [], '--fix removes no node')
  t.match(said('True'), [{ severity: 'note', message: /its Node is Ready/, fix: undefined }])
  t.match(said('False'), [{ severity: 'error', fix: undefined }])
  t.match(said('Unknown', { silent: false }), [{ severity: 'error', fix: undefined }], 'it refuses the login')
  t.match(said('Unknown', { aliases: ['far'] }), [{ severity: 'note', message: /has no Node/ }])
})

t.test('--fix has an order, and leaves reboots and webhooks alone', async (t) => {
  const faults = [
    'a webhook',
    'a newer kernel',
    'a stale token',
    'a dead one',
    'a bridge from an earlier range',
    'a stray manifest explains it',
  ]
  const { steps, left } = planTreatment(
    findingsAfter((nodes) => faults.forEach((name) => CASES[name][0](nodes))).findings,
  )
  const playbooks = (findings) => findings.map(({ repair }) => repair.playbook)
  t.same(playbooks(steps), ['quarantine-stray-manifests', 'refresh-sa-tokens', 'fix-cni-conflict', 'purge-proxy-env'])
  t.same(playbooks(left), ['bypass-webhook', 'reboot-for-kernel'])
})

t.test('--explain', async (t) => {
  for (const known of KNOWN_ERRORS) t.ok(recognise(known.sample).includes(known), known.sample)
  const checksFor = (text) => causesOf(recognise(text)).map(([check]) => check)
  t.same(new Set(causesOf(KNOWN_ERRORS).map(([check]) => check)), new Set(CHECK_IDS), 'some error leads to each check')
  t.same(checksFor(`${'log '.repeat(498)}bind: cannot assign\n   requested address`), ['stale-address'])
  t.same(checksFor('all is well'), [])
})
