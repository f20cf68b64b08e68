import t from 'tap'
import { criSocket, readKubelet } from '#agent/kubeadm/kubelet.ts'
import { examineKubelet } from '#agent/kubeadm/node-config/kubelet.ts'
import { verdictIn } from '#agent/kubeadm/node-config/kubelet-verdict.ts'
import { sampleCluster } from '../../support/sample-cluster.ts'
import { CT, DROP_IN, FLAGS, KC, WORKER } from '../../support/sample-node-config.ts'
import { liveWorker, outcomeOf, peer } from './examining.ts'

const EXTRA = '/etc/default/kubelet'
const CONFIG = WORKER[KC]
const FROM_CLUSTER = [{ path: KC, text: CONFIG.replace(/Endpoint: .*/, 'Endpoint: ""') }]
const NO_PODS = 'invalid configuration: maxPods (--max-pods) -1 must not be a negative number'
const UNLOADED =
  'failed to load kubelet config file, path: /dev/stdin, error: failed to load Kubelet config file /dev/stdin, error failed to decode:'
const wrongType = (rest) => `${UNLOADED} json: cannot unmarshal ${rest}`
const invalid = (errors) =>
  `failed to validate kubelet configuration, error: ${errors}, path: &TypeMeta{Kind:,APIVersion:,}`

