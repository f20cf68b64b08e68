import t from 'tap'
import { openKubeApi } from '#agent/clients/kube-api.ts'
import { ownAddresses } from '#agent/kubeadm/api-route.ts'
import { findBalancers, findVips } from '#agent/kubeadm/balancers.ts'
import { etcdAccess } from '#agent/kubeadm/etcd-access.ts'
import { findInstallers } from '#agent/kubeadm/installer.ts'
import { criSocket, DOCKERSHIM, readKubelet } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { toleratesSwap } from '#agent/kubeadm/swap.ts'
import { discover } from '#agent/kubeadm/topology.ts'
import { startAgent } from '../../support/agent.ts'
import { sampleCluster } from '../../support/sample-cluster.ts'
import * as layouts from '../../support/sample-layouts.ts'
import { enabled, ETCD_SSL, MANIFESTS, PLANES, staticPod, VIP } from '../../support/sample-layouts.ts'
import { API_MANIFEST, hostWith } from './fake-cluster.ts'

const ADDRESSES = Object.values(PLANES)
const BACKENDS = ADDRESSES.map((address) => `${address}:6443`)
const KUBEADM_FLAGS = '/var/lib/kubelet/kubeadm-flags.env'
const plain = sampleCluster()
const seen = async (t, files) => discover(await hostWith(t, files))
const etcdOf = async (t, files) => findEtcd(await hostWith(t, files))

t.test('kubeadm alone', async (t) => {
  t.same(await seen(t, plain.cp1), {
    name: 'cp1',
    roles: ['control-plane', 'etcd'],
    addresses: [PLANES.cp1],
    etcd: {
      runs: 'static-pod',
      name: 'cp1',
      peerUrls: ['https://192.0.2.11:2380'],
      dataDir: '/var/lib/etcd',
      sources: [`${MANIFESTS}/etcd.yaml`],
    },
    etcdServers: ['https://127.0.0.1:2379'],
    routes: [
      {
        endpoint: '192.0.2.11:6443',
        place: '/etc/kubernetes/kubelet.conf',
        way: 'address',
        addresses: [PLANES.cp1],
        leadsTo: [PLANES.cp1],
        vip: undefined,
        balancer: undefined,
      },
    ],
    balancers: [],
    vips: [],
    installers: [],
    cloudProvider: undefined,
    kubelet: { configFiles: ['/var/lib/kubelet/config.yaml'], staticPodPath: MANIFESTS, rootDir: '/var/lib/kubelet' },
    runtime: { name: 'containerd', socket: '/var/run/containerd/containerd.sock' },
  })
  t.has(await seen(t, { '/etc/hostname': 'bastion\n' }), { name: 'bastion', kubelet: undefined })
})

t.test('kubespray', async (t) => {
  const { cp2, w1 } = layouts.kubespray()
  const [plane, worker] = [await seen(t, cp2), await seen(t, w1)]
  t.same(
    [plane.roles, worker.roles],
    [
      ['control-plane', 'etcd'],
      ['worker', 'balancer'],
    ],
  )
  t.has(plane, {
    etcd: { runs: 'unit', name: 'etcd2', sources: ['/etc/systemd/system/etcd.service', '/etc/etcd.env'] },
    etcdServers: ADDRESSES.map((address) => `https://${address}:2379`),
    routes: [{ way: 'loopback', leadsTo: [PLANES.cp2] }],
    kubelet: { configFiles: ['/etc/kubernetes/kubelet-config.yaml'] },
    cloudProvider: undefined,
  })
  t.same(plane.installers, [{ name: 'kubespray', mark: '/etc/kubernetes/kubelet.env' }])
  t.has(worker.routes, [{ endpoint: 'localhost:6443', way: 'local-balancer', leadsTo: ADDRESSES }])
  t.has(worker.balancers, [{ program: 'nginx', runs: 'static-pod', listens: ['127.0.0.1:6443'], backends: BACKENDS }])
  t.same(etcdAccess((await hostWith(t, cp2)).files), {
    urls: ['https://127.0.0.1:2379'],
    client: { ca: `${ETCD_SSL}/ca.pem`, cert: `${ETCD_SSL}/node-cp2.pem`, key: `${ETCD_SSL}/node-cp2-key.pem` },
  })
  const { [`${MANIFESTS}/nginx-proxy.yml`]: _, '/etc/nginx/nginx.conf': __, ...without } = w1
  t.has((await seen(t, without)).routes, [{ way: 'unknown' }], 'a port on loopback that nothing serves')
})

