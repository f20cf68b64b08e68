// The checks, made while the node is still whole, that it will be able to join again.
import { join } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { parseAddress } from '#agent/formats/address.ts'
import { flagList } from '#agent/formats/flags.ts'
import { kubeletCommand } from '#agent/kubeadm/kubelet-command.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { showUnit } from '#agent/os/systemd.ts'
import { refuse } from '#lib/errors.ts'
import { checkApiAccess } from '../api-access.ts'
import { minorOf } from '#lib/release.ts'
import { endpointOf, kubeadmMinor, socketFor, withoutProxy } from '../kubeadm.ts'
import { compareKubeletConfig, rejectedFlags } from '../kubelet-settings.ts'
import { checkManifest, clustersEtcdDir, readManifests } from '../manifests.ts'
import type { ClusterView, ResetRecord } from '../model.ts'
import { KUBECONFIGS } from '../pki.ts'
import { isJoined } from '../record.ts'
import { whereIs } from '../saved-files.ts'

/** The name of one of kubeadm's checks, and what is wrong. */
type Failure = [name: string, text: string]

/** The first and last minor version of kubeadm that reads each version of its configuration. */
const READERS: Record<string, [number, number]> = { v1beta2: [15, 26], v1beta3: [22, 36], v1beta4: [31, Infinity] }
/** These fail on a node that is joined, and the reset fixes them. */
const FIXED_BY_RESET = /^(?:FileAvailable|DirAvailable|Port)-/
const REPAIR_CLUSTER_INFO = 'Repair it first: `nodemend doctor` shows how.'
/** What kubeadm asks of a control plane. */
const [LEAST_CPUS, LEAST_MEGABYTES] = [2, 1700]

/** Refuses what would make the join fail once the node is wiped. Gives warnings. */
export async function checkJoin(host: Host, node: ResetRecord, view: ClusterView, ignored: string[]) {
  if (!view.clusterInfo?.server) refuse('kube-public/cluster-info names no API server', REPAIR_CLUSTER_INFO)
  if (!bare(view.clusterInfo.ca).includes(bare(view.ca))) {
    refuse("kube-public/cluster-info holds another CA than the cluster's", REPAIR_CLUSTER_INFO)
  }
  if (node.controlPlane && !view.controlPlaneEndpoint) {
    refuse(
      'No control plane can join a cluster without a controlPlaneEndpoint',
      'Set one in the ConfigMap kubeadm-config.',
    )
  }
  if (node.controlPlane && !view.sharedKeys['ca.key']) {
    refuse("The cluster's CA is external, so a join cannot issue a control plane's certificates", 'Rejoin it by hand.')
  }
  requireAddresses(host, node)
  await checkApiAccess(host, node, view)
  const minor = await kubeadmMinor(host)
  const warnings = compareVersions(minor, node, view)
  await checkKubelet(host, node, view)
  const failures = await tryKubeadmChecks(host, node, view, minor)
  if (node.controlPlane) failures.push(...(await tryControlPlaneChecks(host, node, view, minor, warnings)))

  const passed = ignored.map((name) => name.toLowerCase())
  const failed = failures.filter(([name]) => !passed.includes(name.toLowerCase()) && !passed.includes('all'))
  if (failed.length === 0) return warnings
  const names = [...ignored, ...new Set(failed.map(([name]) => name))].join(',')
  return refuse(
    `kubeadm would not let this node join again: ${failed.map((failure) => failure.join(': ')).join('; ')}`,
    `Fix that, or skip the check with \`-e join_ignore_preflight_errors=${names}\`.`,
  )
}

function bare(pem = ''): string {
  return pem.replace(/\s/g, '')
}

function requireAddresses(host: Host, { controlPlane, kubeletFlags }: ResetRecord): void {
  const addresses = host.network().addresses()
  const held = addresses.map(({ address }) => parseAddress(address)?.text)
  const nodeIps = [...kubeletFlags, ...flagList(kubeletCommand(host.files))].flatMap(([name, value]) =>
    name === 'node-ip' ? value.split(',') : [],
  )
  const lost = [controlPlane?.advertiseAddress ?? '', ...nodeIps]
    .map(parseAddress)
    .find((address) => address?.bits && !held.includes(address.text))
  if (lost)
    refuse(
      `The node is set to use ${lost.text}, which this host does not hold`,
      'Repair its addresses first: see `nodemend doctor`.',
    )
}

function compareVersions(own: number, node: ResetRecord, view: ClusterView): string[] {
  const cluster = minorOf(view.kubernetesVersion ?? '')
  if (!view.configVersion)
    refuse(
      'The cluster has no ConfigMap kubeadm-config, which a join reads',
      'Restore it with `kubeadm init phase upload-config`.',
    )
  const [first, last] = READERS[view.configVersion.split('/')[1]!] ?? [0, Infinity]
  const skew = `This node has kubeadm 1.${own}, and the cluster is at ${view.kubernetesVersion}`
  if (own < first || own > last || (node.controlPlane && own < cluster))
    refuse(skew, "Install the cluster's version of kubeadm.")
  return own === cluster ? [] : [skew]
}

