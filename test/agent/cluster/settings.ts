// What reconfigure makes of its variables, in manifests and in kubeadm-config.
import { readFileSync } from 'node:fs'
import { load } from 'js-yaml'
import t from 'tap'
import { withSettings } from '#modules/kubeadm/settings/cluster-configuration.ts'
import { componentSettings } from '#modules/kubeadm/settings/component-settings/plan.ts'
import * as specs from '#modules/kubeadm/settings/component-settings/spec.ts'
import { withConfig } from '#modules/kubeadm/settings/config-text.ts'
import { agreementOn } from '#modules/kubeadm/settings/kubeadm-settings/agreement.ts'
import { parseArgs } from '#protocol/spec.ts'
import { API_MANIFEST, hostWith } from './fake-cluster.ts'

const TEXT = readFileSync(new URL('fixtures/kubeadm-writes/kube-apiserver-1.34.3.yaml', import.meta.url), 'utf8')
const withWords = (...words) => TEXT.replace('    image:', `${words.map((word) => `    - ${word}\n`).join('')}$&`)

async function edit(t, text: string, given: object, files = {}) {
  const args = parseArgs(specs.componentSettings, { component: 'kube-apiserver', ...given })
  const { changes } = await componentSettings(args, {
    ...(await hostWith(t, { [API_MANIFEST]: text, ...files })),
    live: false,
  })
  return changes[0]?.content ?? text
}

t.test('flags are set and removed however they are written, and the rest of the file stays', async (t) => {
  const own = withWords('-v=2 # while we look', '--event-ttl', '1h', '--profiling')
  t.equal(
    await edit(t, own, { flags: { v: 4, '--event-ttl': '2h', profiling: null, 'runtime-config': ['a=true', 'b: c'] } }),
    withWords('--v=4 # while we look', '--event-ttl=2h', '"--runtime-config=a=true,b: c"'),
  )
  t.equal(await edit(t, own, { flags: 'v=2 profiling=true absent=null' }), own)
  t.equal(
    await edit(t, TEXT, { flags: { 'oidc-required-claim': ['a=b', 'c=d'] } }),
    withWords('--oidc-required-claim=a=b', '--oidc-required-claim=c=d'),
  )
  const gates = withWords('--feature-gates=A=true,B=false')
  t.equal(await edit(t, gates, { feature_gates: { A: null, C: 'yes' } }), withWords('--feature-gates=B=false,C=true'))
  t.equal(await edit(t, gates, { feature_gates: { A: null, B: null } }), TEXT)
})

t.test('a file is mounted for as long as a flag names it', async (t) => {
  const flags = {
    'audit-policy-file': '/etc/kubernetes/policy.yaml',
    'audit-log-path': '/var/log/audit/api.log',
    'oidc-ca-file': '/etc/kubernetes/pki/oidc.crt',
    'admission-control-config-file': '/srv/admission/main.yaml',
  }
  const files = Object.fromEntries(Object.values(flags).map((path) => [path, 'x']))
  const edited = await edit(t, TEXT, { flags }, files)
  const { containers, volumes } = load(edited).spec
  t.same(
    containers[0].volumeMounts.slice(-3).map(({ mountPath, readOnly }) => [mountPath, readOnly]),
    [
      ['/etc/kubernetes/policy.yaml', true],
      ['/var/log/audit', undefined],
      ['/srv/admission', true],
    ],
  )
  t.same(
    volumes.slice(-3).map(({ hostPath }) => hostPath.type),
    ['File', 'DirectoryOrCreate', 'DirectoryOrCreate'],
  )
  t.equal(await edit(t, edited, { flags }, files), edited)
  t.equal(await edit(t, edited, { flags: Object.fromEntries(Object.keys(flags).map((name) => [name, null])) }), TEXT)
})

t.test('what cannot work is refused', async (t) => {
  const refused = [
    [{ flags: { 'audit-log-path': '/var/log/audit.log' } }, /all of \/var\/log to be writable/],
    [{ flags: { 'audit-log-path': '/etc/kubernetes/pki/audit.log' } }, /read-only volume k8s-certs/],
    [{ flags: { 'service-cluster-ip-range': '10.0.0.0/8' } }, /does not change --service-cluster-ip-range/],
    [{ flags: { 'a b': 1 } }, /must be a mapping of flags/],
    [{ flags: { a: { b: 1 } } }, /must be a mapping of flags/],
    [{ feature_gates: { A: 'perhaps' } }, /true, false or null/],
    [{ volumes: [{ name: 'a', hostpath: '/a' }] }, /a list of volumes/],
    [{ volumes: [{ name: 'a', hostPath: '/a', pathType: 'File' }] }, /needs \/a/],
    [{ volumes: [{ name: 'k8s-certs', state: 'absent' }] }, /kubeadm's own/],
  ]
  for (const [given, reason] of refused) await t.rejects(edit(t, TEXT, given), reason)
})

t.test('kubeadm-config gets flags in the form of its version', async (t) => {
  const volume = { name: 'a', hostPath: '/a', mountPath: '/a' }
  const settings = { flags: { v: ['4'], gone: [] }, volumes: { a: volume } }
  const head = (version) => `apiVersion: kubeadm.k8s.io/${version}\n`
  const [map, list] = ['{ gone: x, kept: "1" }', '[{ name: gone, value: x }, { name: kept, value: "1" }]']
  t.same(
    load(withSettings(`${head('v1beta3')}scheduler: { extraArgs: ${map} }\n`, 'kube-scheduler', settings)).scheduler,
    {
      extraArgs: { kept: '1', v: '4' },
      extraVolumes: [volume],
    },
  )
  const edited = withSettings(`${head('v1beta4')}scheduler:\n  extraArgs: ${list}\n`, 'kube-scheduler', settings)
  t.strictSame(load(edited).scheduler.extraArgs, [
    { name: 'kept', value: '1' },
    { name: 'v', value: '4' },
  ])
  t.equal(withSettings(edited, 'kube-scheduler', settings), edited)
  t.same(
    load(withSettings(edited, 'kube-scheduler', { flags: { kept: [], v: [] }, volumes: { a: null } })).scheduler,
    {},
  )
})

t.test("kubelet's settings are merged", async (t) => {
  const text = 'kind: K # ours\nmemorySwap: {}\nsyncFrequency: 2m0s\nevictionHard:\n  a: 1%\n  b: 2%\n'
  t.equal(withConfig(text, { syncFrequency: '120s', absent: null, evictionHard: { a: '1%' } }), text)
  const edited = withConfig(text, {
    memorySwap: { swapBehavior: 'NoSwap' },
    evictionHard: { a: null },
    clusterDNS: ['10.0.0.1'],
  })
  t.match(edited, '# ours')
  t.same(load(edited), {
    ...load(text),
    memorySwap: { swapBehavior: 'NoSwap' },
    evictionHard: { b: '2%' },
    clusterDNS: ['10.0.0.1'],
  })
})

t.test('a ConfigMap gets only what every node is given alike', async (t) => {
  const node = (maxPods) => ({ settings: { kubelet: { config: { maxPods, evictionHard: { 'a.b': '1%', c: null } } } } })
  const { shared, own } = agreementOn('kubelet', [node(1), node(2)], true)
  t.strictSame([shared.config, own], [{ evictionHard: { 'a.b': '1%', c: null } }, ['maxPods']])
  t.same(agreementOn('kubelet', [node(1)], false).shared.config, {}, 'nothing, if the run leaves nodes out')
})
