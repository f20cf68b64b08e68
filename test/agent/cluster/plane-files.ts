// The readers of manifests and credentials, and what fix-manifest and fix-pki make of their findings.
import { X509Certificate } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { load } from 'js-yaml'
import t from 'tap'
import { certificatesIn, namesOf } from '#agent/formats/certificate.ts'
import { findDamage } from '#agent/formats/manifest-damage.ts'
import { decodePod, manifestOf } from '#agent/formats/stored-pod.ts'
import { findCredentialFaults } from '#agent/kubeadm/credential-faults.ts'
import { findLostManifests } from '#agent/kubeadm/lost-manifests.ts'
import { rejectionsIn } from '#agent/kubeadm/rejected-flags.ts'
import { findStaticPod } from '#agent/kubeadm/static-pods.ts'
import { readRoles } from '#agent/kubeadm/topology.ts'
import { holdupIn } from '#agent/kubeadm/unstarted-pods.ts'
import { decode, messageAt } from '#lib/protobuf.ts'
import { cureConfiguration, cureManifest } from '#modules/kubeadm/plane-files/cures.ts'
import { mendCredentials as mendAction } from '#modules/kubeadm/plane-files/mend-credentials/action.ts'
import { lendCredentials, mendCredentials } from '#modules/kubeadm/plane-files/mend-credentials/plan.ts'
import { asPod, rebuild } from '#modules/kubeadm/plane-files/mend-manifests/rebuild.ts'
import { faultsOfPod, podsToVerify } from '#modules/kubeadm/plane-files/outlook.ts'
import { describeCure } from '#protocol/manifest-cure.ts'
import { loadInventory } from '#controller/inventory/index.ts'
import { sampleCluster } from '../../support/sample-cluster.ts'
import * as layouts from '../../support/sample-layouts.ts'
import { scratch, writeTree } from '../../support/tree.ts'
import { API_MANIFEST, CONTROL_PLANE as OTHER_CLUSTER, hostWith } from './fake-cluster.ts'

const { cp1, cp2, w1 } = sampleCluster({ keys: 'ecdsa', controlPlanes: { cp1: '10.213.0.11', cp2: '10.213.0.12' } })
const [PKI, ETCD_MANIFEST] = ['/etc/kubernetes/pki', '/etc/kubernetes/manifests/etcd.yaml']
const [KUBELET_CONF, CLIENT] = ['/etc/kubernetes/kubelet.conf', '/var/lib/kubelet/pki/kubelet-client-current.pem']
const TEXT = cp1[API_MANIFEST]
const withFlags = (...flags) => TEXT.replace('    - --allow', `${flags.map((flag) => `    - ${flag}\n`).join('')}$&`)
const apiServer = (text) => asPod({ name: 'kube-apiserver', path: API_MANIFEST }, text)
const edited = (t, files, edits) =>
  hostWith(t, Object.fromEntries(Object.entries({ ...files, ...edits }).filter(([, text]) => text !== undefined)))

t.test('damage has its place', async (t) => {
  const damage = (text) => Object.values(findDamage(text, true) ?? {}).join(' ')
  t.equal(damage(`\ufeff# mine\n${TEXT}`.replaceAll('\n', '\r\n')), '')
  t.match(damage(TEXT.replace('    - --allow', '\t- --allow')), /^16 1 tab/)
  t.match(damage(TEXT.replace('    - --allow', '      - --allow')), /^15 7 .*command\[1\] runs into the next flag/)
  t.match(damage(withFlags('6443')), /^16 7 spec.containers\[0\].command\[2\] must be text/)
  t.match(damage(TEXT.replace('name: ca-certs', 'name: ca')), /is ca, and there is no such volume/)
  t.match(damage(TEXT.slice(0, TEXT.indexOf('    ports:'))), /hostNetwork is not set/)
})

