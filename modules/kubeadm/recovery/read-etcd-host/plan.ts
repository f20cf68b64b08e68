import { join } from 'node:path'
import type { Host, Planner } from '#agent/api/plan.ts'
import { splitHostPort } from '#agent/formats/address.ts'
import { certificatesIn } from '#agent/formats/certificate.ts'
import { ownAddresses } from '#agent/kubeadm/api-route.ts'
import { readCredentials } from '#agent/kubeadm/credentials.ts'
import { apiServersEtcd } from '#agent/kubeadm/etcd-access.ts'
import { DATABASE, memberFolder, withDatabase } from '#agent/kubeadm/etcd-data.ts'
import { liveKeys } from '#agent/kubeadm/etcd-keys.ts'
import { nodeName, readKubelet } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { pkiDir } from '#agent/kubeadm/pki.ts'
import { readRoles } from '#agent/kubeadm/topology.ts'
import { unitText } from '#agent/kubeadm/units.ts'
import { orUndefined } from '#lib/data.ts'
import { failure } from '#lib/errors.ts'
import { DamagedData } from '#lib/etcd/bolt.ts'
import { clusterIdOf } from '#lib/etcd/cluster-id.ts'
import { storedKeys } from '#lib/etcd/database.ts'
import { markObjects } from '#lib/etcd/object-marks.ts'
import { requireEtcd, settingsOf } from '../own-member.ts'
import type { EtcdHost } from '../model.ts'
import { readNote } from '../note.ts'
import { readMember } from './member.ts'
import type * as specs from './spec.ts'

const DIAL_SECONDS = 3

export const readEtcdHost: Planner<typeof specs.readEtcdHost> = async ({ depth }, host) => {
  const [roles, etcd] = [readRoles(host), findEtcd(host)]
  const found: EtcdHost = {
    node: nodeName(host),
    addresses: ownAddresses(host),
    hasApiServer: roles.includes('control-plane'),
    hasKubelet: roles.includes('control-plane') || roles.includes('worker'),
    isFresh: roles.length === 0 && unitText(host.files, 'kubelet').trim() !== '',
    clusters: trustedCas(host).map(clusterIdOf),
    otherEtcds: apiServersEtcd(host.files)?.others.flat() ?? [],
    member: etcd && (await readMember(host, etcd, depth)),
    note: readNote(host),
  }
  return { result: { host: found } }
}

function trustedCas(host: Host) {
  const inKubeconfig = () => readCredentials(host.files, readKubelet(host).kubeconfig).ca?.toString()
  return certificatesIn(host.files.readText(join(pkiDir(host), 'ca.crt')) ?? orUndefined(inKubeconfig))
}

export const readMemberSettings: Planner<typeof specs.readMemberSettings> = (_args, host) => ({
  result: { member: settingsOf(requireEtcd(host)) },
})

export const dialEtcdPeers: Planner<typeof specs.dialEtcdPeers> = async ({ urls }, host) => {
  const dial = async (url: string) => {
    const { host: name, port } = splitHostPort(url.replace(/^\w+:\/\//, ''))
    return (await host.network().canConnect(name, Number(port), DIAL_SECONDS)) ? [url] : []
  }
  return { result: { answering: host.live ? (await Promise.all(urls.map(dial))).flat() : [] } }
}

export const markEtcdObjects: Planner<typeof specs.markEtcdObjects> = async ({ answers }, host) => {
  if (answers) return { result: { marks: await markObjects(liveKeys(host)) } }
  const path = join(memberFolder(requireEtcd(host)), DATABASE)
  try {
    return { result: { marks: await withDatabase(host.files, path, (bolt) => markObjects(storedKeys(bolt))) } }
  } catch (error) {
    throw error instanceof DamagedData ? failure(`${path} is damaged: ${error.message}`, 'Ask another member.') : error
  }
}