/** What kubelet 1.34 says, in the order in which it looks. */
const OBJECTIONS = [
  [/--network-plugin/, 'failed to parse kubelet flag: unknown flag: --network-plugin'],
  [/ stray/, 'unknown command stray'],
  [/Nope/, 'failed to set feature gates from initial flags-based config: unrecognized feature gate: Nope'],
  [
    /node-role/,
    "failed to validate kubelet flags: unknown 'kubernetes.io' or 'k8s.io' labels specified with --node-labels: [node-role.kubernetes.io/w]",
  ],
  [/\t|^x509|^ rotate/m, `${UNLOADED} yaml: line 56: found a tab character that violates indentation`],
  [/stdin\n$/, 'failed to load Kubelet config file /dev/stdin, error kubelet config file was empty'],
  [/maxPods: "/, wrongType('string into Go struct field KubeletConfiguration.maxPods of type int32')],
  [/cpu: 1/, wrongType('number into Go struct field KubeletConfiguration.systemReserved of type string')],
  [/soon/, `${UNLOADED} time: invalid duration \\"soon\\"`],
  [
    /Percent: 101/,
    invalid(
      `[invalid configuration: imageGCLowThresholdPercent (--image-gc-low-threshold) 101 must be between 0 and 100, inclusive, ${NO_PODS}]`,
    ),
  ],
  [/--max-pods=-1/, invalid(NO_PODS)],
]

function kubelet(argv, { stdin }) {
  const [, error] = OBJECTIONS.find(([cause]) => cause.test(`${argv.join(' ')}\n${stdin}`))
  return { rc: 1, stderr: `E1231 10:55:24.135055   32194 run.go:72] "command failed" err="${error}"\n` }
}

const after = async (files, copies = FROM_CLUSTER) =>
  outcomeOf(await examineKubelet(liveWorker(files, kubelet), copies))

t.test("kubelet's flags and gates are removed where they are set", async (t) => {
  t.equal((await after({})).kinds, '')
  const unit = DROP_IN.replace('10-kubeadm', '20-own')
  for (const [path, before, mended] of [
    [FLAGS, 'KUBELET_KUBEADM_ARGS="--network-plugin=cni --v=2"\n', 'KUBELET_KUBEADM_ARGS="--v=2"\n'],
    [
      EXTRA,
      '# --network-plugin=a\r\nKUBELET_EXTRA_ARGS=--v=2 --network-plugin cni\r\n',
      '# --network-plugin=a\r\nKUBELET_EXTRA_ARGS=--v=2\r\n',
    ],
    [EXTRA, 'KUBELET_EXTRA_ARGS="--v=2 \\\n--network-plugin=cni \\\n "\n', 'KUBELET_EXTRA_ARGS="--v=2 \\\n "\n'],
    [
      unit,
      '[Service]\nEnvironment="KUBELET_EXTRA_ARGS=--feature-gates=Nope=true"\n',
      '[Service]\nEnvironment="KUBELET_EXTRA_ARGS="\n',
    ],
    [
      EXTRA,
      `KUBELET_EXTRA_ARGS='--feature-gates="A=true,Nope=true" --node-labels=node-role.kubernetes.io/w=,a=b'\n`,
      `KUBELET_EXTRA_ARGS='--feature-gates="A=true" --node-labels=a=b'\n`,
    ],
    [KC, CONFIG.replace('Gates:\n', '$&  Nope: true\n'), CONFIG],
  ]) {
    const { files, said } = await after({ [path]: before, '/lib/systemd/system/containerd.service': '[Service]\n' })
    t.same(files, { [path]: mended }, before)
    t.match(said, `it is set in ${path}, line `)
  }
  t.equal((await after({ [EXTRA]: 'KUBELET_EXTRA_ARGS=stray\n' })).kinds, 'kubelet-flag!')
  const dockershim = {
    [KC]: CONFIG.replace(/containerRuntime.*\n/, ''),
    [EXTRA]: 'KUBELET_EXTRA_ARGS=--network-plugin=cni\n',
    '/lib/systemd/system/docker.service': '[Service]\n',
  }
  t.match(await after(dockershim), { kinds: /^kubelet-flag!$/, said: 'cri-dockerd' })
})

t.test('a script in the place of kubelet is never run', async (t) => {
  const host = liveWorker({ '/usr/bin/kubelet': { content: '#!/bin/sh\n', mode: 0o755 } }, () => t.fail('it was run'))
  t.same((await examineKubelet(host)).faults, [])
})

t.test('kubelet 1.22 has other words', async (t) => {
  t.same(
    verdictIn(`E1231 1 server.go:215] "Failed to validate kubelet configuration" err="${NO_PODS}" path="/dev/stdin"\n`),
    { stage: 'none' },
  )
  t.equal(verdictIn('sh: 1: cat: not found\n'), undefined)
})

t.test("a damaged configuration is rebuilt, and keeps the node's own lines", async (t) => {
  const cutAfter = (words) => CONFIG.slice(0, CONFIG.indexOf(words) + words.length)
  for (const [before, said, mended = CONFIG] of [
    [undefined, 'is missing', CONFIG.replace(/unix:.*/, '"$&"')],
    [cutAfter('unix:///ru'), 'is cut short'],
    [cutAfter('/etc/kubernetes/mani'), 'is cut short'],
    [CONFIG.replace('  x509:', 'x509'), 'line 6, column 17'],
    [`${CONFIG}maxPods: 9\n\tx: [\n`, 'line 21, column 1', `${CONFIG}maxPods: 9\n`],
    [
      `${CONFIG}maxPods: "9"\nsystemReserved:\n  cpu: 1\n`,
      'line 20, column 10',
      `${CONFIG}maxPods: 9\nsystemReserved:\n  cpu: "1"\n`,
    ],
    [CONFIG.replace('syncFrequency: 0s', 'syncFrequency: soon'), 'line 18, column 16'],
  ]) {
    const outcome = await after({ [KC]: before })
    t.same([outcome.kinds, outcome.files], ['kubelet-config', { [KC]: mended }], said)
    t.match(outcome.said, said)
  }
  t.equal((await after({ [KC]: '' }, [])).kinds, 'kubelet-config!', 'there is no copy')
  t.match(await after({ [KC]: `${CONFIG}imageGCLowThresholdPercent: 101\n` }), {
    kinds: /^kubelet-settings!$/,
    said: /line 20/,
  })
  const cut = liveWorker({ [KC]: cutAfter('unix:///ru') }, kubelet)
  t.same(
    [readKubelet(cut).isConfigLost, criSocket(cut)],
    [true, '/run/containerd/containerd.sock'],
    'half a value is none',
  )
})

t.test("a peer's files get this node's values", async (t) => {
  const own = {
    [KC]: undefined,
    [CT]: `${WORKER[CT]}[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]\nSystemdCgroup = true\n`,
  }
  const copy = (host, text) => ({ path: KC, text, peer: peer(host) })
  const theirs = `${CONFIG}address: 192.0.2.22\nproviderID: aws:///i-2\n`
  t.same(
    (await after(own, [copy('w2', theirs)])).files[KC],
    `${CONFIG.replace('cgroupfs', 'systemd')}address: 192.0.2.21\n`,
  )
  t.match((await after(own, [copy('w2', theirs), copy('w3', CONFIG)])).said, 'The peers differ')
  const running = { maxPods: 250, cgroupDriver: 'cgroupfs', failSwapOn: true, memorySwap: {} }
  t.same(
    (await after(own, [{ path: KC, text: CONFIG, running }])).files[KC],
    `${CONFIG}maxPods: 250\n`,
    'the running kubelet knows best',
  )
  const flags = {
    path: FLAGS,
    text: 'KUBELET_KUBEADM_ARGS="--hostname-override=w2 --node-ip=192.0.2.22 --node-labels=gpu=1"\n',
    peer: peer('w2'),
  }
  t.same((await after({ [FLAGS]: 'KUBELET_KUBEADM_ARGS="--node' }, [flags])).files, {
    [FLAGS]: 'KUBELET_KUBEADM_ARGS="--hostname-override=w1 --node-ip=192.0.2.21"\n',
  })
})

t.test('what kubelet looks for in the wrong place', async (t) => {
  t.same((await after({ [DROP_IN]: undefined })).files, { [DROP_IN]: WORKER[DROP_IN] })
  t.same((await after({ [DROP_IN]: WORKER[DROP_IN].replace('config.yaml', 'config.yml') })).files, {
    [DROP_IN]: WORKER[DROP_IN],
  })
  t.equal((await after({ [DROP_IN]: WORKER[DROP_IN].replace(' $KUBELET_CONFIG_ARGS', '') })).kinds, 'kubelet-unit!')
  const upstreams = { '/run/systemd/resolve/resolv.conf': 'nameserver 192.0.2.1\n' }
  const stub = { '/etc/resolv.conf': '# nameserver 192.0.2.1\nnameserver 127.0.0.53\nnameserver ::1\n' }
  t.same((await after({ ...stub, ...upstreams })).files, {
    [KC]: `${CONFIG}resolvConf: /run/systemd/resolve/resolv.conf\n`,
  })
  t.equal((await after(stub)).kinds, 'resolv-conf!')
  t.equal((await after({ ...stub, [KC]: `${CONFIG}resolvConf: ""\n` })).kinds, '')
  const manifest = {
    '/etc/kubernetes/manifests/a.yaml': 'kind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a}]}\n',
  }
  t.same((await after({ ...manifest, [KC]: CONFIG.replace('/manifests', '/manifest') })).files, { [KC]: CONFIG })
  t.equal((await after({ [KC]: CONFIG.replace('/manifests', '/manifest') })).kinds, '', 'there are no static pods')
  t.equal(
    (await after({ [EXTRA]: 'KUBELET_EXTRA_ARGS=--image-credential-provider-config=/gone\n' })).kinds,
    'kubelet-missing-file!',
  )
})

t.test('a host of etcd has neither the flags of a node nor CoreDNS', async (t) => {
  const lacking = { [FLAGS]: undefined, '/etc/resolv.conf': 'nameserver 127.0.0.53\n' }
  t.equal((await after(lacking)).kinds, 'kubeadm-flags resolv-conf!')
  t.equal((await after({ ...lacking, '/etc/kubernetes/kubelet.conf': undefined })).kinds, '')
})

t.test('state files, and a renamed host', async (t) => {
  const state = (text, config = '') => after({ '/var/lib/kubelet/cpu_manager_state': text, [KC]: CONFIG + config })
  const NONE = '{"policyName":"none","defaultCpuSet":"","checksum":1353318690}'
  t.equal((await state(NONE)).kinds, '')
  t.match(await state(NONE.slice(0, 30)), { kinds: /^kubelet-state$/, said: 'is cut short' })
  t.match(await state(NONE, 'cpuManagerPolicy: static\n'), { kinds: /^kubelet-state$/, said: 'for the policy none' })
  const joined = Object.entries(sampleCluster({ keys: 'ecdsa' }).w1).filter(([path]) =>
    /kubelet\.conf|kubelet\/pki/.test(path),
  )
  const named = (name) => after({ ...Object.fromEntries(joined), '/etc/hostname': name })
  t.equal((await named('W1\n')).kinds, '')
  t.same((await named('web-1\n')).files, {
    [FLAGS]: 'KUBELET_KUBEADM_ARGS="--node-ip=192.0.2.21 --hostname-override=w1"\n',
  })
})
