// Which edits an upgrade keeps. The fixtures are what `kubeadm init phase` of each version writes.
import { readFileSync } from 'node:fs'
import { load } from 'js-yaml'
import t from 'tap'
import { fieldAt, setField } from '#agent/formats/fields.ts'
import { describeEdit, flagValues, withEdits } from '#agent/formats/pod-edits.ts'
import { findStaticPod } from '#agent/kubeadm/static-pods.ts'
import { findHandEdits, patchFor } from '#modules/kubeadm/settings/hand-edits.ts'
import { withoutDroppedFlags } from '#modules/kubeadm/upgrade/kubelet-flags.ts'
import { kubeletEdits } from '#modules/kubeadm/upgrade/node-edits.ts'
import { hostWith } from './fake-cluster.ts'

const [OLD, NEW] = ['1.33.4', '1.34.3']
const written = (component, version) =>
  readFileSync(new URL(`fixtures/kubeadm-writes/${component}-${version}.yaml`, import.meta.url), 'utf8')

/** `kubeadms` are the versions that the host has. Each program is named after its own. */
async function editsOf(t, component, text, kubeadms = [OLD, NEW]) {
  const manifests = { 'kube-apiserver': written('kube-apiserver', OLD), [component]: text }
  const files = Object.entries(manifests).map(([name, each]) => [`/etc/kubernetes/manifests/${name}.yaml`, each])
  const query = async (argv) => ({ rc: 0, stdout: written(component, argv[4]) })
  const host = { ...(await hostWith(t, Object.fromEntries(files))), environment: {}, query }
  const programs = kubeadms.map((version) => ({ program: version, version: `v${version}` }))
  return (await findHandEdits(host, findStaticPod(host, component), 'kubernetesVersion: v1.33.4\n', programs)).edits
}

function patched(pod, patch) {
  const result = structuredClone(pod)
  for (const { op, path, value } of patch) {
    const at = path
      .split('/')
      .slice(1)
      .map((key) => key.replaceAll('~1', '/'))
    if (op === 'test' && fieldAt(result, at) !== value) throw new Error(`the test of ${path} fails`)
    if (at.at(-1) === '-') fieldAt(result, at.slice(0, -1)).push(value)
    else setField(result, at, value)
  }
  return result
}

t.test("what one kubeadm writes is no edit, whichever is the host's own", async (t) => {
  for (const component of ['etcd', 'kube-apiserver', 'kube-scheduler']) {
    for (const version of [OLD, NEW]) {
      for (const kubeadms of [[OLD, NEW], [NEW]])
        t.same(
          await editsOf(t, component, written(component, version), kubeadms),
          [],
          `${component} ${version}, ${kubeadms}`,
        )
    }
  }
  const joined = written('etcd', OLD).replace(
    /--initial-cluster=.*/,
    '$&,cp2=https://10.213.0.12:2380\n    - --initial-cluster-state=existing',
  )
  t.same(await editsOf(t, 'etcd', joined), [], 'nor are the members at the time of a join')
})

