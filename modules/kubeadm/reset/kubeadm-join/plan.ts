// kubeadm runs in parts, so that the node's own files are in place before kubelet starts anything.
import { basename, join } from 'node:path'
import { dump } from 'js-yaml'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { findApiBalancers } from '#agent/kubeadm/api-route.ts'
import { writeFiles } from '#agent/kubeadm/repair-state.ts'
import { staticPodSettles } from '#agent/kubeadm/running-pods.ts'
import { refuse } from '#lib/errors.ts'
import { askForClusterInfo, needsPeer, pointAt } from '../api-access.ts'
import { joinConfiguration } from '../join-configuration.ts'
import { endpointOf, ignoring, kubeadmMinor, runWithConfig, temporaryFiles } from '../kubeadm.ts'
import { compareKubeletConfig, KUBELET_CONFIG, rejectedFlags } from '../kubelet-settings.ts'
import { etcdDirCheck, etcdPatch, kubeadmsFiles, readManifests, savedPods } from '../manifests.ts'
import { ISSUED, KUBECONFIGS, SHARED_KEYS, sharedKeyHashes } from '../pki.ts'
import { advance, MANIFESTS, requireRecord } from '../record.ts'
import { restore, savedPath } from '../saved-files.ts'
import type * as specs from './spec.ts'

const [KUBELET_CONF, ADMIN_CONF] = KUBECONFIGS as [string, string]
const UNINITIALIZED = { key: 'node.cloudprovider.kubernetes.io/uninitialized', value: 'true', effect: 'NoSchedule' }

/** What the cluster must provide: the Node object, and the shared keys unless the saved ones are the peers'. */
export const joinNeeds: Planner<typeof specs.joinNeeds> = async ({ view }, host) => {
  const record = requireRecord(host)
  const { stage, name, controlPlane } = record
  if (stage === 'joined' || stage === 'rejoined') return { result: { skipped: true, msg: `${name} has joined` } }
  if (stage !== 'wiped') refuse(`${name} has not been reset`, 'Run `kubeadm_reset` before this task.')
  const saved = sharedKeyHashes(host.files, savedPath(host, 'pki'))
  const keys = !!controlPlane && Object.entries(view.sharedKeys).some(([file, hash]) => saved[file] !== hash)
  const node = structuredClone(record.node)
  // kubelet sets it only on a Node that it creates, and the cloud's controller sets up only a Node that has it.
  if (record.externalCloud) node?.spec.taints.push(UNINITIALIZED)
  const endpoint = (await needsPeer(host, record, view)) ? view.peer : endpointOf(view)
  const answers = {
    what: `the API to answer at ${endpoint}`,
    timeout: 120,
    hint: 'Repair the endpoint and run again.',
    until: () => askForClusterInfo(host, endpoint, view),
  }
  return { waits: [answers], result: { name, node, keys, address: record.address } }
}

/** Has kubeadm check the host, and write a control plane's certificates, kubeconfigs and manifests. */
export const prepareJoin: Planner<typeof specs.prepareJoin> = async (args, host) => {
  const { record, run, manifests } = await planJoin(args, host)
  const { view, certificate_key } = args
  const ownKeys = !!record.controlPlane && !certificate_key
  // With an external etcd, its certificates are not kubeadm's to issue.
  const isIssued = (name: string) => ISSUED.test(name) && (view.etcd || !name.includes('etcd'))
  const ignored = [...args.ignore_preflight_errors]
  // Other files than the member's may lie there. They stay, and etcd does not mind them.
  if (record.etcdDir) ignored.push(etcdDirCheck(view))
  if (manifests.some(({ kept }) => kept?.name === 'kube-apiserver')) {
    // The node's own manifest names its own client certificate, and an address that a balancer leaves free.
    ignored.push('ExternalEtcdClientCertificates')
    const port = record.controlPlane!.bindPort
    if (findApiBalancers(host).some(({ listens }) => listens.some((at) => at.endsWith(`:${port}`))))
      ignored.push(`Port-${port}`)
  }
  return {
    changes: [
      ...restore(host, record, 'pki', (name) => (SHARED_KEYS.test(name) ? ownKeys : !isIssued(name))),
      ...restore(host, record, 'kubelet', (name) => name !== basename(KUBELET_CONFIG)),
      ...restore(host, record, 'kubernetes', (name) => name.endsWith('admin.conf') && !name.includes('/')),
      ...run(
        ['phase', 'preflight', ignoring(ignored)],
        ...(record.controlPlane ? [['phase', 'control-plane-prepare', 'all']] : []),
      ),
    ],
  }
}