t.test("kubespray's etcd on hosts of its own, beside the cluster for events", async (t) => {
  const { e1, cp1 } = layouts.kubespray({ members: layouts.ETCD_HOSTS })
  const events =
    '[Service]\nEnvironment=ETCD_ADVERTISE_CLIENT_URLS=https://192.0.2.31:2383\nExecStart=/usr/local/bin/etcd\n'
  const member = await seen(t, { ...e1, '/etc/systemd/system/etcd-events.service': events })
  t.same(
    [member.roles, member.etcd.name, member.kubelet, member.addresses],
    [['etcd'], 'etcd1', undefined, ['192.0.2.31']],
  )
  t.same(member.installers, [{ name: 'kubespray', mark: '/etc/etcd.env' }])
  t.equal(etcdAccess((await hostWith(t, e1)).files).client.cert, `${ETCD_SSL}/member-e1.pem`)
  t.same((await seen(t, cp1)).roles, ['control-plane'])
  t.equal(etcdAccess((await hostWith(t, cp1)).files).urls.length, 3)
})

for (const version of [3, 4] as const) {
  t.test(`KubeKey ${version}`, async (t) => {
    const { cp1, w1 } = layouts.kubeKey(version)
    const plane = await seen(t, cp1)
    t.same(plane.installers, [{ name: 'KubeKey', mark: '/etc/hosts' }], 'and not kubespray, whose etcd.env it has')
    t.has(plane, { etcd: { runs: 'unit' }, routes: [{ way: 'loopback', leadsTo: [PLANES.cp1] }] })
    t.has((await seen(t, w1)).routes, [
      { way: 'local-balancer', leadsTo: ADDRESSES, balancer: { sources: ['/etc/kubekey/haproxy/haproxy.cfg'] } },
    ])
  })
}

t.test("haproxy's ways to write an address", async (t) => {
  const servers = ['2001:db8::11:6443', '[2001:db8::12]:6443', 'ipv4@192.0.2.13:6443', 'cp4.example:6443']
  const host = await hostWith(t, { '/etc/haproxy/haproxy.cfg': layouts.haproxyConfig(':::8443', servers) })
  t.has(findBalancers(host), [
    {
      listens: [':8443'],
      backends: ['[2001:db8::11]:6443', '[2001:db8::12]:6443', '192.0.2.13:6443', 'cp4.example:6443'],
    },
  ])
})

t.test('an nginx for web sites is no balancer of the API, though it has the same port', async (t) => {
  const site = 'http {\n server {\n  listen 443 ssl;\n  proxy_pass http://127.0.0.1:3000;\n }\n}\n'
  const { w1 } = sampleCluster({ endpoint: 'api.example:443' })
  t.same((await seen(t, { ...w1, '/etc/nginx/nginx.conf': site })).roles, ['worker'])
})

t.test('sealos', async (t) => {
  const { cp3, w1 } = layouts.sealos()
  t.has(await seen(t, cp3), { installers: [{ name: 'sealos' }], routes: [{ way: 'name', leadsTo: [PLANES.cp3] }] })
  t.has((await seen(t, w1)).routes, [{ way: 'local-balancer', leadsTo: ADDRESSES, balancer: { program: 'lvscare' } }])
})

t.test('kube-vip, with either name for its address', async (t) => {
  const { cp1 } = sampleCluster({ endpoint: `${VIP}:6443` })
  for (const name of ['address', 'vip_address']) {
    const env = [
      { name: 'bgp_peeraddress', value: '192.0.2.1' },
      { name, value: VIP },
    ]
    const pod = staticPod('kube-vip', { image: 'ghcr.io/kube-vip/kube-vip:v0.8.9', args: ['manager'], env })
    const { routes } = await seen(t, { ...cp1, [`${MANIFESTS}/kube-vip.yaml`]: pod })
    t.has(routes, [{ way: 'vip', vip: { program: 'kube-vip', address: VIP } }], name)
  }
})