t.test('every kind of edit arrives in the pod of the next version', async (t) => {
  const text = written('kube-apiserver', OLD)
    .replace('    - --allow-privileged=true\n', '    - -v=4\n    - --event-ttl\n    - 2h\n')
    .replace('=NodeRestriction', '=NodeRestriction,AlwaysPullImages')
    .replace(/ +- --service-account-issuer=.*\n/, '    - --service-account-issuer=https://new.example\n$&')
    .replace('  labels:\n', '$&    example.org/team: a\n')
    .replace('failureThreshold: 8', 'failureThreshold: 20')
    .replace(
      '    volumeMounts:\n',
      '    env: [{ name: GOGC, value: "50" }]\n$&    - { mountPath: /audit, name: audit }\n',
    )
    .replace('  hostNetwork', '  - { name: shipper, image: shipper }\n$&')
    .replace('  volumes:\n', '$&  - { name: audit, hostPath: { path: /srv/audit } }\n')
  const edits = await editsOf(t, 'kube-apiserver', `\ufeff# ours\n${text}`.replaceAll('\n', '\r\n'))
  t.same(edits.map(describeEdit).sort(), [
    '--enable-admission-plugins',
    '--event-ttl',
    '--service-account-issuer',
    '--v',
    'container shipper',
    'labels.example.org/team',
    'livenessProbe.failureThreshold',
    'mount /audit',
    'no --allow-privileged',
    'variable GOGC',
    'volume audit',
  ])
  const next = load(written('kube-apiserver', NEW))
  const upgraded = patched(next, patchFor(next, edits))
  t.same(flagValues(upgraded), flagValues(load(text)))
  t.has(upgraded.spec.containers, [
    {
      image: 'registry.k8s.io/kube-apiserver:v1.34.3',
      env: [{ name: 'GOGC', value: '50' }],
      livenessProbe: { failureThreshold: 20, httpGet: { port: 'probe-port' } },
    },
    { name: 'shipper' },
  ])
  t.same([upgraded.spec.volumes.at(-1).name, upgraded.metadata.labels['example.org/team']], ['audit', 'a'])
  t.same(patchFor(next, []), [])
})

t.test("etcd keeps its own settings, and gets 3.6's flags in place of 3.5's", async (t) => {
  const text = written('etcd', OLD)
    .replace('=http://127.0.0.1:2381', '=http://0.0.0.0:2381')
    .replace('--name=cp1', '--name=first')
    .replace('path: /livez', 'path: /health?exclude=CORRUPT')
  const edits = await editsOf(t, 'etcd', text, [NEW])
  t.same(edits.map(describeEdit), ['--listen-metrics-urls', '--name', 'livenessProbe.httpGet.path'])
  const next = load(written('etcd', NEW))
  t.same(flagValues(withEdits(next, edits)), {
    ...flagValues(next),
    name: ['first'],
    'listen-metrics-urls': ['http://0.0.0.0:2381'],
  })
  t.throws(() => patched(load(written('etcd', OLD)), patchFor(next, edits)), /the test of/, 'a stale patch fails')
})

t.test("kubelet's own settings become a merge patch", async (t) => {
  const cluster =
    'kind: KubeletConfiguration\nhealthzPort: 10248\nsyncFrequency: 1m0s\nevictionHard: { a: 1%, b: 2% }\n'
  const patchOf = async (own, more = {}) =>
    kubeletEdits(
      await hostWith(t, { '/var/lib/kubelet/config.yaml': own, ...more }),
      `${cluster}imageMaximumGCAge: 0s\n`,
    )
  t.same(
    await patchOf(
      `${cluster.replace('1m0s', '60s')}resolvConf: /run/systemd/resolve/resolv.conf\ncrashLoopBackOff: {}\n`,
    ),
    {},
  )
  t.same(await patchOf(`${cluster.replace('10248', '0').replace(', b: 2%', '')}oomScoreAdj: 0\nfailSwapOn: false\n`), {
    healthzPort: 0,
    oomScoreAdj: 0,
    failSwapOn: false,
    evictionHard: { b: null },
  })
  const socket = 'containerRuntimeEndpoint: unix:///run/own.sock\n'
  t.same(await patchOf(cluster + socket), load(socket))
  t.same(await patchOf(cluster + socket, { '/var/lib/kubelet/instance-config.yaml': socket }), {})
})

t.test("an older kubeadm's flags for kubelet go with the version that rejects them", async (t) => {
  const line = (flags) => `KUBELET_KUBEADM_ARGS="${flags}"\n`
  const flags =
    '--container-runtime=remote --container-runtime-endpoint=unix:///a --pod-infra-container-image=pause:3.9'
  const { files } = await hostWith(t, { '/var/lib/kubelet/kubeadm-flags.env': line(flags) })
  t.same(
    ['v1.26.9', 'v1.34.3', 'v1.35.0'].map((version) => withoutDroppedFlags(files, version)),
    [flags, flags.replace(/\S+ /, ''), flags.split(' ')[1]].map(line),
  )
})