export const joinNode: Planner<typeof specs.joinNode> = async (args, host) => {
  const { record, run, manifests, throughPeer } = await planJoin(args, host)
  const { manifestsDir, controlPlane, servers } = record
  const isMoved = controlPlane && host.files.realpath(manifestsDir) !== host.files.realpath(MANIFESTS)
  // etcd's comes from kubeadm, once the member has been added.
  const written = manifests.flatMap(({ component, kept }) => {
    const name = `${component}.yaml`
    const content = kept?.text ?? host.files.readText(join(MANIFESTS, name))
    return content && component !== 'etcd' ? { path: join(manifestsDir, name), content, mode: 0o600 } : []
  })
  // kubeadm knows only the usual folder.
  const link: Change[] = [
    ...host.files.list(MANIFESTS).map((name): Change => ({ kind: 'remove', path: join(MANIFESTS, name) })),
    { kind: 'remove', path: MANIFESTS, temporary: true },
    { kind: 'link', path: MANIFESTS, target: manifestsDir, temporary: true },
  ]
  const isKubeadms = kubeadmsFiles(host, record)
  // That phase would put back a label or a taint that the operator has taken off.
  const marking = controlPlane && record.node ? ',control-plane-join/mark-control-plane' : ''
  const joining = run([`--skip-phases=preflight,control-plane-prepare${marking}`])
  if (record.kept?.length) joining.at(-1)!.why = `the node gets back ${record.kept.join('; ')}`
  return {
    changes: [
      ...writeFiles(host, written, 0o755),
      ...(isMoved ? link : []),
      ...restore(host, record, 'manifests', (name) => !isKubeadms(name) && !record.vipManifests.includes(name)),
      // kubeadm itself works through admin.conf.
      ...pointAt(host, {
        ...servers,
        [ADMIN_CONF]: throughPeer ? args.view.peer : undefined,
        [KUBELET_CONF]: undefined,
      }),
      ...joining,
    ],
  }
}

/** Only now can the node's own API server or balancer answer, or a VIP come back to it. */
export const finishJoin: Planner<typeof specs.finishJoin> = async ({ view }, host) => {
  const record = requireRecord(host)
  const { [KUBELET_CONF]: kubelets, [ADMIN_CONF]: admins = endpointOf(view) } = record.servers
  const content = compareKubeletConfig(host, record, view).kept?.text
  const forKubelet = [
    ...writeFiles(host, content ? [{ path: KUBELET_CONFIG, content, mode: 0o644 }] : [], 0o755),
    ...pointAt(host, { [KUBELET_CONF]: kubelets ?? (record.throughPeer ? endpointOf(view) : undefined) }),
  ]
  const vipPods = savedPods(host, record).filter(({ path }) => record.vipManifests.includes(basename(path)))
  const restart: Change[] = forKubelet.length > 0 ? [{ kind: 'unit', action: 'restart', name: 'kubelet' }] : []
  return {
    changes: [
      ...pointAt(host, { [ADMIN_CONF]: admins }),
      ...restore(host, record, 'manifests', (name) => record.vipManifests.includes(name)),
      ...forKubelet,
      ...restart,
      ...advance(host, record, 'joined'),
    ],
    waits: vipPods.map(({ name }) => staticPodSettles(host, name, false)),
  }
}

/** `run` gives the changes that run `kubeadm join` once for each list of words. */
async function planJoin(args: specs.Join, host: Host) {
  const { view } = args
  const [record, minor] = [requireRecord(host), await kubeadmMinor(host)]
  const manifests = readManifests(host, record, view, minor)
  const throughPeer = await needsPeer(host, record, view)
  const rejected = await rejectedFlags(host, record.kubeletFlags)
  const kubeletFlags = record.kubeletFlags.filter(([name]) => !rejected.includes(name))

  const etcd = manifests.find(({ component }) => component === 'etcd')?.kept
  // It must not carry credentials: up to 1.26, kubeadm would then take the server from cluster-info after all.
  const cluster = { server: `https://${view.peer}`, 'certificate-authority-data': btoa(view.ca) }
  const inputs = {
    'patches/etcd+json.json': etcd && etcdPatch(etcd, view),
    'patches/kubeletconfiguration+merge.json': minor >= 25 && compareKubeletConfig(host, record, view).kept?.config,
    'discovery.conf': throughPeer && { apiVersion: 'v1', kind: 'Config', clusters: [{ name: '', cluster }] },
  }
  const given = Object.entries(inputs).flatMap(([name, value]) =>
    value ? { path: savedPath(host, name), content: JSON.stringify(value) } : [],
  )
  const config = joinConfiguration({ ...record, kubeletFlags }, args, minor, {
    discoveryFile: throughPeer ? savedPath(host, 'discovery.conf') : undefined,
    patches: given.some(({ path }) => path.endsWith('.json')) ? savedPath(host, 'patches') : undefined,
  })
  const run = (...calls: string[][]) => [
    ...temporaryFiles(host, given),
    ...runWithConfig(host, dump(config, { skipInvalid: true }), ...calls.map((words) => ['join', ...words])),
  ]
  return { record, manifests, throughPeer, run }
}
