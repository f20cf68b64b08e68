// What a node gets back and what it loses, in the words of the plan.
import { basename, join } from 'node:path'
import type { ClusterView } from '../../../../../protocol/reset.ts'
import { KUBELET_DIR } from '../../../../cluster/kubelet.ts'
import { readCertificate } from '../../../../cluster/pki.ts'
import { parseAddress, splitHostPort } from '../../../../formats/address.ts'
import { namesOf } from '../../../../formats/certificate.ts'
import type { Host } from '../../../../host/host.ts'
import { endpointOf, kubeadmMinor } from './kubeadm.ts'
import { kubeletConfigOf, KUBELET_CONFIG, rejectedFlags } from './kubelet-settings.ts'
import { kubeadmsFiles, manifestsOf, savedPods } from './manifests.ts'
import { MANIFESTS, type ResetRecord } from './record.ts'
import { KUBERNETES_DIR, savedPath, surveyFiles, whereIs } from './saved-files.ts'
import { serversOf, usableServers } from './way-back.ts'

export const SUPER_ADMIN = join(KUBERNETES_DIR, 'super-admin.conf')

export async function belongingsOf(host: Host, record: ResetRecord, view: ClusterView) {
  const { files } = host
  const kept: string[] = []
  const lost: string[] = []
  const manifests = manifestsOf(host, record, view, await kubeadmMinor(host))
  for (const { component, kept: pod, fault, edits } of manifests) {
    const what = `the manifest of ${component}${edits.length > 0 ? ` with ${edits.join(', ')}` : ''}`
    if (pod) kept.push(what)
    else lost.push(fault ? `${what} (${fault})` : what)
  }
  const isKubeadms = kubeadmsFiles(host, record)
  for (const { name, path } of savedPods(host, record)) {
    if (!isKubeadms(basename(path))) kept.push(`the static pod ${name}`)
    else if (basename(path) !== `${name}.yaml`) lost.push(`the file ${basename(path)} among the manifests`)
  }
  const config = kubeletConfigOf(host, record, view)
  if (config.damaged) lost.push(`${KUBELET_CONFIG} (it is damaged)`)
  if (config.edits.length > 0) (config.kept ? kept : lost).push(`kubelet's own ${config.edits.join(', ')}`)
  for (const flag of await rejectedFlags(host, record.kubeletFlags))
    lost.push(`kubelet's --${flag} (the installed kubelet rejects it)`)
  if (record.node?.spec.podCIDR)
    kept.push(`the pod range ${record.node.spec.podCIDRs?.join() ?? record.node.spec.podCIDR}`)
  if (record.stage !== 'saved') return { kept, lost, servers: record.servers }

  const lostNames = record.controlPlane ? namesNotConfigured(host, record, view) : []
  if (lostNames.length > 0) lost.push(`the names ${lostNames.join(', ')} in the API server's certificate`)
  const servers = await usableServers(host, record, view, lostNames)
  for (const [path, server] of Object.entries(serversOf(host))) {
    const isUsual = [splitHostPort(endpointOf(view)).host, record.controlPlane?.advertiseAddress].includes(
      splitHostPort(server).host,
    )
    if (!isUsual) (servers[path] ? kept : lost).push(`the server ${server} in ${basename(path)}`)
  }
  const { copies, abandoned } = surveyFiles(host, record)
  const isCopied = (name: string) => copies.some(({ path }) => path.startsWith(savedPath(host, 'kubelet', name)))
  const kubelets = [...files.list(KUBELET_DIR), 'pki/kubelet-server-current.pem'].filter(
    (name) => name !== 'pki' && name !== 'config.yaml' && isCopied(name),
  )
  kept.push(...(files.stat(SUPER_ADMIN) ? [SUPER_ADMIN] : []), ...kubelets.map((name) => join(KUBELET_DIR, name)))
  const isUnused = files.realpath(record.manifestsDir) !== files.realpath(MANIFESTS)
  lost.push(...abandoned, ...(isUnused ? files.list(MANIFESTS).map((name) => join(MANIFESTS, name)) : []))
  return { kept, lost, servers }
}

/** A join issues the certificate for the node, the endpoint, the Service and the cluster's certSANs. */
function namesNotConfigured(host: Host, record: ResetRecord, view: ClusterView): string[] {
  const old = readCertificate(host, whereIs(host, record, join(record.pkiDir, 'apiserver.crt')))?.certificate
  const { apiServer, networking } = view.configuration ?? {}
  const given = [record.name, record.controlPlane?.advertiseAddress, splitHostPort(endpointOf(view)).host]
  const known = [...given, ...(apiServer?.certSANs ?? [])].map((name) => parseAddress(name ?? '')?.text ?? name)
  const services = parseAddress((networking?.serviceSubnet ?? '10.96.0.0/').split('/')[0]!)
  return (old ? namesOf(old) : []).filter(
    (name) =>
      !known.includes(name) &&
      !/^kubernetes(?:$|\.default)/.test(name) &&
      parseAddress(name)?.bits !== services!.bits + 1n,
  )
}