/** A reset repairs only what kubeadm writes, and must not bring back what broke kubelet. */
async function checkKubelet(host: Host, node: ResetRecord, view: ClusterView): Promise<void> {
  const { kubeconfig, flags } = readKubelet(host)
  if (host.files.realpath(kubeconfig) !== host.files.realpath(KUBECONFIGS[0]!))
    refuse(`kubelet's kubeconfig is ${kubeconfig}, and a join waits for ${KUBECONFIGS[0]}`, 'Rejoin it by hand.')
  const rejected = await rejectedFlags(host, flagList(kubeletCommand(host.files)))
  const staying = rejected.find(
    (flag) => !node.kubeletFlags.some(([name, value]) => name === flag && value === flags[flag]),
  )
  if (staying) {
    refuse(
      `The installed kubelet rejects --${staying}, which is not kubeadm's and would outlast the reset`,
      'Remove it: `systemctl cat kubelet` shows the files that may hold it.',
    )
  }
  const { edits } = compareKubeletConfig(host, node, view)
  if (edits.length === 0 || rejected.length > 0 || node.freshKubeletConfig !== undefined || node.stage !== 'saved')
    return
  const { ActiveState, SubState } = await showUnit(host, 'kubelet.service')
  if (ActiveState !== 'failed' && SubState !== 'auto-restart') return
  refuse(
    `kubelet keeps failing, and its own ${edits.join(', ')} in config.yaml may be the cause`,
    "Add `-e fresh_kubelet_config=true` to take the cluster's settings, or `=false` to keep the node's.",
  )
}

/** kubeadm's own checks of the host. It stops after them, because one of its files exists, so any token will do. */
async function tryKubeadmChecks(host: Host, node: ResetRecord, view: ClusterView, minor: number): Promise<Failure[]> {
  if (!isJoined(host) && !host.files.stat('/etc/kubernetes/pki/ca.crt')) return []
  const { rc, stdout, stderr } = await host.query(
    [
      ...'kubeadm join phase preflight --token=unused.unusedunusedunus'.split(' '),
      endpointOf(view),
      `--discovery-token-ca-cert-hash=sha256:${'0'.repeat(64)}`,
      `--cri-socket=${socketFor(node.criSocket, minor)}`,
      `--node-name=${node.name}`,
    ],
    { env: withoutProxy(host), timeout: 60 },
  )
  const all = [...stderr.matchAll(/\[ERROR ([^\]]+)\]: (.*)/g)].map(([, name, text]): Failure => [name!, text!])
  const said = (stderr || stdout).trim() || `it ended with status ${rc}, and printed nothing`
  if (all.length === 0) refuse(`kubeadm could not check this host: ${said}`, 'Fix that first.')
  return all.filter(([name]) => !FIXED_BY_RESET.test(name))
}

/** Those that kubeadm makes only once it has reached the cluster with a token. */
async function tryControlPlaneChecks(
  host: Host,
  node: ResetRecord,
  view: ClusterView,
  minor: number,
  warnings: string[],
): Promise<Failure[]> {
  const { files } = host
  const failures: Failure[] = []
  const cpus = Number((await host.query(['nproc'])).stdout)
  if (!(cpus >= LEAST_CPUS)) failures.push(['NumCPU', `a control plane needs ${LEAST_CPUS} CPUs, and it has ${cpus}`])
  const megabytes = Math.floor(Number(/MemTotal:\s*(\d+)/.exec(files.readText('/proc/meminfo') ?? '')?.[1]) / 1024)
  if (minor >= 20 && !(megabytes >= LEAST_MEGABYTES))
    failures.push(['Mem', `a control plane needs ${LEAST_MEGABYTES} MB, and it has ${megabytes}`])

  const { advertiseAddress = '127.0.0.1', bindPort } = node.controlPlane!
  const ports = {
    etcd: [2379, 2380],
    'kube-apiserver': [bindPort],
    'kube-controller-manager': [10257],
    'kube-scheduler': [10259],
  }
  for (const manifest of readManifests(host, node, view, minor)) {
    const { component, kept, edits } = manifest
    checkManifest(host, node, view, manifest)
    if (!kept && component === 'etcd' && node.etcdDir !== clustersEtcdDir(view)) {
      const old = join(clustersEtcdDir(view), 'member')
      if (files.stat(old)) refuse(`A fresh etcd would start on the old data in ${old}`, 'Move that away first.')
    }
    if (!kept && component === 'kube-apiserver') {
      const { caFile, certFile, keyFile } = view.configuration?.etcd?.external ?? {}
      const missing = [caFile, certFile, keyFile].find((path) => path && !files.stat(whereIs(host, node, path)))
      if (missing) failures.push(['ExternalEtcdClientCertificates', `${missing} is missing`])
    }
    if ((await host.containers().containers(component)).some(({ state }) => state === 'running')) continue
    if (kept && edits.length > 0 && node.stage === 'saved')
      warnings.push(`${component} is down. If its ${edits.join(', ')} are the cause, add \`-e fresh_manifests=true\``)
    for (const port of ports[component as keyof typeof ports]) {
      const connect = (address: string) => host.network().canConnect(address, port, 1)
      const taken = await Promise.all(['127.0.0.1', advertiseAddress].map(connect))
      if (taken.includes(true)) failures.push([`Port-${port}`, `another program than ${component} listens there`])
    }
  }
  return failures
}