t.test('a host keeps its role, and misses only what it should have', async (t) => {
  const lost = async (files, edits) => {
    const host = await edited(t, files, edits)
    return [
      readRoles(host)[0],
      ...findLostManifests(host).map(({ name, absence = 'is damaged' }) => `${name} ${absence}`),
    ].join()
  }
  t.equal(
    await lost(cp1, { [API_MANIFEST]: undefined, [ETCD_MANIFEST]: '\0\0' }),
    'control-plane,etcd is empty,kube-apiserver is missing',
  )
  t.equal(
    await lost(cp1, { [API_MANIFEST]: TEXT.replace(/volumeMounts:\n {4}-/, 'volumeMounts:\n     ') }),
    'control-plane,kube-apiserver is damaged',
  )
  t.equal(
    await lost(cp1, { [API_MANIFEST]: undefined, [API_MANIFEST.replace('kube-api', '.stopped.$&')]: TEXT }),
    'control-plane',
  )
  t.equal(
    await lost(cp1, { [ETCD_MANIFEST]: undefined, [API_MANIFEST]: TEXT.replace('127.0.0.1:2379', 'etcd:2379') }),
    'control-plane',
  )
  t.equal(
    await lost(w1, { [KUBELET_CONF]: undefined, '/etc/kubernetes/manifests/policy.yaml': 'kind: Policy' }),
    'worker',
  )
})

t.test("other installers' hosts have no fault", async (t) => {
  for (const tree of [layouts.kubespray(), layouts.externalEtcd()]) {
    for (const name of ['cp1', 'w1', 'e1'].filter((each) => tree[each])) {
      const host = await hostWith(t, tree[name])
      const pod = findStaticPod(host, 'kube-apiserver')
      t.same([findLostManifests(host), findCredentialFaults(host), pod ? await faultsOfPod(host, pod) : []].flat(), [])
    }
  }
})

t.test('what a component rejects is corrected, removed, or left to a person', async (t) => {
  const cures = (flag, line) =>
    rejectionsIn([line], apiServer(withFlags(flag)))
      .map(({ cure }) => (cure ? describeCure(cure) : 'advice'))
      .join()
  const unknown = (flag) => cures(flag, `Error: unknown flag: ${flag.split('=')[0]}`)
  t.equal(unknown('--insecure-port=0'), 'remove --insecure-port')
  t.equal(
    unknown('--encryption-provider-confg=/a'),
    'rename --encryption-provider-confg to --encryption-provider-config',
  )
  t.equal(unknown('--encrypt-secrets=/a'), 'advice')
  t.equal(unknown('--authorization-mod=AlwaysAllow'), 'advice')
  t.equal(cures('--v=2', 'Error: unknown flag: --gone'), '')
  t.equal(cures('--v=x', 'Error: invalid argument "x" for "-v, --v" flag: strconv.ParseInt'), 'advice')
  t.equal(
    cures(
      '--feature-gates=A=true',
      'Error: invalid argument "A=true" for "--feature-gates" flag: unrecognized feature gate: A',
    ),
    'remove A from --feature-gates',
  )
  t.equal(
    cures(
      '--enable-admission-plugins=NodeRestrictoin',
      'err="enable-admission-plugins plugin \\"NodeRestrictoin\\" is unknown"',
    ),
    'correct NodeRestrictoin to NodeRestriction in --enable-admission-plugins',
  )
})

t.test('a cure changes only its lines, in a manifest and in either form of kubeadm-config', async (t) => {
  const gate = { kind: 'item', flag: 'feature-gates', item: 'A' }
  t.equal(
    cureManifest(withFlags('--feature-gates=A=true,B=false # why'), gate),
    withFlags('--feature-gates=B=false # why'),
  )
  t.equal(cureManifest(withFlags('--port', '"0"'), { kind: 'flag', flag: 'port' }), TEXT)
  const cured = (text, cure) =>
    load(cureConfiguration(`apiServer:\n  extraArgs:\n${text}\n`, 'kube-apiserver', cure)).apiServer
  t.same(cured('    feature-gates: A=true\n    v: "2"', gate), { extraArgs: { v: '2' } })
  t.same(cured('    a: b', { kind: 'flag', flag: 'a', to: 'c' }), { extraArgs: { c: 'b' } })
  t.same(cured('  - name: feature-gates\n    value: B=true,A=true', gate).extraArgs, [
    { name: 'feature-gates', value: 'B=true' },
  ])
  t.same(cured('    policy: /etc/a.yaml', { kind: 'mount', path: '/etc/a.yaml', type: 'File' }).extraVolumes, [
    { hostPath: '/etc/a.yaml', mountPath: '/etc/a.yaml', name: 'a', pathType: 'File', readOnly: true },
  ])
})

