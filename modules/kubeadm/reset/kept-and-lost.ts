// What a node gets back and what it loses, as the plan lists it.
import { basename, join } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { parseAddress, splitHostPort } from '#agent/formats/address.ts'
import { namesOf } from '#agent/formats/certificate.ts'
import { SUPER_ADMIN_CONF } from '#agent/kubeadm/credentials.ts'
import { KUBELET_DIR } from '#agent/kubeadm/kubelet.ts'
import { readCertificate } from '#agent/kubeadm/pki.ts'
import { readServers, usableServers } from './api-access.ts'
import { endpointOf, kubeadmMinor } from './kubeadm.ts'
import { compareKubeletConfig, KUBELET_CONFIG, rejectedFlags } from './kubelet-settings.ts'
import { kubeadmsFiles, readManifests, savedPods } from './manifests.ts'
import type { ClusterView, ResetRecord } from './model.ts'
import { MANIFESTS } from './record.ts'
import { listFilesToSave, savedPath, whereIs } from './saved-files.ts'

export async function listKeptAndLost(host: Host, record: ResetRecord, view: ClusterView) {
  const { files } = host
  const kept: string[] = []
  const lost: string[] = []
  const manifests = readManifests(host, record, view, await kubeadmMinor(host))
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
  const config = compareKubeletConfig(host, record, view)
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
  const usualHosts = [splitHostPort(endpointOf(view)).host, record.controlPlane?.advertiseAddress]
  for (const [path, server] of Object.entries(readServers(host))) {
    const isUsual = usualHosts.includes(splitHostPort(server).host)
    if (!isUsual) (servers[path] ? kept : lost).push(`the server ${server} in ${basename(path)}`)
  }
  const { copies, abandoned } = listFilesToSave(host, record)
  const isCopied = (name: string) => copies.some(({ path }) => path.startsWith(savedPath(host, 'kubelet', name)))
  const kubelets = [...files.list(KUBELET_DIR), 'pki/kubelet-server-current.pem'].filter(
    (name) => name !== 'pki' && name !== 'config.yaml' && isCopied(name),
  )
  kept.push(
    ...(files.stat(SUPER_ADMIN_CONF) ? [SUPER_ADMIN_CONF] : []),
    ...kubelets.map((name) => join(KUBELET_DIR, name)),
  )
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
