import { unique } from '#lib/data.ts'
import { inHex } from '#protocol/etcd-members.ts'
import { hostIn, isLoopback, runsMember, viewsOf } from '../doctor/etcd.ts'
import type { EtcdCluster, EtcdMember } from '../model/topology.ts'
import type { Answer } from './answer.ts'

export function etcdClusters(answers: Answer[]): EtcdCluster[] {
  const listed = viewsOf(answers).map(({ view, override }) => {
    const members = view.members.map((member): EtcdMember => {
      const { id, name, peerUrls, clientUrls = [], learner, health } = member
      const owner = answers.find(({ etcd }) => runsMember(etcd, member)) ?? holderOf(peerUrls, answers)
      return { name: name || undefined, host: owner?.host, peerUrls, clientUrls, id: inHex(id), learner, health }
    })
    return clusterOf(members, 'etcd', override, answers)
  })
  const fallback = listed.some(({ override }) => !override) ? [] : inFiles(answers)
  return [...(fallback.length > 0 ? [clusterOf(fallback, 'files', false, answers)] : []), ...listed]
}

/** The hosts' own members, and the servers of `--etcd-servers` that are none of those. */
function inFiles(answers: Answer[]): EtcdMember[] {
  const urls = unique(answers.flatMap(({ topology }) => topology.etcdServers ?? [])).filter(
    (url) => !isLoopback(hostIn(url)) && hostIn(url) !== 'localhost',
  )
  const own = answers.flatMap((answer) => {
    const { host, topology } = answer
    const clientUrls = urls.filter((url) => holderOf([url], [answer]))
    return topology.etcd ? { name: topology.etcd.name, host, peerUrls: topology.etcd.peerUrls, clientUrls } : []
  })
  const others = urls.filter((url) => !own.some(({ clientUrls }) => clientUrls.includes(url)))
  return [...own, ...others.map((url) => ({ host: holderOf([url], answers)?.host, peerUrls: [], clientUrls: [url] }))]
}

function holderOf(urls: string[], answers: Answer[]): Answer | undefined {
  return answers.find(({ topology: { name, addresses, etcd } }) => {
    const own = [name, ...addresses, ...(etcd?.peerUrls ?? []).map(hostIn)]
    return urls.some((url) => own.includes(hostIn(url)))
  })
}

function clusterOf(
  members: EtcdMember[],
  source: EtcdCluster['source'],
  override: boolean,
  answers: Answer[],
): EtcdCluster {
  const layouts = unique(
    answers.flatMap(({ host, topology: { etcd, roles } }): EtcdCluster['layout'] | [] => {
      if (!etcd || !members.some((member) => member.host === host)) return []
      return etcd.runs === 'unit' ? 'units' : roles.includes('control-plane') ? 'stacked' : 'static-pods'
    }),
  )
  const labelOf = ({ name, peerUrls, clientUrls }: EtcdMember) => name ?? [...peerUrls, ...clientUrls].join()
  const sorted = members.toSorted((a, b) => labelOf(a).localeCompare(labelOf(b), 'en', { numeric: true }))
  return { layout: layouts.length > 1 ? 'mixed' : (layouts[0] ?? 'external'), override, source, members: sorted }
}