t.test('a path that leads astray is corrected, and no certificate is made for it', async (t) => {
  const cures = async (from, to) => {
    const host = await edited(t, cp1, { [API_MANIFEST]: TEXT.replace(from, to) })
    const faults = await faultsOfPod(host, findStaticPod(host, 'kube-apiserver'))
    return [...faults.map(({ cure }) => (cure ? describeCure(cure) : 'advice')), ...findCredentialFaults(host)]
  }
  t.same(await cures(`path: ${PKI}`, 'path: /etc/pki2'), [`set the path of the volume k8s-certs to ${PKI}`])
  t.same(await cures('pki/ca.crt', 'pki/ca.cert'), [`point --client-ca-file at ${PKI}/ca.crt`])
  const data = {
    [ETCD_MANIFEST]: cp1[ETCD_MANIFEST].replace('mountPath: /var/lib/etcd', 'mountPath: /data'),
    '/var/lib/etcd/member/': '',
  }
  const host = await edited(t, cp1, data)
  t.match(await faultsOfPod(host, findStaticPod(host, 'etcd')), [{ problem: /does not see the data/, cure: undefined }])
  t.same(await cures('apiserver.crt', 'company.crt'), ['advice'])
})

t.test('a repair also waits for the pods that depend on the mended one', async (t) => {
  const leaders = ['kube-controller-manager', 'kube-scheduler']
  const host = await hostWith(t, cp1)
  t.same(await podsToVerify(host, ['etcd']), ['etcd', 'kube-apiserver', ...leaders])
  t.same(await podsToVerify(host, ['kube-apiserver']), ['kube-apiserver', ...leaders])
  t.same(await podsToVerify(host, ['kube-scheduler']), ['kube-scheduler'])
})

t.test("kubelet's journal tells of an image", async (t) => {
  const line = String.raw`E1231 10:53:02.453136 648 pod_workers.go:1324] "Error syncing pod, skipping" err="failed to \"StartContainer\" for \"c\" with ErrImageNeverPull: \"Container image \\\"registry.k8s.io/kube-apiserver:v1.34.3\\\" is not present with pull policy of Never\"" pod="kube-system/kube-apiserver-cp1"`
  t.match(holdupIn([line], apiServer(TEXT)).image, /^ErrImageNeverPull: Container image .* of Never$/)
  t.equal(holdupIn([line], apiServer(TEXT.replace('v1.34.3', 'v1.34.4'))).image, undefined)
})

t.test('a manifest is rebuilt', async (t) => {
  const stored = readFileSync(new URL('../../support/fixtures/node/kube-apiserver-mirror.pb', import.meta.url))
  const mirror = { ...decodePod(messageAt(decode(stored.subarray(4)), 2)), place: 'etcd' }
  const rebuilt = async (files, edits, records = {}) => {
    const host = await edited(t, files, edits)
    return rebuild(host, findLostManifests(host)[0], async () => ({
      mirrors: [mirror],
      controlPlanes: ['cp1'],
      ...records,
    }))
  }
  const gone = { [API_MANIFEST]: undefined }
  t.same([manifestOf('kube-apiserver', mirror.pod), mirror.isWhole], [TEXT, true], 'as kubeadm wrote it')
  t.equal((await rebuilt(cp2, gone)).text, cp2[API_MANIFEST], "from a peer, with the host's address")
  await t.rejects(rebuilt(cp2, gone, { controlPlanes: [] }), /nothing to rebuild/, "but not from a worker's pod")
  await t.rejects(rebuilt(cp1, gone, { isEncrypted: true }), /lacks the --encryption-provider-config/)

  const own = withFlags('--v=2 # mine')
  t.equal((await rebuilt(cp1, { [API_MANIFEST]: own.replace('    - --v', '   - --v') })).text, own)
  t.equal((await rebuilt(cp1, { [API_MANIFEST]: own.replace('  hostNetwork', '\thostNetwork') })).text, own)
  const cut = (await rebuilt(cp1, { [API_MANIFEST]: own.slice(0, own.indexOf('RBAC')) })).text
  t.match(cut, /mode=Node,RBAC\n[^]*- --v=2\n/, 'with the whole flags of a file that was cut off')

  const backup = '/etc/kubernetes/tmp/kubeadm-backup-manifests-1/kube-apiserver.yaml'
  t.equal((await rebuilt(cp1, { ...gone, [backup]: own }, { mirrors: [] })).text, own)
  await t.rejects(
    rebuilt(cp1, { ...gone, [backup]: own.replace('v1.34', 'v1.33') }, { mirrors: [] }),
    /it is of v1.33.3/,
  )
  await t.rejects(
    rebuilt(cp1, { [ETCD_MANIFEST]: '', '/root/etcd.yaml': cp1[ETCD_MANIFEST] }),
    /etcd would start empty/,
  )
})