t.test('haproxy and keepalived', async (t) => {
  const route = {
    way: 'vip',
    leadsTo: ADDRESSES,
    vip: { address: VIP, yields: true },
    balancer: { listens: [':8443'] },
  }
  const { cp1, w1, lb } = layouts.behindVip({ apart: true })
  t.has((await seen(t, { ...cp1, ...layouts.BALANCER_UNITS })).routes, [route], 'as units')
  t.has((await seen(t, w1)).routes, [{ way: 'address', addresses: [VIP] }])
  t.same((await seen(t, lb)).roles, ['balancer'])

  const configs = Object.entries(lb).filter(([path]) => /^\/etc\/(?:haproxy|keepalived)/.test(path))
  const pods = configs.map(([path]) => {
    const name = path.split('/')[2]
    return [`${MANIFESTS}/${name}.yaml`, staticPod(name, { image: name }, { [`/usr/local${path}`]: path })]
  })
  const inPods = await seen(t, { ...cp1, ...Object.fromEntries([...configs, ...pods]) })
  t.has(inPods.routes, [route], 'as static pods')
  t.same(
    [...inPods.balancers, ...inPods.vips].map(({ runs }) => runs),
    ['static-pod', 'static-pod'],
  )

  const idle = Object.entries(lb).filter(([path]) => !path.includes('.wants/'))
  t.same((await seen(t, Object.fromEntries(idle))).roles, [], 'packages that are switched off')
})

t.test("keepalived's other ways to name its file and its addresses", async (t) => {
  const host = await hostWith(t, {
    ...enabled('keepalived'),
    '/lib/systemd/system/keepalived.service': '[Service]\nExecStart=/usr/sbin/keepalived --use-file=/srv/k/main.conf\n',
    '/srv/k/main.conf': 'include conf.d/*.conf\n',
    '/srv/k/conf.d/api.conf': `vrrp_instance a {\n virtual_ipaddress {\n  ${VIP}\n }\n virtual_ipaddress_excluded {\n  2001:db8::100/64\n }\n}\n`,
  })
  t.same(
    findVips(host).map(({ address }) => address),
    [VIP, '2001:db8::100'],
  )
})

t.test("a host's own addresses are not its VIP, nor those of its containers' networks", async (t) => {
  const held = [
    ['lo', '127.0.0.1'],
    ['eth0', PLANES.cp1],
    ['eth0', VIP],
    ['br0', '198.51.100.4'],
  ]
  const inner = ['docker0', 'cni0', 'flannel.1', 'tunl0', 'vxlan.calico', 'cilium_host', 'kube-ipvs0', 'lvscare']
  const all = [...held, ...inner.map((name, index) => [name, `10.9.${index}.1`])]
  const network = () => ({ addresses: () => all.map(([name, address]) => ({ interface: name, address })) })
  const host = { ...(await hostWith(t, layouts.BALANCER_UNITS)), live: true, network }
  t.same(ownAddresses(host), [PLANES.cp1, '198.51.100.4'])
})

t.test("kubeadm's guide to an external etcd", async (t) => {
  const { e2, cp1 } = layouts.externalEtcd()
  const member = await seen(t, e2)
  t.same([member.roles, member.routes, member.etcd.runs], [['etcd'], [], 'static-pod'])
  t.same(member.kubelet.configFiles, ['/etc/systemd/system/kubelet.service.d/kubelet.conf'])
  t.has(etcdAccess((await hostWith(t, cp1)).files), {
    urls: Object.values(layouts.ETCD_HOSTS).map((address) => `https://${address}:2379`),
    client: { cert: '/etc/kubernetes/pki/apiserver-etcd-client.crt' },
  })
  const earlier = `[Service]\nExecStart=\nExecStart=/usr/bin/kubelet --pod-manifest-path=${MANIFESTS}\n`
  const flagsOnly = { ...e2, '/etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf': earlier }
  t.same((await seen(t, flagsOnly)).kubelet.configFiles, [], 'its earlier form has no file')
})

t.test("Debian's etcd package", async (t) => {
  const installed = {
    '/etc/hostname': 'e1\n',
    '/lib/systemd/system/etcd.service':
      '[Service]\nEnvironment=DAEMON_ARGS=\nEnvironment=ETCD_NAME=%H\nEnvironment=ETCD_DATA_DIR=/var/lib/etcd/default\nEnvironmentFile=-/etc/default/%p\nExecStart=/usr/bin/etcd $DAEMON_ARGS\n',
    '/etc/systemd/system/etcd2.service': { link: '/lib/systemd/system/etcd.service' },
    '/var/lib/etcd/default/member/': '',
    ...enabled('etcd'),
  }
  const settings = 'ETCD_INITIAL_ADVERTISE_PEER_URLS="http://192.0.2.31:2380"\nDAEMON_ARGS="--name one"\n'
  t.has(await etcdOf(t, { ...installed, '/etc/default/etcd': settings }), {
    service: 'etcd',
    flags: { name: 'one' },
    dataDir: '/var/lib/etcd/default',
    peerUrls: ['http://192.0.2.31:2380'],
  })
  t.equal(await etcdOf(t, installed), undefined, 'as it comes, it is no member')
  const { cp1 } = layouts.externalEtcd()
  t.equal(await etcdOf(t, { ...cp1, ...installed }), undefined, 'nor beside an API server that uses others')
  const using = (url) => ({ ...cp1, ...installed, [API_MANIFEST]: cp1[API_MANIFEST].replace(/(?<=-servers=).*/, url) })
  t.equal(await etcdOf(t, using('https://127.0.0.1:2379')), undefined, "nor in the place of kubeadm's lost manifest")
  t.has(await etcdOf(t, using('http://127.0.0.1:2379')), { runs: 'unit' }, 'but beside one that uses it')
})