t.test("new credentials have kubeadm's subjects, usages and names", async (t) => {
  const names = Object.keys(cp1).filter(
    (path) => /(?<!ca)\.crt$|(?:admin|manager|scheduler)\.conf$/.test(path) && path.startsWith('/etc/k'),
  )
  const { changes } = await mendCredentials(
    {},
    await edited(t, cp1, Object.fromEntries(names.map((path) => [path, '']))),
  )
  const traits = (text) => {
    const [certificate] = certificatesIn(atob(/client-certificate-data: (\S+)/.exec(text)?.[1] ?? btoa(text)))
    return [
      certificate.subject,
      certificate.issuer,
      certificate.keyUsage,
      namesOf(certificate).sort(),
      /server: .*/.exec(text)?.[0],
    ]
  }
  const written = Object.fromEntries(changes.map(({ path, content }) => [path, content]))
  for (const path of names) t.same(traits(written[path]), traits(cp1[path]), path)
  t.same(findCredentialFaults(await edited(t, cp1, written)), [])
})

t.test('beside a CA that may be the wrong one, nothing is issued', async (t) => {
  const swapped = Object.fromEntries(
    ['crt', 'key'].map((ending) => [`${PKI}/etcd/ca.${ending}`, OTHER_CLUSTER[`${PKI}/etcd/ca.${ending}`]]),
  )
  await t.rejects(mendCredentials({}, await edited(t, cp1, swapped)), /the CA may be the wrong file/)
})

t.test('a worker gets a certificate only for the node that the inventory says it is', async (t) => {
  const inventory = loadInventory([`${scratch(t, { 'hosts.ini': 'w1\ncp1' })}/hosts.ini`])
  const mend = async (edits, args = {}) => {
    const hosts = {
      w1: await edited(t, w1, { [KUBELET_CONF]: '', [CLIENT]: '', ...edits }),
      cp1: await hostWith(t, cp1),
    }
    const written = {}
    await mendAction(args, {
      host: 'w1',
      inventory,
      run: { inventory, settings: { extraVars: {}, login: {}, inventory: [], tags: [] } },
      readOn: async (host, _, sent) => (await lendCredentials(sent, hosts[host])).result,
      async call(_, sent) {
        const { changes, result } = await mendCredentials(sent, hosts.w1)
        for (const { kind, path, content } of changes) if (kind === 'write') written[path] = content
        writeTree(hosts.w1.root, written)
        return { changes: [], result: result.question ? result : {} }
      },
    })
    const pem = Object.values(written).find((text) => /^-----BEGIN CERT[^]*PRIVATE KEY/.test(text))
    return `${new X509Certificate(pem).subject} ${/server: .*/.exec(written[KUBELET_CONF])}`
  }
  t.equal(await mend({}), 'O=system:nodes\nCN=system:node:w1 server: https://10.213.0.11:6443')
  await t.rejects(mend({ '/etc/hostname': 'cp1' }), /asks for a certificate as the node cp1/)
  t.match(await mend({ '/etc/hostname': 'ip-10' }, { node_name: 'ip-10' }), 'CN=system:node:ip-10 ')
})