t.test("RHEL's etcd package, whose unit goes through a shell", async (t) => {
  const command = String.raw`/bin/bash -c "GOMAXPROCS=$(nproc) /usr/bin/etcd --name=\"#{ETCD_NAME}\" --data-dir=\"#{ETCD_DATA_DIR}\" --listen-client-urls=\"#{ETCD_LISTEN_CLIENT_URLS}\""`
  const unit = `[Service]\nWorkingDirectory=/var/lib/etcd/\nEnvironmentFile=-/etc/etcd/etcd.conf\nExecStart=${command.replaceAll('#', '$')}\n`
  const urls = 'ETCD_LISTEN_CLIENT_URLS="http://0.0.0.0:2379"\nETCD_ADVERTISE_CLIENT_URLS="http://192.0.2.31:2379"\n'
  const withSettings = (text) => ({ '/usr/lib/systemd/system/etcd.service': unit, '/etc/etcd/etcd.conf': urls + text })
  const files = withSettings('#[Member]\nETCD_DATA_DIR="/var/lib/etcd/default.etcd"\nETCD_NAME="one"\n')
  t.has(await etcdOf(t, files), { flags: { name: 'one' }, dataDir: '/var/lib/etcd/default.etcd' })
  t.same(etcdAccess((await hostWith(t, files)).files).urls, ['http://127.0.0.1:2379'])
  t.has(await etcdOf(t, withSettings('ETCD_NAME=one\n')), { dataDir: '/var/lib/etcd/one.etcd' }, "etcd's own default")
  t.has(await etcdOf(t, withSettings('ETCD_DATA_DIR=data\n')), { dataDir: '/var/lib/etcd/data' }, 'a relative one')
})

t.test('a unit with flags', async (t) => {
  const flags = [
    '--name %H',
    '--cert-file=/etc/etcd/kubernetes.pem --key-file=/etc/etcd/kubernetes-key.pem',
    '--trusted-ca-file=/etc/etcd/ca.pem --client-cert-auth',
    '--initial-advertise-peer-urls https://192.0.2.31:2380',
    '--listen-client-urls https://192.0.2.31:2379,https://127.0.0.1:2379',
    '--data-dir=/srv/etcd',
  ]
  const files = {
    '/etc/hostname': 'e1\n',
    '/etc/etcd/kubernetes.pem': '',
    '/etc/etcd/kubernetes-key.pem': '',
    '/etc/systemd/system/etcd.service': `[Service]\nExecStart=${['/usr/local/bin/etcd', ...flags].join(' \\\n  ')}\n`,
  }
  t.has(await seen(t, files), {
    roles: ['etcd'],
    addresses: ['192.0.2.31'],
    etcd: { name: 'e1', dataDir: '/srv/etcd' },
  })
  t.same(etcdAccess((await hostWith(t, files)).files), {
    urls: ['https://127.0.0.1:2379'],
    client: { ca: '/etc/etcd/ca.pem', cert: '/etc/etcd/kubernetes.pem', key: '/etc/etcd/kubernetes-key.pem' },
  })
})

t.test('an etcd with a configuration file reads nothing else', async (t) => {
  const found = await etcdOf(t, {
    '/etc/systemd/system/etcd.service':
      '[Service]\nEnvironment=ETCD_NAME=no\nExecStart=/opt/etcd \\\n  --config-file /etc/etcd.yml\n',
    '/etc/etcd.yml':
      'name: one\ndata-dir: /data\ninitial-advertise-peer-urls: https://e1:2380\npeer-transport-security:\n  cert-file: /p.pem\n',
  })
  t.has(found, { flags: { name: 'one', 'peer-cert-file': '/p.pem' }, dataDir: '/data', peerUrls: ['https://e1:2380'] })
})

t.test('Cluster API, by its files until a reboot and then by the Node', async (t) => {
  const flags = { [KUBEADM_FLAGS]: 'KUBELET_KUBEADM_ARGS="--cloud-provider=external"\n' }
  const fresh = await seen(t, { ...plain.w1, ...flags, '/run/cluster-api/placeholder': '' })
  t.has(fresh, { installers: [{ name: 'Cluster API' }], cloudProvider: 'external' })
  const node = { metadata: { name: 'w1', annotations: { 'cluster.x-k8s.io/machine': 'md-0-x' } } }
  t.has(findInstallers(await hostWith(t, plain.w1), node), [{ name: 'Cluster API' }])
})

t.test("kubelet's --config-dir counts, in the order of its files", async (t) => {
  const host = await hostWith(t, {
    ...plain.w1,
    '/etc/default/kubelet': 'KUBELET_EXTRA_ARGS=--config-dir=/etc/kubelet.d\n',
    '/etc/kubelet.d/10-swap.conf': 'failSwapOn: false\nstaticPodPath: /a\n',
    '/etc/kubelet.d/20-pods.conf': 'staticPodPath: /b\n',
    '/etc/kubelet.d/30-pods.conf.bak': 'staticPodPath: /c\n',
  })
  t.same([toleratesSwap(host), readKubelet(host).manifestsDir, readKubelet(host).configFiles.length], [true, '/b', 3])
})

t.test('a control plane whose manifests are elsewhere is one to every part of the agent', async (t) => {
  const moved = Object.entries(plain.cp1).map(([path, text]) =>
    [path, text].map((each) => each.replace(MANIFESTS, '/srv/pods')),
  )
  for (const [files, isPlane] of [
    [Object.fromEntries(moved), true],
    [{ ...plain.w1, '/srv/pods/kube-apiserver.yaml': plain.cp1[API_MANIFEST] }, false],
  ]) {
    const agent = startAgent({ root: (await hostWith(t, files)).root })
    t.teardown(agent.close)
    const read = async (module, args) => (await agent.task(module, args, { check: true })).result
    const undo = { run: agent.run, target: agent.run.id, unchanged: [], lock: false }
    const answers = {
      'cluster modules': (await agent.peer.request('info', {})).controlPlane,
      rollback: (await agent.peer.request('undo-plan', undo)).controlPlane,
      playbooks: (await read('node_info')).ansible_facts.kubeadm_node.control_plane,
      doctor: (await read('node_health', { facts: [] })).role === 'control-plane',
      topology: (await read('host_topology')).topology.roles.includes('control-plane'),
    }
    for (const [user, answer] of Object.entries(answers)) t.equal(answer, isPlane, user)
  }
})

t.test("dockershim's leftover flags outrank neither an endpoint nor the only runtime", async (t) => {
  const unit = (name) => ({ [`/lib/systemd/system/${name}.service`]: '[Service]\n' })
  const socketWith = async (flags, files = {}) =>
    criSocket(
      await hostWith(t, {
        ...plain.w1,
        [KUBEADM_FLAGS]: `KUBELET_KUBEADM_ARGS="${flags}"\n`,
        '/var/lib/kubelet/config.yaml': '{}',
        ...files,
      }),
    )
  t.equal(await socketWith('--network-plugin=cni --container-runtime-endpoint=unix:///run/c.sock'), '/run/c.sock')
  t.equal(await socketWith('--network-plugin=cni', { ...unit('containerd'), ...unit('docker') }), DOCKERSHIM)
  for (const flag of ['--network-plugin=cni', '--container-runtime=docker'])
    t.equal(await socketWith(flag, unit('containerd')), '/run/containerd/containerd.sock', flag)
})

t.test('an API server that binds :: is dialled at 127.0.0.1, since a host may lack ::1', async (t) => {
  const manifest = plain.cp1[API_MANIFEST].replace('    - --secure-port', "    - '--bind-address=::'\n$&")
  t.not(manifest, plain.cp1[API_MANIFEST])
  const { files } = await hostWith(t, { ...plain.cp1, [API_MANIFEST]: manifest })
  const echo = async (url) => ({ status: 200, body: url })
  t.equal(await openKubeApi(files, echo).text('/readyz'), 'https://127.0.0.1:6443/readyz')
})
